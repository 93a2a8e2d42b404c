import { defused } from '../../base/defuse.js';
import { blocks, bullets, fence, textList } from '../../base/markdown.js';
import { clip, listed } from '../../base/text.js';
import type { Part } from '../../task/part.js';
import type { RowSpec, RowText } from '../../task/plan-row.js';
import { ORDINARY_RISK } from '../../task/plan-row.js';
import { type AgendaItem, rolesNamed } from './agenda.js';
import { challengeLines, decisionLine } from './documents.js';
import { type RoomRole, roomFolder, type WarRoom } from './input.js';
import {
  challengesIn,
  decisionsIn,
  decisionsInForce,
  isUnanswered,
  type RoomDecision,
  type RoomLog,
  standingOf,
} from './log.js';

/** The rows that every room has, beside its specialists. */
export const OWN_ROWS = ['WAVE-0', 'CHAOS', 'BLUEPRINT', 'PLAN', 'POSTMORTEM', 'PR'];
const PROOF_MINUTES = 30;

/** A row of one of the room's waves. The brief, the principles and the lessons are added to its text. */
export interface RoomTask {
  spec: RowSpec;
  text: RowText;
}

function task(id: string, title: string, files: string[], part: Part, text: RowText): RoomTask {
  const plain = { forbidden: [], waitsOn: [], overlaps: [], gate: null, checks: [], specs: [], reservedIds: null };
  const tier = part.role === 'chaos' || part.role === 'consolidator' ? 'heavy' : 'standard';
  return { spec: { id, title, files, ...plain, risk: ORDINARY_RISK, worker: 'background', tier, part }, text };
}

const folderOf = ({ name }: WarRoom, role: string): string => `${roomFolder(name)}/agents/${role.toLowerCase()}/`;
const blueprintOf = ({ name }: WarRoom): string => `${roomFolder(name)}/artifacts/${name}-BLUEPRINT.md`;

export function withRoomText(room: WarRoom, { body, criteria }: RowText): RowText {
  const folder = roomFolder(room.name);
  const reading = `Read ${folder}/DECISIONS.md, and all that earlier roles wrote under ${folder}/agents/, where they exist.`;
  const lessons = room.lessons && blocks('From earlier runs of this room:', room.lessons);
  return { body: blocks(body, reading, room.brief, room.dna, lessons), criteria };
}

export function proofTask(room: WarRoom): RoomTask {
  const folder = folderOf(room, 'wave-0');
  const body = `You have ${PROOF_MINUTES} minutes. Write the test and its outcome, PASS or FAIL, into ${folder}.`;
  const criteria = ['The assumption was tested, not argued'];
  const { spec, text } = task(
    'WAVE-0',
    'Prove the riskiest assumption',
    [folder],
    { role: 'prover' },
    { body, criteria },
  );
  return { spec: { ...spec, agent: { minutes: PROOF_MINUTES } }, text };
}

export function designTask(room: WarRoom, { id, description }: RoomRole): RoomTask {
  const body = `You are ${id}. ${description}\n\nWrite into ${folderOf(room, id)}.`;
  const criteria = ['Each decision constrains later work, and says why'];
  return task(id, 'Design', [folderOf(room, id)], { role: 'specialist' }, { body, criteria });
}

function repeatTask(
  room: WarRoom,
  role: RoomRole,
  title: string,
  owes: Part['owes'],
  { body, criteria }: RowText,
): RoomTask {
  const { spec, text } = designTask(room, role);
  const rule = 'You have run before. Bring your files up to date, and return only decisions that are new.';
  return {
    spec: { ...spec, title, part: { role: 'specialist', owes } },
    text: { body: blocks(text.body, rule, body), criteria },
  };
}

function answerTask(room: WarRoom, role: RoomRole, log: RoomLog, challenged: readonly RoomDecision[]): RoomTask {
  const owes = challenged.map(({ id }) => ({
    decision: id,
    duty: standingOf(log, id).ruling === 'KILLED' ? ('replace' as const) : ('mitigate' as const),
  }));
  const attacks = challenged.flatMap(({ id }) => challengesIn(log).findLast(({ decision }) => decision === id) ?? []);
  return repeatTask(room, role, 'Answer CHAOS', owes, {
    body: blocks(
      'Give a mitigation for each WOUNDED decision. For each KILLED one, give a decision that "replaces" it.',
      ...attacks.map((attack) => challengeLines(log, attack)),
    ),
    criteria: owes.map(({ decision, duty }) => `${decision}: ${duty}`),
  });
}

function reworkTask(room: WarRoom, role: RoomRole, log: RoomLog, pivot: RoomDecision): RoomTask {
  return repeatTask(room, role, 'Rework after a pivot', undefined, {
    body: blocks(
      'A pivot has voided a decision that you owned or built on. If one of your own falls with it, give one that "replaces" it.',
      decisionLine(log, pivot),
    ),
    criteria: [`Nothing of yours rests on ${listed(pivot.voids ?? [], 'or')}`],
  });
}

