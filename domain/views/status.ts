// What people and programs read. Everything in this folder is computed from the spine and decides nothing. The status
// here is what `--json` prints, and the one public shape of a row: story.ts adds the evidence for one row, wording.ts
// puts a status into words, documents/ renders PRs and the files in .wave/, and trace/ measures a wave.

import { rowName } from '../base/ids.js';
import { rounded, sum } from '../base/numbers.js';
import { listed } from '../base/text.js';
import { advisedAction, decisionCommand } from '../row/advice.js';
import type { NothingToDo } from '../row/delivery.js';
import { adaptedOn } from '../row/delivery-moves.js';
import type { Wait } from '../row/entries.js';
import type { Disclosure, Run } from '../row/ledger.js';
import { nothingToDoOf, reasonOf } from '../row/nothing-to-do.js';
import { endingOf, isDropped, isMovable, landedOf, type RowState, stopOf } from '../row/record.js';
import type { StepName } from '../row/routes.js';
import { dueStep, isDelivered } from '../row/steps.js';
import type { Stop } from '../row/stops.js';
import { type Word, wordsOf } from '../row/words.js';
import type { SeriesKind, SeriesStop } from '../series/state.js';
import type { WatchStatus } from '../series/watch/state.js';
import type { PartRole } from '../task/part.js';
import { isCarried } from '../task/stages.js';
import { unpricedAt, unpricedNotice } from '../wave/budget.js';
import { humanQuestions, respondCommand } from '../wave/coordination/records.js';
import type { Candidates } from '../wave/landing/candidates.js';
import { type Clearance, standingHold } from '../wave/landing/clearance.js';
import type { TrainState } from '../wave/landing/train.js';
import type { Board } from '../wave/row-update.js';
import { type Hold, holdOf, isElsewhere } from '../wave/scheduling.js';
import {
  boardOf,
  candidatesOf,
  faultOf,
  isSettled,
  passedOver,
  type Spine,
  type SpineRow,
  spentOf,
} from '../wave/spine.js';
import { type Haltable, isHalted, parallelOf, type WaveView } from '../wave/view.js';

export interface Spending {
  /** An estimate, over the runs that have a price. */
  costUsd: number;
  /** False if a run's cost, or a part of it, is unknown. */
  costKnown: boolean;
  tokens: { input: number; output: number };
}

/** `with` lists the unlanded rows that must land too, for the row's present commit to land. */
type RowLanding = Pick<Clearance, 'is' | 'why'> & { with: string[] };

export interface RowStatus extends Spending {
  id: string;
  title: string;
  state: RowState;
  iteration: number;
  /** The host that has the row's worktree and its agents' logs. */
  host: string | null;
  branch: string | null;
  anchor: string | null;
  head: string | null;
  pr: string | null;
  role: PartRole | 'worker';
  hold: (Hold & { why: string }) | null;
  stop: Stop | null;
  /** The step that runs now or next. */
  step: StepName | null;
  /** The row has begun, and has a step to take. */
  active: boolean;
  wait: Wait | null;
  /** Set for a row that needs no change, and so has no PR. */
  nothingToDo: { kind: NothingToDo['kind']; reason: string } | null;
  /** The reason given for parking or abandoning the row. */
  reason: string | null;
  /** The rows that this one clashed with, and was adapted on. */
  adaptedOn: string[];
  /** What people have written on the PR since the last round. */
  comments: string[];
  /** A plain reply to the row's question. */
  proposed: { by: string; text: string } | null;
  /** Whether the row may land. Null once it has landed or ended, and for work that another row gathers. */
  landing: RowLanding | null;
  /** What people have asked of the row, and what became of each request. */
  words: Word[];
  /** What the forge wants before it merges. */
  held: string | null;
  /** The row's commit on the default branch. */
  landed: string | null;
  /** The ref that keeps the edits that were uncommitted when the row ended. */
  saved: string | null;
  runs: Omit<Run, 'conversation'>[];
  startedAt: number | null;
  changedAt: number | null;
  notices: string[];
}

