import { workflowInfo } from '@temporalio/workflow';
import { buildOfQueue } from '../../domain/base/build.js';
import { rowId } from '../../domain/base/ids.js';
import type { Stamped } from '../../domain/base/journal.js';
import { sum } from '../../domain/base/numbers.js';
import type { Grant, Limits, RowOrders } from '../../domain/row/orders.js';
import { plannedRow } from '../../domain/row/record.js';
import { taskOf } from '../../domain/task/compile-recipe.js';
import { withPinnedRules } from '../../domain/task/pinned.js';
import { isHosted, type RowSpec, sourceOfRow } from '../../domain/task/plan-row.js';
import type { Settings } from '../../domain/task/settings.js';
import { planWith, settingsWith } from '../../domain/wave/additions.js';
import { DUST_USD, freeUsd, shareUsd, unpricedAt } from '../../domain/wave/budget.js';
import type { CarryReason } from '../../domain/wave/carry.js';
import { hasNoOpenEnd } from '../../domain/wave/control.js';
import type { WaveIdentity, WaveInput } from '../../domain/wave/input.js';
import { Candidates, contentsOf, landingConsentOf } from '../../domain/wave/landing/candidates.js';
import { isBehindGate } from '../../domain/wave/landing/upkeep.js';
import type { Board } from '../../domain/wave/row-update.js';
import { isLanding, type RowUpdate, updateOf } from '../../domain/wave/row-update.js';
import type { Addition, Control, LaunchRequest } from '../../domain/wave/signals.js';
import type { WaveEntry, WaveView } from '../../domain/wave/view.js';
import { applyWaveEntry, budgetOf, currentSettings, isHalted, parallelOf, waveViewOf } from '../../domain/wave/view.js';
import { tellChild } from '../common/family.js';
import { journal } from '../common/journal.js';

const LEFT_OUT = 'It was left out when the wave started.';
const CANCELLED_WAVE = 'The wave was cancelled.';

/** One wave's state: its journal, the latest update of each row, and the orders that it has yet to send. */
export class WaveRun {
  readonly wave: WaveIdentity;
  readonly view: WaveView;
  readonly updates = new Map<string, RowUpdate>();
  /** Rows of issues that have not yet said that they have claimed theirs. */
  readonly unclaimed = new Set<string>();
  /** Rows before their first run or between two, which can take no orders. */
  readonly restarting = new Set<string>();

  rows: RowSpec[] = [];
  /** Something has happened that the scheduler has not looked at. */
  changed = true;
  private first: Settings | null;
  private readonly leftOut: string[];
  private readonly outbox = new Map<string, RowOrders>();
  /** Rows that have the current settings. */
  private readonly briefed = new Set<string>();
  /** Rows that must park, and why. */
  private readonly withdrawals = new Map<string, string>();
  private toldHalted = false;

  constructor({ wave, plan, settings, leftOut = [] }: WaveInput, entries: readonly Stamped<WaveEntry>[]) {
    this.wave = wave;
    this.view = waveViewOf(entries);
    this.first = settings && settingsWith(settings, this.view);
    this.leftOut = leftOut.map(({ id }) => id);
    this.enrol([...planWith(plan, this.view).rows, ...leftOut]);
  }

  private enrol(rows: readonly RowSpec[]): void {
    this.rows = [...this.rows, ...rows];
    for (const row of rows) {
      this.updates.set(row.id, updateOf(plannedRow(row.id)));
      if (sourceOfRow(this.wave, row).kind === 'issues') this.unclaimed.add(row.id);
    }
  }

  get settings(): Settings | null {
    return this.first && currentSettings(this.first, this.view);
  }

  get board(): Board {
    const { rows, updates, view } = this;
    return { rows, updates, records: view.records, tickets: view.tickets };
  }

  get halted(): boolean {
    const { paused, budgetUsd, resumed } = this.view;
    const rows = [...this.updates.values()];
    const unpriced = unpricedAt(rows, resumed) !== undefined;
    return isHalted({ paused, budgetUsd, unpriced }, sum(rows.map(({ costUsd }) => costUsd)));
  }

