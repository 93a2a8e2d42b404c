import { omit } from 'es-toolkit';
import { givenTitle } from '../agents/commit-subject.js';
import { clip } from '../base/text.js';
import type { Config } from '../config/config.js';
import { contentOf } from '../row/consent.js';
import type { Base, Landed, NothingToDo } from '../row/delivery.js';
import { openDisclosures } from '../row/disclosures.js';
import type { ForgeHold } from '../row/forge-events.js';
import type { Mention } from '../row/ledger.js';
import { costOf, openRun } from '../row/ledger.js';
import { nothingToDoOf } from '../row/nothing-to-do.js';
import { evidenceOf, type OfferEvidence } from '../row/offer.js';
import type { Limits } from '../row/orders.js';
import type { Delivery, RowRecord, RowState } from '../row/record.js';
import { isAtRest, isGated, landedOf, stopOf, waitsAtGate } from '../row/record.js';
import type { StepName } from '../row/routes.js';
import { dueStep, needsAgent } from '../row/steps.js';
import type { Stop } from '../row/stops.js';
import type { Claims } from '../task/claims.js';
import { someFiles } from '../task/evidence.js';
import type { RowSpec } from '../task/plan-row.js';
import { isUnpriced } from './budget.js';
import type { PartInspection } from './closure/duties.js';
import type { CoordinationRecord, Ticket } from './coordination/records.js';

/** From a row to its wave: only what scheduling and the Web UI's table need. */
export interface RowUpdate {
  row: string;
  revision: number;
  /** `working` is a row that holds a slot, or that is saving its work. */
  phase: 'due' | 'working' | 'stopped' | 'delivered' | 'dropped';
  state: RowState;
  step: StepName | null;
  started: boolean;
  released: boolean;
  needsAgent: boolean;
  /** One of the row's agents is running, and only needs to be watched again. */
  agentRuns: boolean;
  head: string | null;
  costUsd: number;
  /** Under a budget, while the row has a share: the most that the row may cost in all. */
  ceilingUsd?: number;
  /** When the row's latest run of unknown cost ended, if that was under a budget. */
  unpricedAt?: number;
  stop: Pick<Stop, 'id' | 'reason' | 'question' | 'options'> | null;
  /** The verdict and the changed files, shown beside a question that an approval answers. */
  review?: string;
  limits: Limits;
  openDisclosures: number;
  builtOn: Base[];
  /** For each adaptation that the row could undo, the rows that it was adapted on. */
  adaptations: Base[][];
  /** Set while the row is only being adapted: the files that clash, and the rows that it is adapted on. */
  adapting: { files: string[]; on: string[] } | null;
  /** The row must be made again without a commit that has been removed from the default branch. */
  remaking: boolean;
  upstream: string[];
  /** The configuration that came with the row's latest `retry`. */
  config?: { value: Config; at: number };
  /** When the row's latest Worker was given its brief, which includes the inbox. */
  briefedAt: number | null;
  /** What the closure gates judge. */
  closure: { claims: Partial<Claims>; changedCount: number; matrixFaults: string[] } | null;
  delivery: DeliveryUpdate | null;
  offer: OfferEvidence | null;
  /** What the row claims to be a duplicate of, while it waits to be compared with that. */
  duplicateOf?: string;
  mentions?: Mention[];
  nothingToDo?: Omit<NothingToDo, 'evidence'>;
}

export interface DeliveryUpdate extends Delivery {
  branch: string;
  title: string | null;
  observed: string[];
  restacked: boolean;
  held: ForgeHold | null;
  landed: Landed | null;
  checks: string[];
}

function phaseOf(row: RowRecord): RowUpdate['phase'] {
  const { is } = row.phase;
  if (is === 'ending') return 'working';
  if (waitsAtGate(row)) return 'delivered';
  return is !== 'landed' ? is : isAtRest(row) ? 'delivered' : 'due';
}