export interface WaveStatus extends Spending {
  name: string;
  title: string;
  status: WaveView['status'];
  lane: string;
  settled: boolean;
  /** Every row is delivered, parked or abandoned. */
  finished: boolean;
  /** Why no new agent starts. */
  halted: 'paused' | 'budget' | null;
  waitingForLane: boolean;
  /** How many rows may work at once. */
  parallel: number;
  budgetUsd: number | null;
  elapsedSeconds: number;
  fault: string | null;
  /** The wave's agents and checks run with the user's own rights. */
  noSandbox: boolean;
  rows: RowStatus[];
  disclosures: Disclosure[];
  /** What each merge queue is doing or has found. The wave's own repository has the empty name. */
  trains: (TrainState & { repo: string })[];
  /** Rows that the last landing left behind. */
  passedOver: string[];
  /** Commands that would move the wave on. */
  next: string[];
  notices: string[];
  /** What agents have asked, that only a person can settle. */
  questions: { id: string; row: string; question: string; command: string }[];
  /** Set for a campaign, war room or watch, whose rows are those of its waves. */
  series?: {
    kind: SeriesKind;
    waves: string[];
    upcoming: string[];
    stop: SeriesStop | null;
    ended: string | null;
    watch?: WatchStatus;
  };
}

export function spendingOf(runs: readonly Pick<Run, 'usage'>[]): Spending {
  const used = runs.flatMap(({ usage }) => usage ?? []);
  return {
    costUsd: rounded(sum(used.map((usage) => usage.costUsd)), 6),
    costKnown: used.every(
      ({ costUsd, partial, inputTokens, outputTokens }) =>
        !partial && (costUsd !== null || inputTokens + outputTokens === 0),
    ),
    tokens: {
      input: sum(used.map((usage) => usage.inputTokens)),
      output: sum(used.map((usage) => usage.outputTokens)),
    },
  };
}

export function haltOf(state: Haltable, spentUsd: number): WaveStatus['halted'] {
  if (!isHalted(state, spentUsd)) return null;
  return state.paused || state.unpriced ? 'paused' : 'budget';
}

export const resumeCommands = (name: string, halted: WaveStatus['halted']): string[] =>
  halted ? [`wave resume ${name}${halted === 'budget' ? ' --budget-usd <more>' : ''}`] : [];

function explainHold(hold: Hold, { spec, record }: SpineRow, board: Board): string {
  if (hold.gate) return `for the closure gate "${hold.gate}"`;
  if (hold.on !== 'rows') return `${hold.on === 'human' ? 'for you' : 'until'}: ${spec.gate?.act}`;
  const blockers = hold.ids.map((id) => {
    const name = rowName(id);
    const update = board.updates.get(id);
    if (update?.phase === 'dropped') return `${name} (which is ${update.state})`;
    if (dueStep(record) === 'compare') return `${name}, which it claims to be a duplicate of`;
    if (update?.nothingToDo?.pr) return `${update.nothingToDo.pr.url} to be merged, which does ${name}`;
    if (isElsewhere(id, spec, board)) return `${name} to land`;
    return spec.waitsOn.includes(id) ? name : `${name} (same files)`;
  });
  return `for ${listed(blockers)}`;
}

function landingOf({ spec: { id } }: SpineRow, spine: Spine, candidates: Candidates): RowLanding {
  const { view } = spine;
  const { is, why } = candidates.clearance(id);
  const landing = { is, why, with: is === 'barred' ? [] : candidates.companions(id) };
  const blocked = Object.values(view.trains).find(({ state, rows }) => state === 'blocked' && rows.includes(id))?.why;
  // The merge queue has given up, and tries again at the next yes.
  if (is === 'clear' && isSettled(spine))
    return { ...landing, is: 'ready', why: blocked ?? 'The landing of its batch has stopped.' };
  return is === 'ready' && blocked ? { ...landing, why: blocked } : landing;
}

function rowStatus(row: SpineRow, spine: Spine, board: Board, candidates: Candidates): RowStatus {
  const { spec, record } = row;
  const { checkout, delivery, proposed } = record;
  const [step, stop, ending, landed] = [dueStep(record), stopOf(record), endingOf(record), landedOf(record)];
  const [hold, claim] = [holdOf(spec, board), nothingToDoOf(record)];
  const awaitsCi = Object.values(spine.view.trains).some(
    ({ state, rows }) => state === 'awaiting-ci' && rows.includes(spec.id),
  );
  return {
    id: spec.id,
    title: spec.title,
    state: record.state,
    iteration: record.round.number,
    host: record.host,
    branch: checkout?.branch ?? null,
    anchor: checkout?.anchor ?? null,
    head: checkout?.head ?? null,
    pr: delivery?.pr?.url ?? null,
    role: spec.part?.role ?? 'worker',
    hold: hold && { ...hold, why: explainHold(hold, row, board) },
    stop,
    step,
    active: checkout !== null && step !== null,
    wait: record.wait ?? (awaitsCi && !stop ? { on: 'ci' } : null),
    adaptedOn: adaptedOn(record).map((base) => base.row),
    nothingToDo: claim && { kind: claim.kind, reason: reasonOf(claim) },
    reason: ending?.reason ?? null,
    comments: landed || ending ? [] : record.remarks.filter(({ round }) => round === null).map(({ text }) => text),
    proposed: proposed && proposed.stopId === stop?.id ? { by: proposed.by, text: proposed.text } : null,
    landing: landed || ending || isCarried(spec) ? null : landingOf(row, spine, candidates),
    words: wordsOf(record),
    held: standingHold(candidates.of(spec.id))?.why ?? null,
    landed: landed?.commit ?? null,
    saved: record.saved,
    ...spendingOf(record.runs),
    runs: record.runs.map(({ conversation: _, ...run }) => run),
    startedAt: record.startedAt,
    changedAt: record.changedAt,
    notices: record.notices,
  };
}

