import type { Claims } from '../closure/claims.js';
import type { Base, Limits } from '../orders.js';
import type { PartInspection } from '../plan/duties.js';
import type { Landed } from '../row/delivery.js';
import { openDisclosures } from '../row/disclosures.js';
import { costOf, openRun } from '../row/ledger.js';
import type { Delivery, RowRecord, RowState } from '../row/record.js';
import { isAtRest, landedOf, stopOf } from '../row/record.js';
import type { StepName } from '../row/routes.js';
import { needsAgent, nextStep } from '../row/steps.js';
import type { Stop } from '../row/stops.js';
import { clip } from '../text.js';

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
  /** An agent of its own is running, and only needs to be watched again. */
  agentRuns: boolean;
  head: string | null;
  costUsd: number;
  stop: Pick<Stop, 'id' | 'reason' | 'question' | 'options'> | null;
  limits: Limits;
  openDisclosures: number;
  builtOn: Base[];
  /** When its latest Worker was given a brief, and so its inbox. */
  briefedAt: number | null;
  /** What the closure gates judge. */
  closure: { claims: Partial<Claims>; changedCount: number; matrixFaults: string[] } | null;
  delivery: DeliveryUpdate | null;
}

export interface DeliveryUpdate extends Omit<Delivery, 'anchor'> {
  observed: string[];
  landing: boolean;
  restacked: boolean;
  held: boolean;
  landed: Landed | null;
  checks: string[];
}

function phaseOf(row: RowRecord): RowUpdate['phase'] {
  const { is } = row.phase;
  if (is === 'ending') return 'working';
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

function deliveryUpdate(row: RowRecord, { pr, head, edition }: Delivery): DeliveryUpdate {
  const { asked: landing, restacked, held } = row.landing;
  const checks = row.checkout?.checks?.map(({ command }) => command) ?? [];
  const { observed } = row;
  return { pr, head, edition, observed, landing, restacked, held: held !== null, landed: landedOf(row), checks };
}

export function updateOf(row: RowRecord, limits: Limits = {}): RowUpdate {
  const stop = stopOf(row);
  return {
    row: row.id,
    revision: row.revision,
    phase: phaseOf(row),
    state: row.state,
    step: nextStep(row)?.name ?? null,
    started: row.checkout !== null,
    released: row.released,
    needsAgent: needsAgent(row),
    agentRuns: openRun(row) !== null,
    head: row.checkout?.head ?? null,
    costUsd: costOf(row),
    stop: stop && { id: stop.id, reason: stop.reason, question: clip(stop.question, 500), options: stop.options },
    limits,
    openDisclosures: openDisclosures(row).length,
    builtOn: row.checkout?.builtOn ?? [],
    briefedAt: row.runs.findLast(({ role }) => role === 'worker')?.startedAt ?? null,
    closure: closureFacts(row),
    delivery: row.delivery && deliveryUpdate(row, row.delivery),
  };
}
