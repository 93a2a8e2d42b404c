import { defineSignal, setHandler } from '@temporalio/workflow';
import { decisionLine } from '../domain/room/documents.js';
import type { RoomInput } from '../domain/room/input.js';
import {
  affectedRoles,
  buildersOn,
  challengesIn,
  decisionsIn,
  decisionsInForce,
  fateOf,
  isUnanswered,
  OPERATOR,
  type RoomDecision,
} from '../domain/room/log.js';
import {
  answerTask,
  blueprintTask,
  chaosTask,
  deliveryTask,
  designTask,
  planTask,
  postMortemTask,
  proofTask,
  readBlueprintTask,
  reworkTask,
} from '../domain/room/tasks.js';
import { parsePivot } from './parsers.js';
import { RoomRun } from './room-run.js';
import { Cancelled } from './series.js';

const pivotSignal = defineSignal<[unknown]>('pivot');

const unjudged = ({ log }: RoomRun): RoomDecision[] => decisionsInForce(log, ({ ruling }) => ruling === null);

async function judge(run: RoomRun): Promise<void> {
  const task = chaosTask(
    run.input.room,
    'Challenge',
    "Read the latest wave's files, and judge each decision in the criteria.",
    unjudged(run),
  );
  await run.wave('CHAOS', [task]);
}

async function answer(run: RoomRun, challenged: RoomDecision[]): Promise<void> {
  const roles = run.rolesNamed(challenged.map(({ owner }) => owner)).flat();
  const tasks = roles.map((role) =>
    answerTask(
      run.input.room,
      role,
      run.log,
      challenged.filter(({ owner }) => owner === role.id),
    ),
  );
  if (tasks.length > 0) await run.wave('Answers to CHAOS', tasks);
}

/** CHAOS attacks, owners answer, and CHAOS judges the replacements. What is still open then is the operator's. */
async function challenge(run: RoomRun): Promise<void> {
  const { log } = run;
  await judge(run);
  await answer(run, decisionsInForce(log, isUnanswered));
  if (unjudged(run).length > 0) await judge(run);
  await answer(
    run,
    decisionsInForce(log, (fate) => isUnanswered(fate) && fate.ruling === 'WOUNDED'),
  );

  for (const decision of decisionsInForce(log, isUnanswered)) {
    const { attack, ruling } = challengesIn(log).findLast((item) => item.decision === decision.id) ?? {};
    const question = `CHAOS rules ${ruling} on ${decisionLine(log, decision)}\nIts attack: ${attack}\nWhat is decided in its place?`;
    const what = await run.series.ask(
      ruling === 'KILLED' ? 'decision-killed' : 'challenge-unanswered',
      question,
      'answer',
    );
    run.decide(OPERATOR, { what, why: `${decision.id} was ${ruling}`, replaces: decision.id });
  }
  for (const { id } of decisionsIn(log)) {
    const { ruling, replacedBy, voidedBy } = fateOf(log, id);
    const isQueued = run.pivots.some(({ voids }) => voids?.includes(id));
    if (ruling === 'KILLED' && !voidedBy && !isQueued && buildersOn(log, [id]).length > 0)
      run.pivots.push({
        owner: 'CHAOS',
        what: `${id} gives way to ${replacedBy}`,
        why: 'it was killed, and other decisions build on it',
        voids: [id],
      });
  }
}

async function findVoided(run: RoomRun, what: string): Promise<string[]> {
  const decisions = decisionsInForce(run.log);
  if (decisions.length === 0) return [];
  const body = `The operator has made a pivot: ${what}\n\nRule KILLED on each decision that cannot stand with it, and SURVIVE on the others.`;
  const [result] = await run.wave(
    'What the pivot voids',
    [chaosTask(run.input.room, 'Weigh a pivot', body, decisions)],
    false,
  );
  return result?.report.challenges?.flatMap(({ ruling, decision }) => (ruling === 'KILLED' ? decision : [])) ?? [];
}

/** Each pivot is a decision, so the cap on decisions bounds this loop. Returns whether there was one. */
async function pivotGate(run: RoomRun): Promise<boolean> {
  const pivoted = run.pivots.length > 0;
  for (let wish = run.pivots.shift(); wish; wish = run.pivots.shift()) {
    const pivot = run.decide(wish.owner, { ...wish, voids: wish.voids ?? (await findVoided(run, wish.what)) });
    const layers = run.rolesNamed(affectedRoles(run.log, pivot.voids ?? []));
    for (const layer of layers)
      await run.wave(
        `Rework after ${pivot.id}`,
        layer.map((role) => reworkTask(run.input.room, role, run.log, pivot)),
      );
    if (layers.length > 0) await challenge(run);
  }
  return pivoted;
}

async function design(run: RoomRun): Promise<void> {
  const { room } = run.input;
  const proof = await run.wave('Prove it', [proofTask(room)]);
  // Wave 0 was parked, and no specialist runs on faith.
  if (proof.length === 0) throw new Cancelled();
  for (const [index, layer] of room.layers.entries()) {
    await pivotGate(run);
    await run.wave(
      `Specialists, layer ${index + 1}`,
      layer.map((role) => designTask(room, role)),
    );
    await challenge(run);
  }
  await pivotGate(run);
  do {
    await run.wave('Blueprint', [blueprintTask(room)]);
    await run.wave('CHAOS on the blueprint', [readBlueprintTask(room, unjudged(run))]);
    await run.wave('TLDR and plan', [planTask(room)]);
  } while (await pivotGate(run));
  run.takesPivots = false;
}

/** From a brief to a challenged blueprint and a plan, delivered as one PR. */
export async function room(input: RoomInput): Promise<void> {
  const run = new RoomRun(input);
  const { series } = run;
  setHandler(pivotSignal, (payload) =>
    series.request(
      payload,
      () => {
        const parsed = parsePivot(payload);
        return 'refusal' in parsed ? parsed.refusal : run.takePivot(parsed.value);
      },
      false,
    ),
  );
  await series.run(async () => {
    await design(run);
    await run.wave('Post-mortem', [postMortemTask(input.room)]);
    const { pr } = await run.start('Delivery', [deliveryTask(input.room, run.log, input.settings.anchor)]);
    if (!pr) throw new Cancelled();
    await series.attempt("Remove the room's branch", (a) => a.dropRoomBranch(input));
    return { why: `The design is delivered: ${pr.url}`, finished: true };
  });
}