function closureFacts({ reports, checkout }: RowRecord): RowUpdate['closure'] {
  const report = reports.at(-1)?.report;
  const inspection: PartInspection | null | undefined = checkout?.inspection;
  if (!report || !inspection?.matrixFaults) return null;
  const { proof, docDelta, components, deployments, integration, docClosure, gate, verdict } = report;
  const claims = { proof, docDelta, components, deployments, integration, docClosure, gate, verdict };
  return { claims, changedCount: inspection.changedCount, matrixFaults: inspection.matrixFaults };
}

function deliveryUpdate(row: RowRecord, delivery: Delivery): DeliveryUpdate {
  const { restacked, held } = row.landing;
  const checks = row.checkout?.checks?.map(({ command }) => command) ?? [];
  const { observed } = row;
  const branch = row.checkout?.branch ?? '';
  return {
    ...delivery,
    gated: isGated(row),
    title: givenTitle(row.reports),
    branch,
    observed,
    restacked,
    held,
    landed: landedOf(row),
    checks,
  };
}

/** A stop can come before the review, and an earlier commit's verdict says nothing of this one. */
function reviewInBrief(row: RowRecord): string {
  const { reviews, checkout } = row;
  const verdict = reviews.findLast(({ head }) => head === contentOf(row, checkout?.head ?? ''))?.verdict;
  const changed = `Changed: ${someFiles(checkout?.inspection?.changed ?? [])}.`;
  return clip(verdict ? `The Reviewer (${verdict.verdict}): ${clip(verdict.summary, 300)} ${changed}` : changed, 700);
}

export function updateOf(row: RowRecord, limits: Limits = {}): RowUpdate {
  const stop = stopOf(row);
  const { kind, fit } = row.round;
  const allowanceUsd = openRun(row)?.agent.allowanceUsd;
  const [step, claim] = [dueStep(row), nothingToDoOf(row)];
  return {
    row: row.id,
    revision: row.revision,
    phase: phaseOf(row),
    state: row.state,
    step,
    started: row.checkout !== null,
    released: row.released,
    needsAgent: needsAgent(row),
    agentRuns: openRun(row) !== null,
    head: row.checkout?.head ?? null,
    costUsd: costOf(row),
    ceilingUsd: allowanceUsd && costOf(row) + allowanceUsd,
    unpricedAt: row.runs.findLast(isUnpriced)?.endedAt ?? undefined,
    stop: stop && { id: stop.id, reason: stop.reason, question: clip(stop.question, 500), options: stop.options },
    limits,
    review: stop?.options[0] === 'approve' ? reviewInBrief(row) : undefined,
    openDisclosures: openDisclosures(row).length,
    builtOn: row.checkout?.builtOn ?? [],
    adaptations: row.adaptations.map(({ on }) => on),
    adapting: kind === 'adaptation' ? { files: fit?.files ?? [], on: fit?.on.map((base) => base.row) ?? [] } : null,
    remaking: row.phase.is === 'due' && row.phase.remake === true,
    upstream: row.checkout?.upstream ?? [],
    // The configuration is large, and only the merge queue needs it.
    config: row.delivery ? row.overrides.config : undefined,
    briefedAt: row.runs.findLast(({ role }) => role === 'worker')?.startedAt ?? null,
    closure: closureFacts(row),
    delivery: row.delivery && deliveryUpdate(row, row.delivery),
    offer: landedOf(row) ? null : evidenceOf(row),
    mentions: row.mentions.length ? row.mentions : undefined,
    duplicateOf: step === 'compare' && !row.unheard ? row.claim?.of : undefined,
    nothingToDo: claim ? omit(claim, ['evidence']) : undefined,
  };
}

export const isLanding = (update: RowUpdate | undefined): boolean => update?.phase === 'due' && update.step === 'land';

export interface Board {
  /** The wave's rows, in merge order. With their latest updates, they are all that the wave's rules look at. */
  rows: readonly RowSpec[];
  updates: ReadonlyMap<string, RowUpdate>;
  records?: readonly CoordinationRecord[];
  tickets?: readonly Ticket[];
}
