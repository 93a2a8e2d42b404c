import {
  CancellationScope,
  condition,
  getExternalWorkflowHandle,
  setCurrentDetails,
  startChild,
} from '@temporalio/workflow';
import type { Activities } from '../../activities/types.js';
import { waveId } from '../../domain/base/ids.js';
import { findReceipt } from '../../domain/base/journal.js';
import { blocks, inline } from '../../domain/base/markdown.js';
import { clip } from '../../domain/base/text.js';
import type { Config } from '../../domain/config/config.js';
import { Decision, parseSignal, requestIdOf } from '../../domain/row/signals.js';
import type { CampaignEntry } from '../../domain/series/campaign.js';
import type { RoomJournalEntry } from '../../domain/series/room/agenda.js';
import type { SeriesEntry, SeriesIdentity, SeriesState, SeriesStop } from '../../domain/series/state.js';
import { latest, waveOfSeries } from '../../domain/series/state.js';
import { withPinnedRules } from '../../domain/task/pinned.js';
import { summaryLine } from '../../domain/views/documents/web-ui.js';
import { stopCommand } from '../../domain/views/series-status.js';
import { CANCELLED } from '../../domain/wave/carry.js';
import { projectAttribute, type SeriesWave, taskTimeout } from '../../domain/wave/input.js';
import type { Notice } from '../../domain/wave/notices.js';
import { Control, Settlement } from '../../domain/wave/signals.js';
import { isHalted } from '../../domain/wave/view.js';
import { activitiesOn, causeOf, idling } from '../common/activities.js';
import { journal, showNeedsPerson } from '../common/journal.js';
import type { wave } from '../wave/wave.js';

const MOST_RECEIPTS = 20;
/** A wave's budget must be above zero. This one lets no agent start. */
const SPENT = 1e-9;
const WAS_CANCELLED = { why: 'It was cancelled.', finished: true };

export type SeriesEnding = { why: string; finished: boolean };

/** What a series does each time that its wave settles and is not over. */
type Meanwhile = (settlement: Settlement) => Promise<void>;

/** Thrown to leave the series' work, from wherever it waits. */
export class Cancelled extends Error {}

/**
 * What a campaign, a war room and a watch share: running waves under one budget, and stopping for a person. Each
 * method can be entered again after the series was carried over, and then goes on from what the state says.
 */
export class Series {
  /** Told of every wave that settles, earlier ones too. */
  onSettlement = (_: Settlement): void => {};
  readonly identity: SeriesIdentity;
  state: SeriesState;
  /** A `resume` replaces it with the operator's current one. */
  config: Config;
  private settlement: Settlement | null = null;
  private starting = false;
  private reply: string | null = null;
  private forwarding: Promise<unknown> = Promise.resolve();

  constructor(
    input: { identity: SeriesIdentity; state: SeriesState; settings: { config: Config } },
    entries: readonly (CampaignEntry | RoomJournalEntry)[],
  ) {
    this.identity = input.identity;
    this.state = latest(entries, 'state')?.state ?? input.state;
    this.config = latest(entries, 'configured')?.config ?? input.settings.config;
  }

  /** What it does with its signals. */
  readonly handlers = {
    control: (payload: unknown): void => this.request(payload, () => this.control(payload)),
    decide: (payload: unknown): void => this.request(payload, () => this.decide(payload)),
    settlement: (payload: unknown): void => this.hear(Settlement.safeParse(payload).data),
    [CANCELLED]: (): void => this.request(null, () => this.control({ action: 'cancel' })),
  };

  get latest(): string {
    return waveOfSeries(this.identity.name, this.state.waves);
  }

  get halted(): boolean {
    return isHalted(this.state, this.state.spentUsd);
  }

  update(change: Partial<SeriesState>): void {
    this.state = { ...this.state, ...change };
    const { stop, ended } = this.state;
    journal<SeriesEntry>({ type: 'state', state: this.state });
    const question = stop && blocks(inline(stop.question), `\`${stopCommand(this.identity.name, stop)}\``);
    setCurrentDetails(question ?? inline(ended?.why ?? `At wave ${this.latest}`));
    showNeedsPerson(this.identity, stop !== null);
  }

  /** `judge` carries the request out, or returns why it cannot. `wakes` is false for one that is only kept for later. */
  request(payload: unknown, judge: () => string | null, wakes = true): void {
    const requestId = requestIdOf(payload);
    if (findReceipt(this.state.receipts, requestId)) return;
    const refusal = judge();
    const receipts = [...this.state.receipts, { requestId, refusal }].slice(-MOST_RECEIPTS);
    this.update({ receipts, ...(refusal === null && wakes && { heard: null, resting: false }) });
  }