/** Whether the row is at a stop that only an answer to an agent or a resolved ticket lifts, and no retry does. */
export const isStoppedFromOutside = ({ role, stop }: RowStatus): boolean =>
  role === 'delivery' && stop?.reason === 'closure-blocked';

/** The decision that a row waits for, if it waits for one. */
export function awaitedAction(row: RowStatus, rows: readonly RowStatus[]): string | null {
  if (row.stop) return advisedAction(row.stop);
  if (isMovable(row)) return 'retry';
  if (!row.hold || row.hold.gate) return null;
  if (row.hold.on !== 'rows') return 'approve';
  const dropped = rows.some(
    ({ id, state }) => row.hold?.ids.includes(id) && (state === 'parked' || state === 'abandoned'),
  );
  return dropped ? 'park' : null;
}

function deliveryCommands({ wave: { name }, view }: Spine, rows: readonly RowStatus[]): string[] {
  if (!view.settled || view.status === 'closed') return [];
  if (rows.some(({ landing }) => landing?.is === 'ready')) return [`wave land ${name}`];
  const isHandedIn = ({ state, nothingToDo }: RowStatus): boolean => state === 'approved' && !nothingToDo;
  return rows.every((row) => !row.stop && (['landed', 'parked', 'abandoned'].includes(row.state) || isHandedIn(row)))
    ? [`wave close ${name}`]
    : [];
}

export function statusOf(spine: Spine, now: number): WaveStatus {
  const { view } = spine;
  const { name } = spine.wave;
  const board = boardOf(spine);
  const trains = Object.entries(view.trains).map(([repo, train]) => ({ repo, ...train }));
  const candidates = candidatesOf(spine, board);
  const rows = spine.rows.map((row) => rowStatus(row, spine, board, candidates));
  const finished = spine.rows.every((row) => isDelivered(row.record) || isDropped(row.record));
  const unpriced = !finished && unpricedAt([...board.updates.values()], view.resumed) !== undefined;
  const halted = finished ? null : haltOf({ ...view, unpriced }, spentOf(spine));
  const decisions = rows.flatMap((row) => {
    const action = awaitedAction(row, rows);
    return action && !isStoppedFromOutside(row) ? [decisionCommand(name, row.id, action)] : [];
  });
  const answerable = spine.terminated ? [] : humanQuestions(view.records);
  const questions = answerable.map(({ id, agent, summary, detail }) => ({
    id,
    row: agent,
    question: [summary, detail].filter(Boolean).join('\n'),
    command: respondCommand(name, id),
  }));
  const tickets = view.settled ? view.tickets.filter(({ required }) => required && !finished) : [];
  return {
    name,
    title: spine.title,
    status: view.status,
    lane: spine.wave.lane,
    settled: isSettled(spine),
    finished,
    halted,
    waitingForLane: view.lane === 'waiting',
    parallel: parallelOf(spine.settings),
    ...spendingOf(spine.rows.flatMap((row) => row.record.runs)),
    budgetUsd: view.budgetUsd,
    elapsedSeconds:
      view.startedAt === null ? 0 : Math.round(((view.restedAt ?? view.settled?.at ?? now) - view.startedAt) / 1000),
    fault: faultOf(spine),
    noSandbox: [spine.settings?.config, ...spine.rows.map(({ record }) => record.overrides.config?.value)].some(
      (config) => config?.sandbox.enabled === false,
    ),
    rows,
    disclosures: spine.rows.flatMap((row) => row.record.disclosures),
    questions,
    trains,
    passedOver: passedOver(spine),
    next: [
      ...(view.status === 'draft' && !finished ? [`wave start ${name}`] : []),
      ...resumeCommands(name, halted),
      ...decisions,
      ...questions.map(({ command }) => command),
      ...tickets.map(({ id }) => `wave dep resolve --id ${id}`),
      ...deliveryCommands(spine, rows),
    ],
    notices: [...view.notices, ...(unpriced ? [unpricedNotice(rows)] : [])],
  };
}