  /** What a row that is given a slot now may spend. Undefined where there is no budget. */
  get share(): number | undefined {
    const { budgetUsd } = this.view;
    return budgetUsd === null ? undefined : shareUsd(budgetUsd, [...this.updates.values()], parallelOf(this.settings));
  }

  get candidates(): Candidates {
    return new Candidates(this.board, landingConsentOf(this.view, this.first));
  }

  get hasTracker(): boolean {
    return this.rows.some((row) => isHosted(sourceOfRow(this.wave, row)));
  }

  /** Whether people can comment on the wave's PRs or issues. */
  get isDiscussed(): boolean {
    const { settings } = this;
    return (
      this.hasTracker || [settings, ...Object.values(settings?.repos ?? {})].some((repository) => repository?.forge)
    );
  }

  get working(): string[] {
    return [...this.updates.values()].filter(({ phase }) => phase === 'working').map(({ row }) => row);
  }

  get hasOrders(): boolean {
    return [...this.outbox.keys()].some((id) => !this.restarting.has(id));
  }

  write(entry: WaveEntry): void {
    applyWaveEntry(this.view, journal(entry));
  }

  begin(settings: Settings, requestId: string | undefined): void {
    this.first = settings;
    this.write({ type: 'launched', requestId, budgetUsd: budgetOf(settings) });
  }

  /** Takes up what an earlier run had been asked, and had not seen through. */
  goOnAfter(why: CarryReason): void {
    const { cancel } = this.view.pending;
    this.write({ type: 'carried', why, version: buildOfQueue(workflowInfo().taskQueue).version });
    for (const id of this.leftOut) this.withdraw(id, LEFT_OUT);
    if (cancel) for (const { id } of this.rows) this.withdraw(id, CANCELLED_WAVE);
  }

  /** Starts a draft, with those of its rows that are still in the plan. */
  launch({ plan, settings }: LaunchRequest, requestId: string | undefined): void {
    const left = this.rows.filter(({ id }) => !plan.rows.some((row) => row.id === id));
    this.rows = [...plan.rows, ...left];
    for (const spec of plan.rows) this.order(spec.id, { task: taskOf(spec) });
    for (const { id } of left) this.withdraw(id, LEFT_OUT);
    this.begin(settings, requestId);
    this.changed = true;
  }

  add(given: Addition): void {
    const addition = { ...given, rows: withPinnedRules(given.rows, this.first?.flags.pinned) };
    this.write({ type: 'added', addition });
    this.first &&= settingsWith(this.first, { added: [addition] });
    this.enrol(addition.rows);
    for (const { id } of addition.rows) this.restarting.add(id);
    this.changed = true;
  }

  allow(budgetUsd: number): void {
    const before = this.view.budgetUsd;
    this.write({ type: 'allowed', budgetUsd });
    this.recallShares(before);
    this.changed = true;
  }

  /** Closes a watch's wave once nothing but disclosures is left open. */
  closeIfFinished(): void {
    if (this.first?.flags.closesItself && hasNoOpenEnd(this.view, this.board)) this.accept({ action: 'close' });
  }

  accept(control: Control): void {
    const { action } = control;
    const resumed = control.action === 'resume' ? { ...control, at: 0 } : null;
    const { settings } = this;
    const before = this.view.budgetUsd;
    this.write({
      type: 'controlled',
      control,
      budgetUsd: budgetOf(settings && currentSettings(settings, { resumed })),
    });
    if (action === 'resume') {
      this.briefed.clear();
      for (const id of this.working) this.order(id, { ...this.brief(id), limits: {} });
      this.recallShares(before);
    }
    if (action === 'cancel') for (const { id } of this.rows) this.withdraw(id, CANCELLED_WAVE);
    this.changed = true;
  }

  /** Has the working rows give up their shares, if a new or lower budget does not cover them. */
  private recallShares(before: number | null): void {
    const { budgetUsd } = this.view;
    if (budgetUsd === null) return;
    const isShort =
      before === null || (budgetUsd < before && freeUsd(budgetUsd, [...this.updates.values()]) < -DUST_USD);
    if (isShort) for (const id of this.working) this.order(id, { ceilingUsd: 0 });
  }