  private control(payload: unknown): string | null {
    const parsed = parseSignal(Control, payload);
    if ('refusal' in parsed) return parsed.refusal;
    const { value: control } = parsed;
    const { action } = control;
    if (action === 'land' || action === 'close') return `"${action}" is for one wave, such as ${this.latest}.`;
    const { budgetUsd = this.state.budgetUsd, config } = control.action === 'resume' ? control : {};
    this.state = {
      ...this.state,
      budgetUsd,
      paused: action === 'pause',
      ...(action === 'resume' && { unpriced: false }),
      ...(action === 'cancel' && { cancelled: true }),
    };
    if (config) this.config = journal({ type: 'configured', config }).config;
    if (action === 'resume' && this.state.stop?.action === 'resume') this.reply = '';
    const { watch, running } = this.state;
    // A watch sets each wave's budget as it looks.
    const forwarded = action === 'resume' ? { ...control, budgetUsd: watch ? undefined : this.budgetLeft() } : control;
    const open = watch?.open.map(({ wave }) => wave) ?? (running ? [this.latest] : []);
    for (const wave of open) this.tell(wave, forwarded);
    if (action === 'resume') this.shareOut(running ? this.latest : null);
    return null;
  }

  private decide(payload: unknown): string | null {
    const parsed = parseSignal(Decision, payload);
    if ('refusal' in parsed) return parsed.refusal;
    const { value: decision } = parsed;
    const { stop } = this.state;
    if (!stop || decision.stopId !== stop.id || this.reply !== null)
      return `${this.identity.name} has no such open stop.`;
    if (decision.action !== 'answer' || stop.action !== 'answer')
      return `That does not answer it. Use: ${stopCommand(this.identity.name, stop)}`;
    this.reply = decision.text;
    return null;
  }

  private hear(settlement: Settlement | undefined): void {
    if (!settlement) return;
    const { unpricedAt = 0 } = settlement;
    if (unpricedAt > (this.state.unpricedAt ?? 0)) this.update({ unpriced: true, unpricedAt });
    this.count(settlement);
    if (settlement.wave === this.latest) this.settlement = settlement;
    this.onSettlement(settlement);
  }

  /** A decision can wake an earlier wave, and what that spends comes out of the same budget. A watch counts as it looks. */
  private count({ wave, costUsd }: Settlement): void {
    const { costs = {}, budgetUsd, spentUsd, running, watch } = this.state;
    const isEarlier = !running || wave !== this.latest;
    const before = costs[wave];
    if (watch || budgetUsd === null || before === costUsd || (isEarlier && before === undefined)) return;
    const added = isEarlier ? costUsd - (before ?? 0) : 0;
    this.update({ costs: { ...costs, [wave]: costUsd }, spentUsd: spentUsd + added });
    this.shareOut(wave);
  }

  /** Each wave may spend all that is left, since only one has the lane. */
  private shareOut(except: string | null): void {
    const { costs, budgetUsd, spentUsd, running } = this.state;
    if (!costs || budgetUsd === null) return;
    const ofLatest = running ? (costs[this.latest] ?? 0) : 0;
    const left = Math.max(0, budgetUsd - spentUsd - ofLatest);
    for (const [wave, costUsd] of Object.entries({ ...costs, ...(running && { [this.latest]: ofLatest }) }))
      if (wave !== except) void this.send(wave, 'allow', { budgetUsd: costUsd + left });
  }

  private budgetLeft(): number | undefined {
    const { budgetUsd, spentUsd } = this.state;
    return budgetUsd === null ? undefined : Math.max(SPENT, budgetUsd - spentUsd);
  }

  /** In order, and after the wave has started. It fails only if the wave has already ended. */
  send(name: string, signal: 'control' | 'add' | 'allow', payload: object): Promise<unknown> {
    const handle = getExternalWorkflowHandle(waveId(this.identity.project, name));
    this.forwarding = this.forwarding.then(async () => {
      await condition(() => !this.starting);
      await Promise.allSettled([handle.signal(signal, payload)]);
    });
    return this.forwarding;
  }

  tell(name: string, control: Control): void {
    const { [name]: counted, ...others } = this.state.costs ?? {};
    if (control.action === 'close' && counted !== undefined) this.update({ costs: others });
    void this.send(name, 'control', control);
  }

  /** Rests until the condition holds. A request in between marks it as moving, so it says again that it rests. */
  async rest(until: () => boolean): Promise<void> {
    while (!until() && !this.state.cancelled) {
      this.update({ resting: true });
      await condition(() => until() || !this.state.resting || this.state.cancelled === true);
    }
    if (this.state.resting) this.update({ resting: false });
    if (this.state.cancelled) throw new Cancelled();
  }

  /** Waits out a pause, a spent budget or an unknown cost. */
  mayGoOn(): Promise<void> {
    return this.rest(() => !this.halted);
  }

  /** Stops for a person, and returns the text of the answer. */
  async ask(reason: string, question: string, action: SeriesStop['action']): Promise<string> {
    const asked = { reason, question: clip(question, 3000), action };
    if (this.state.stop?.question !== asked.question) this.raise(asked);
    await this.rest(() => this.reply !== null);
    const { reply } = this;
    this.dropStop();
    return reply ?? '';
  }