export function chaosTask(room: WarRoom, title: string, body: string, decisions: readonly RoomDecision[]): RoomTask {
  const owes = decisions.map(({ id }) => ({ decision: id, duty: 'judge' as const }));
  const criteria = decisions.length
    ? decisions.map(({ id, owner, what }) => `${id} (${owner}): ${what}`)
    : ['Every contradiction is listed'];
  return task('CHAOS', title, [folderOf(room, 'chaos')], { role: 'chaos', owes }, { body, criteria });
}

function readBlueprintTask(room: WarRoom, decisions: readonly RoomDecision[]): RoomTask {
  const body = `Read ${blueprintOf(room)} for contradictions, within it and with the decisions.`;
  return chaosTask(room, 'Read the blueprint', body, decisions);
}

function blueprintTask(room: WarRoom): RoomTask {
  const path = blueprintOf(room);
  const sections = [
    'Summary',
    'Architecture',
    'Scope: in and out',
    'Decisions, with reasons',
    'Risks from CHAOS',
    'Roadmap',
    'First step',
    'Unresolved contradictions',
  ];
  const body = blocks(`Write ${path}. Leave out voided and replaced decisions. Its sections:`, bullets(sections));
  const part: Part = { role: 'consolidator', deliverables: [path] };
  return task('BLUEPRINT', 'Write the blueprint', [path], part, { body, criteria: ['It has each section'] });
}

const PLAN_SHAPE = `# Title

| id | Waits on | state |
|---|---|---|
| W1 | - | not started |

## W1: What to do

Owns: \`src/a.ts\`, \`test/a.test.ts\`

- [ ] Something that a reviewer can see`;

function planTask(room: WarRoom): RoomTask {
  const [plan, tldr] = [`${roomFolder(room.name)}/artifacts/PLAN.md`, `${roomFolder(room.name)}/TLDR.md`];
  const body = blocks(
    `Add what CHAOS last found to the unresolved contradictions in ${blueprintOf(room)}. Write ${tldr}, in ten lines. Then write ${plan}: the roadmap as rows for coding agents, each one pull request's worth, with paths from the repository's root. Its shape:`,
    fence(PLAN_SHAPE),
  );
  const part = { role: 'consolidator' as const, deliverables: [tldr, plan], plan, mostLines: { [tldr]: 10 } };
  return task('PLAN', 'Write the TLDR and the plan', [blueprintOf(room), tldr, plan], part, {
    body,
    criteria: ['The plan passes `wave plan`'],
  });
}

function postMortemTask({ name }: WarRoom): RoomTask {
  const body = `${roomFolder(name)}/STATUS.md lists what happened.`;
  const criteria = ['Each lesson is something that the next run can do'];
  return task('POSTMORTEM', 'Look back', [`${roomFolder(name)}/lessons/`], { role: 'historian' }, { body, criteria });
}

export function deliveryTask(room: WarRoom, log: RoomLog, base: string): RoomTask {
  const decisions = decisionsInForce(log).map(({ id, what }) => clip(`${id}: ${what}`, 300));
  const description = defused(
    blocks(`The design is in \`${blueprintOf(room)}\`, with a plan beside it.`, textList(decisions.slice(0, 50))),
  );
  const text = {
    body: `This is what war room ${room.name} wrote.`,
    criteria: ['The checks pass, and the documents keep their meaning'],
  };
  const part: Part = { role: 'delivery', base, description };
  return task('PR', `War room ${room.name}`, [`${roomFolder(room.name)}/`], part, text);
}

const unjudged = (log: RoomLog): RoomDecision[] => decisionsInForce(log, ({ ruling }) => ruling === null);

function answerTasks(room: WarRoom, log: RoomLog, again: boolean): RoomTask[] {
  const challenged = decisionsInForce(
    log,
    (standing) => isUnanswered(standing) && (!again || standing.ruling === 'WOUNDED'),
  );
  const ownedBy = (role: RoomRole): RoomDecision[] => challenged.filter(({ owner }) => owner === role.id);
  return room.layers.flat().flatMap((role) => (ownedBy(role).length ? answerTask(room, role, log, ownedBy(role)) : []));
}

/** The tasks of an item that is a plain wave. An item with no tasks is passed over. */
export function tasksOf(room: WarRoom, log: RoomLog, item: AgendaItem): RoomTask[] {
  switch (item.do) {
    case 'prove':
      return [proofTask(room)];
    case 'design':
      return room.layers[item.layer]?.map((role) => designTask(room, role)) ?? [];
    case 'judge': {
      const body = "Read the latest wave's files, and judge each decision in the criteria.";
      return item.again && unjudged(log).length === 0 ? [] : [chaosTask(room, 'Challenge', body, unjudged(log))];
    }
    case 'answer':
      return answerTasks(room, log, item.again);
    case 'rework': {
      const pivot = decisionsIn(log).find(({ id }) => id === item.pivot);
      return pivot
        ? rolesNamed(room, item.roles).flatMap((layer) => layer.map((role) => reworkTask(room, role, log, pivot)))
        : [];
    }
    case 'blueprint':
      return [blueprintTask(room)];
    case 'read-blueprint':
      return [readBlueprintTask(room, unjudged(log))];
    case 'plan':
      return [planTask(room)];
    case 'post-mortem':
      return [postMortemTask(room)];
    default:
      return [];
  }
}
