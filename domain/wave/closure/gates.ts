// A wave file's agents run in stages, and its one PR opens only when every closure gate passes. A gate judges what the
// agents have claimed so far. A fault sends its owner back to work once, and then stops for a person (grants.ts).

import { listed } from '../../base/text.js';
import type { Claims } from '../../task/claims.js';
import { SCALES } from '../../task/claims.js';
import type { Part } from '../../task/part.js';
import type { RowSpec } from '../../task/plan-row.js';
import { STAGES, stageOf } from '../../task/stages.js';
import { humanQuestions, isOpen } from '../coordination/records.js';
import type { Board, RowUpdate } from '../row-update.js';

/** One reason why a wave file cannot close. */
export interface GateFault {
  gate: string;
  /** The row that can mend the fault. Null if only a person or another lane can. */
  owner: string | null;
  /** A key that stays the same while the fault does, so that an owner runs again only once for it. */
  key: string;
  finding: string;
  /** With no owner: the last stage that may still run. */
  after: number;
}

/** A row that has handed in its work. */
interface Finished {
  id: string;
  part: Part;
  claims: Partial<Claims>;
  facts: NonNullable<RowUpdate['closure']>;
}

type Found = { owner: string | null; finding: string; key?: string };
type Gate = (finished: Finished[], board: Board) => Found[];

/** A gate that judges each finished row by itself. */
const each =
  (judge: (row: Finished, all: Finished[]) => (string | false | undefined)[]): Gate =>
  (finished) =>
    finished.flatMap((row) => judge(row, finished).flatMap((finding) => (finding ? { owner: row.id, finding } : [])));

function contractFaults({ part: { contract }, claims: { proof, docDelta } }: Finished): (string | false)[] {
  if (!contract) return [];
  const claimed = { ...proof, docImpact: docDelta?.state };
  const weak = (Object.keys(SCALES) as (keyof typeof SCALES)[]).map((name) => {
    const scale: readonly string[] = SCALES[name];
    const level = claimed[name];
    return (
      level !== undefined &&
      scale.indexOf(level) < scale.indexOf(contract[name]) &&
      `Its ${name} is "${level}", and the exit contract asks for "${contract[name]}".`
    );
  });
  return [
    !proof && 'It gave no proof ([wave-proof]).',
    proof?.state === 'gap' && 'Its proof has a gap.',
    !docDelta && 'It did not say which docs it affects ([wave-doc-delta]).',
    ...weak,
  ];
}

const promotions: Gate = (finished, { rows }) =>
  finished.flatMap(({ id, part }) =>
    (part.promotions ?? []).flatMap(({ component, level }) => {
      const owners = rows.filter((row) => row.part?.promotions?.some((other) => other.component === component));
      const done = finished.filter((row) => owners.some((owner) => owner.id === row.id));
      const isProof = (claim: Claims['components'][number]): boolean =>
        claim.component === component && claim.level.toLowerCase() === level.toLowerCase() && claim.state === 'met';
      if (done.length < owners.length || done.some(({ claims }) => claims.components?.some(isProof))) return [];
      return { owner: id, finding: `No owner has proved ${component} at ${level} ([wave-component]).` };
    }),
  );

const assigned =
  (kind: string, advice: string): Gate =>
  (finished, { records = [] }) =>
    records.flatMap((record) => {
      if (record.kind !== kind || !isOpen(record) || !finished.some(({ id }) => id === record.assignee)) return [];
      return {
        owner: record.assignee,
        key: record.id,
        finding: `${record.id}, from ${record.agent}, is open: ${record.summary}\n${advice}`,
      };
    });

const dependencies: Gate = (_, { tickets = [] }) =>
  tickets
    .filter((ticket) => ticket.required && isOpen(ticket))
    .map(({ id, summary, ownerLane, requesterLane }) => ({
      owner: null,
      finding: `Lane ${requesterLane} needs this from lane ${ownerLane}: ${summary}\nOnce it is done: wave dep resolve --id ${id}`,
    }));

function documentationFaults({ part, claims: { docClosure }, facts }: Finished, all: Finished[]): (string | false)[] {
  if (part.role !== 'documentation') return [];
  const owing = all.filter(
    ({ claims, part }) => claims.docDelta?.state === 'shared-plan' && part.role !== 'documentation',
  );
  return [
    !docClosure && 'It did not close the docs ([wave-doc-closure]).',
    docClosure?.state === 'delta' && `The docs still lag: ${listed(docClosure.paths) || 'it names no path'}.`,
    owing.length > 0 &&
      (docClosure?.state === 'no-change' || facts.changedCount === 0) &&
      `It changed no docs, though the work of ${listed(owing.map(({ id }) => id))} affects the shared plan.`,
  ];
}

