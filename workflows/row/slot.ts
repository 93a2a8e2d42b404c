import { costOf } from '../../domain/row/ledger.js';
import type { Limits, RowOrders, Turn, WorkTurn } from '../../domain/row/orders.js';
import type { RowRecord } from '../../domain/row/record.js';
import { needsAgent, nextStep } from '../../domain/row/steps.js';
import { DUST_USD, isUnpriced } from '../../domain/wave/budget.js';

/** What the wave allows a row at present. */
export class Slot {
  /** A turn that the wave has offered, and the row has not begun. */
  grant: RowOrders['grant'];
  /** The turn that the row is using. */
  turn: Turn | null = null;
  /** The wave is paused, or its budget is spent. */
  halted = false;
  /** The row holds the commit of another row that still needs an approval. */
  behindGate = false;
  closing = false;
  limits: Limits = {};
  /** Under a budget: the most that the row may have cost by the end of its turn. */
  ceilingUsd: number | undefined;
  private spentBefore = 0;
  private runsBefore = 0;

  /** `told` is the revision that the wave knows the row at. */
  constructor(private told: number | null) {}

  get workTurn(): WorkTurn | null {
    return this.turn?.for === 'work' ? this.turn : null;
  }

  begin(turn: Turn, record: RowRecord): void {
    this.behindGate = this.grant?.behindGate === true;
    this.grant = undefined;
    this.turn = turn;
    this.spentBefore = costOf(record);
    this.runsBefore = record.runs.filter(({ endedAt }) => endedAt !== null).length;
  }

  end(revision: number): void {
    this.turn = null;
    this.told = revision;
  }

  owesUpdate({ revision }: RowRecord): boolean {
    return this.turn !== null || revision !== this.told;
  }

  /** What the row's next agent may spend. Undefined where there is no budget. */
  allowanceUsd(record: RowRecord): number | undefined {
    if (this.ceilingUsd === undefined) return undefined;
    const left = this.ceilingUsd - costOf(record);
    return left > DUST_USD / 1000 && !record.runs.slice(this.runsBefore).some(isUnpriced) ? left : 0;
  }

  mayStartAgent(record: RowRecord): boolean {
    return !this.halted && this.allowanceUsd(record) !== 0;
  }

  /** Whether the row may take its next step in this turn. */
  allows({ record, hasBudget }: { record: RowRecord; hasBudget: boolean }): boolean {
    const { turn } = this;
    const step = nextStep(record)?.name;
    // The merge queue does the landing.
    if (!turn || !step || step === 'land') return false;
    // These steps need other rows' commits, which only a turn for work brings.
    if (turn.for !== 'work' && (turn.for === 'unblock' || step === 'rebuild' || step === 'adapt')) return false;
    const needsOwnTurn = step === 'compare' || (step === 'rebuild' && record.phase.is === 'due' && record.phase.remake);
    if (needsOwnTurn && record.revision !== this.told) return false;
    // Once money is spent, the wave must hear of it before anything else starts, so that it can deal out the rest of
    // the share.
    if (hasBudget && costOf(record) !== this.spentBefore) return false;
    // Only a turn for work counts against `parallel`, and is checked for overlaps.
    return !needsAgent(record) || (turn.for === 'work' && this.mayStartAgent(record));
  }
}