  raise(asked: Omit<SeriesStop, 'id'>): void {
    const { name } = this.identity;
    const stopCount = this.state.stopCount + 1;
    const stop = { id: `${name}.stop.${stopCount}`, ...asked };
    this.reply = null;
    this.update({ stop, stopCount });
    const text = `${name} needs you (${stop.reason}). ${clip(stop.question, 300)} Next: ${stopCommand(name, stop)}`;
    void this.notify({ event: 'stop', wave: name, row: null, text });
  }

  async notify(notice: Notice): Promise<void> {
    const { notify } = this.config;
    if (notify) await Promise.allSettled([activitiesOn(this.identity.home, 'Notify').notify(notify, notice)]);
  }

  dropStop(): void {
    this.reply = null;
    if (this.state.stop) this.update({ stop: null });
  }

  /** Calls an activity on the home host. If it fails, a person is asked to mend the cause. */
  async attempt<T>(summary: string, call: (activities: Activities) => Promise<T>): Promise<T> {
    const failed = `${summary} failed:`;
    const open = this.state.stop;
    if (open?.question.startsWith(failed)) await this.ask(open.reason, open.question, open.action);
    for (;;) {
      try {
        return await call(activitiesOn(this.identity.home, summary));
      } catch (error) {
        await this.ask('step-failed', `${failed} ${causeOf(error)}`, 'resume');
      }
    }
  }

  /** Starts the next wave. It is counted before the first wait here, so in the caller's own workflow task. */
  async startWave({ source, title, plan, settings }: SeriesWave): Promise<void> {
    const { identity } = this;
    this.settlement = null;
    this.dropStop();
    this.update({ waves: this.state.waves + 1, running: true, heard: null });
    const name = this.latest;
    const flags = { ...settings.flags, budgetUsd: this.budgetLeft() };
    const input = {
      wave: { ...identity, name, source, parent: identity.name },
      title,
      plan: { ...plan, rows: withPinnedRules(plan.rows, flags.pinned) },
      settings: { ...settings, flags },
    };
    this.starting = true;
    try {
      // The wave outlives this run of the series, which may continue as new.
      await startChild<typeof wave>('wave', {
        workflowId: waveId(identity.project, name),
        args: [input],
        workflowTaskTimeout: taskTimeout(plan.rows.length),
        parentClosePolicy: 'ABANDON',
        workflowIdReusePolicy: 'REJECT_DUPLICATE',
        staticSummary: summaryLine(`${name}: ${title}`),
        typedSearchAttributes: projectAttribute(identity),
      });
    } catch (error) {
      // `awaitWave` then finds that the name is another's.
      if ((error as Error).name !== 'WorkflowExecutionAlreadyStartedError') throw error;
    }
    this.starting = false;
  }

  private async nextSettlement(
    isOver: (settlement: Settlement) => boolean,
    meanwhile?: Meanwhile,
  ): Promise<Settlement | null> {
    const ending: { is?: Settlement | null } = {};
    const scope = new CancellationScope();
    const activities = activitiesOn(null, 'Notice if the wave ends', idling(60));
    void scope
      .run(() => activities.awaitWaveEnd(this.latest, this.identity.name))
      .then((last) => {
        ending.is = last;
      })
      .catch(() => {});
    for (;;) {
      await condition(() => this.settlement !== null || ending.is !== undefined);
      const { settlement } = this;
      this.settlement = null;
      if (!settlement) return ending.is ?? null;
      if (settlement.cancelled || isOver(settlement)) {
        scope.cancel();
        return settlement;
      }
      await meanwhile?.(settlement);
      this.update({ heard: settlement.at });
    }
  }

  /** Waits until the latest wave settles in a way that `isOver` accepts. */
  async awaitWave(isOver: (settlement: Settlement) => boolean, meanwhile?: Meanwhile): Promise<Settlement> {
    const { running } = this.state;
    const settlement = await (running
      ? this.nextSettlement(isOver, meanwhile)
      : this.attempt('Read how the wave ended', (a) => a.readSettlement(this.latest)));
    if (running)
      this.update({ running: false, heard: null, spentUsd: this.state.spentUsd + (settlement?.costUsd ?? 0) });
    if (!settlement || settlement.cancelled) throw new Cancelled();
    return settlement;
  }

  /** Runs the series' work, and records how it ended. Null from the work means that it has not. */
  async run(work: () => Promise<SeriesEnding | null>): Promise<void> {
    if (this.state.ended) return;
    await CancellationScope.nonCancellable(async () => {
      const outcome = await work().catch((error) => {
        if (error instanceof Cancelled) return WAS_CANCELLED;
        throw error;
      });
      await this.forwarding;
      // A cancel that came after the work's last wait must not be lost to the next run.
      const ending = outcome ?? (this.state.cancelled ? WAS_CANCELLED : null);
      if (ending) this.update({ stop: null, resting: false, ended: { ...ending, at: Date.now() } });
    });
  }
}