function evaluatorFaults({ part, claims: { gate, verdict } }: Finished): (string | false)[] {
  if (part.role !== 'evaluator') return [];
  return [
    verdict !== 'pass' && `Its verdict is ${verdict ?? 'missing ([wave-verdict])'}.`,
    !gate && 'It did not grade the wave ([wave-gate]).',
    ...Object.entries(gate ?? {}).map(([name, grade]) => grade !== 'pass' && `It grades ${name} as ${grade}.`),
  ];
}

/** The closure gates of a wave file, in order. A failing gate holds back the stages after the one that it names. */
const GATES: [name: string, after: (typeof STAGES)[number], gate: Gate][] = [
  ['proof', 'implementer', each(contractFaults)],
  ['promotions', 'implementer', promotions],
  [
    'assignments',
    'implementer',
    assigned('request', 'Do it, then: wave coord post --id <id> --status resolved --summary "…"'),
  ],
  ['dependencies', 'implementer', dependencies],
  [
    'review',
    'security',
    each(({ part, claims }) => [
      ['evaluation', 'security'].includes(part.role) && claims.verdict === 'blocked' && 'Its verdict is blocked.',
    ]),
  ],
  [
    'deployment',
    'deploy-verifier',
    each(({ part, claims: { deployments = [] } }) => [
      part.role === 'deploy-verifier' && deployments.length === 0 && 'It reported on no service ([deploy-status]).',
      ...deployments.map(({ service, state }) => state !== 'healthy' && `The service ${service} is ${state}.`),
    ]),
  ],
  [
    'integration',
    'integration',
    each(({ part, claims: { integration } }) => [
      part.role === 'integration' &&
        integration?.state !== 'ready-for-doc-closure' &&
        `Integration is ${integration?.state ?? 'not reported ([wave-integration])'}.`,
    ]),
  ],
  ['documentation', 'documentation', each(documentationFaults)],
  ['matrix', 'documentation', each(({ facts }) => facts.matrixFaults)],
  ['evaluator', 'evaluator', each(evaluatorFaults)],
  [
    'clarifications',
    'evaluator',
    assigned(
      'clarification-request',
      'If you know, answer: wave coord post --kind decision --depends-on <id> --summary "…"',
    ),
  ],
  [
    'questions',
    'evaluator',
    (_, { records = [] }) =>
      humanQuestions(records).map(({ id, agent, summary }) => ({
        owner: null,
        finding: `${agent} asks a person (${id}): ${summary}`,
      })),
  ],
];

export const GATE_NAMES = GATES.map(([name]) => name);

/** Whether a closing role judged a result that has changed since. */
function isOutdated(row: RowSpec, { updates }: Board): boolean {
  const builtOn = updates.get(row.id)?.builtOn ?? [];
  return (
    stageOf(row) > STAGES.indexOf('implementer') &&
    builtOn.some((base) => updates.get(base.row)?.delivery?.edition !== base.edition)
  );
}

/** Every fault that keeps a wave file from closing, in the order of the gates. None for any other wave. */
export function gateFaults(board: Board): GateFault[] {
  if (!board.rows.some((row) => stageOf(row) >= 0)) return [];
  const handedIn = board.rows.filter(({ id, part }) => {
    const update = board.updates.get(id);
    return part?.role !== 'delivery' && (update?.phase === 'delivered' || update?.stop?.reason === 'closure-blocked');
  });
  const outdated = handedIn.filter((row) => isOutdated(row, board));
  const finished = handedIn.flatMap((row): Finished[] => {
    const facts = board.updates.get(row.id)?.closure;
    return row.part && facts && !outdated.includes(row)
      ? [{ id: row.id, part: row.part, claims: facts.claims, facts }]
      : [];
  });
  return [
    ...outdated.map(({ id }) => ({
      gate: 'outdated',
      owner: id,
      key: '',
      finding: 'An earlier role has run again.',
      after: 0,
    })),
    ...GATES.flatMap(([gate, after, judge]) =>
      judge(finished, board).map(({ owner, finding, key }) => ({
        gate,
        owner,
        finding,
        key: key ? `${gate}:${key}` : gate,
        after: STAGES.indexOf(after),
      })),
    ),
  ];
}

/** The faults that still count. Once the delivery has begun, closure is over. */
export function openFaults(board: Board): GateFault[] {
  const delivery = board.rows.at(-1);
  const update = board.updates.get(delivery?.id ?? '');
  return delivery?.part?.role !== 'delivery' || update?.started || update?.phase === 'dropped' ? [] : gateFaults(board);
}
