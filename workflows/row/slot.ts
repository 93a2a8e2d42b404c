import type { Limits, Orders, Turn, WorkTurn } from '../../domain/orders.js';
import { costOf } from '../../domain/row/ledger.js';
import type { RowRecord } from '../../domain/row/record.js';
import { needsAgent, nextStep } from '../../domain/row/steps.js';

/** What the wave allows a row at present. */
export class Slot {
  /** A turn that the wave has offered, and the row has not begun. */
  grant: Orders['grant'];
  /** The turn that it is using. */
  turn: Turn | null = null;
  /** The wave is paused, or its budget is spent. */
  halted = false;
  /** It holds the commit of another row that still needs an approval. */
  behindGate = false;
  closing = false;
  limits: Limits = {};
  private spentBefore = 0;

  /** `told` is the revision that the wave knows the row at. */
  constructor(private told: number | null) {}

  get workTurn(): WorkTurn | null {
    return this.turn?.for === 'work' ? this.turn : null;
  }

  begin(turn: Turn, spent: number): void {
    this.behindGate = this.grant?.behindGate === true;
    this.grant = undefined;
    this.turn = turn;
    this.spentBefore = spent;
  }

  end(revision: number): void {
    this.turn = null;
    this.told = revision;
  }

  owesUpdate({ revision }: RowRecord): boolean {
    return this.turn !== null || revision !== this.told;
  }

  /** Whether the row may take its next step in this turn. */
  allows({ record, hasBudget }: { record: RowRecord; hasBudget: boolean }): boolean {
    const { turn } = this;
    const step = nextStep(record)?.name;
    // The merge queue does the landing.
    if (!turn || !step || step === 'land') return false;
    // These wait for other rows and need their commits, which only a turn for work brings.
    if (turn.for !== 'work' && (turn.for === 'unblock' || step === 'rebuild' || step === 'adapt')) return false;
    if (step === 'rebuild' && record.phase.is === 'due' && record.phase.remake && record.revision !== this.told)
      return false;
    // Once money is spent, the wave hears of it before anything else starts, so that the budget holds.
    if (hasBudget && costOf(record) !== this.spentBefore) return false;
    // Only a turn for work counts against `parallel`, and is checked for overlaps.
    return !needsAgent(record) || (turn.for === 'work' && !this.halted);
  }
}