  hear(update: RowUpdate | undefined): void {
    const known = update && this.updates.get(update.row);
    if (!update || !known || update.revision < known.revision) return;
    const { row, phase } = update;
    // A row keeps its share for as long as its slot.
    const ceilingUsd = phase === 'working' ? known.ceilingUsd : update.ceilingUsd;
    this.updates.set(row, { ...update, ceilingUsd });
    this.unclaimed.delete(row);
    const withdrawal = this.withdrawals.get(row);
    this.withdrawals.delete(row);
    // The row may have sent this before the order reached it, or have been landing then.
    if (withdrawal !== undefined) this.withdraw(row, withdrawal);
    // A row that works without a grant is saving its work, which needs the settings.
    if (phase === 'working' && !this.briefed.has(row)) this.order(row, this.brief(row));
    this.pauseExecutors(update.limits);
    this.changed = true;
  }

  /** Takes a row as its journal has it. The row's new run knows nothing that the wave told the old run. */
  restore(update: RowUpdate): void {
    this.briefed.delete(update.row);
    this.outbox.delete(update.row);
    this.hear(update);
  }

  private pauseExecutors(limits: Limits): void {
    const later = Object.entries(limits).filter(([executor, until]) => until > (this.view.limits[executor] ?? 0));
    if (!later.length) return;
    this.write({ type: 'limited', limits: { ...this.view.limits, ...Object.fromEntries(later) } });
    for (const id of this.working) this.order(id, { limits: this.view.limits });
  }

  private setWorking(id: string): RowUpdate | undefined {
    const known = this.updates.get(id);
    if (known) this.updates.set(id, { ...known, phase: 'working' });
    return known;
  }

  private withdraw(id: string, reason: string): void {
    const known = this.updates.get(id);
    const { phase, started } = known ?? {};
    // Only the merge queue knows whether a merge has begun, so it lets go of its rows itself.
    if (phase === 'delivered' || phase === 'dropped' || isLanding(known)) return;
    this.setWorking(id);
    this.withdrawals.set(id, reason);
    this.order(id, { ...(started && this.brief(id)), withdraw: reason });
  }

  private brief(id: string): RowOrders {
    const { settings, view } = this;
    if (this.briefed.has(id) || !settings) return {};
    this.briefed.add(id);
    return { settings: { ...settings, at: view.resumed?.at ?? 0 } };
  }

  /** Sets a share aside for a row, and returns its ceiling. An agent that is running has its share already. */
  private promise(id: string, share: number): number {
    const known = this.updates.get(id);
    if (!known) return 0;
    const ceilingUsd = known.ceilingUsd ?? known.costUsd + share;
    this.updates.set(id, { ...known, ceilingUsd });
    return ceilingUsd;
  }

  grant(grants: Grant[]): void {
    if (!grants.length) return;
    this.write({ type: 'granted', rows: grants.map(({ row }) => row) });
    const { share } = this;
    for (const { row, turn } of grants) {
      const ceilingUsd = share === undefined ? undefined : this.promise(row, turn.for === 'work' ? share : 0);
      const known = this.setWorking(row);
      const bases = turn.for === 'work' ? turn.bases : [];
      const behindGate = known !== undefined && isBehindGate(known, this.board, [...contentsOf(known), ...bases]);
      const grant = { revision: known?.revision ?? 0, turn, behindGate };
      this.order(row, { ...this.brief(row), grant, ceilingUsd, halted: this.halted, limits: this.view.limits });
    }
    // The PR watcher grants turns too, and must wake the scheduler to send the orders.
    this.changed ||= grants.some(({ turn }) => turn.for === 'forge');
  }

  order(id: string, orders: RowOrders): void {
    this.outbox.set(id, { ...this.outbox.get(id), ...orders });
  }

  /** Await this before sending more orders, since signals in flight together can overtake each other. */
  async sendOrders(): Promise<void> {
    const { halted } = this;
    if (halted !== this.toldHalted) for (const id of this.working) this.order(id, { halted });
    this.toldHalted = halted;
    const { project, name } = this.wave;
    const sending = [...this.outbox].flatMap(([id, body]) => {
      if (this.restarting.has(id)) return [];
      this.outbox.delete(id);
      return tellChild(rowId(project, name, id), 'orders', body);
    });
    await Promise.all(sending);
  }
}
