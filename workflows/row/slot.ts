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
  closing = false;
  limits: Limits = {};
  private spentBefore = 0;

  /** `told` is the revision that the wave knows the row at. */
  constructor(private told: number | null) {}

  get workTurn(): WorkTurn | null {
    return this.turn?.for === 'work' ? this.turn : null;
  }

  begin(turn: Turn, spent: number): void {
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
    // What follows these two waits for its blockers, which only a turn for work does.
    if (!turn || turn.for === 'rerun' || turn.for === 'unblock' || !nextStep(record)) return false;
    // Once money is spent, the wave hears of it before anything else starts, so that the budget holds.
    if (hasBudget && costOf(record) !== this.spentBefore) return false;
    // Only a turn for work counts against `parallel`, and is checked for overlaps.
    return !needsAgent(record) || (turn.for === 'work' && !this.halted);
  }
}
