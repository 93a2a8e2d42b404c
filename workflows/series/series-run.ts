import {
  CancellationScope,
  condition,
  getExternalWorkflowHandle,
  setCurrentDetails,
  startChild,
} from '@temporalio/workflow';
import type { Activities } from '../../activities/types.js';
import { waveId } from '../../domain/base/ids.js';
import { blocks, inline } from '../../domain/base/markdown.js';
import { clip } from '../../domain/base/text.js';
import type { Config } from '../../domain/config/config.js';
import { Decision } from '../../domain/row/signals.js';
import { allowances, budgetLeft, countCost } from '../../domain/series/budget.js';
import type { CampaignEntry } from '../../domain/series/campaign.js';
import type { RoomJournalEntry } from '../../domain/series/room/agenda.js';
import type { SeriesEntry, SeriesIdentity, SeriesState, SeriesStop } from '../../domain/series/state.js';
import { latest, latestWave, type SeriesInput } from '../../domain/series/state.js';
import { withPinnedRules } from '../../domain/task/pinned.js';
import { summaryLine } from '../../domain/views/documents/web-ui.js';
import { stopCommand } from '../../domain/views/series-status.js';
import { CANCELLED } from '../../domain/wave/carry.js';
import { projectAttribute, type SeriesWave, taskTimeout } from '../../domain/wave/input.js';
import type { Notice } from '../../domain/wave/notices.js';
import { Control, Settlement } from '../../domain/wave/signals.js';
import { isHalted } from '../../domain/wave/view.js';
import { activitiesOn, causeOf, idling } from '../common/activities.js';
import { isAlreadyStarted } from '../common/family.js';
import { journal, showNeedsPerson } from '../common/journal.js';
import { handleOnce, parsing, type RequestHandler } from '../common/requests.js';
import type { wave } from '../wave/wave.js';

const MOST_RECEIPTS = 20;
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
export class SeriesRun<Input extends SeriesInput> {
  readonly identity: SeriesIdentity;
  state: SeriesState;
  /** A `resume` replaces the configuration with the operator's current one. */
  config: Config;
  private settlement: Settlement | null = null;
  private starting = false;
  private reply: string | null = null;
  private forwarding: Promise<unknown> = Promise.resolve();

  constructor(
    protected readonly first: Input,
    entries: readonly (CampaignEntry | RoomJournalEntry)[],
  ) {
    this.identity = first.identity;
    this.state = latest(entries, 'state')?.state ?? first.state;
    this.config = latest(entries, 'configured')?.config ?? first.settings.config;
  }

  /** The series as it is now, which is what its activities and its next run are given. */
  get input(): Input {
    const { first, state, config } = this;
    return { ...first, state, settings: { ...first.settings, config } };
  }

  /** The handler of each signal, by its name. */
  handlers(): Record<string, (payload: unknown) => void> {
    const control = parsing(Control, (request) => this.control(request));
    const answer = parsing(Decision, (decision) => this.answer(decision));
    return {
      control: (payload) => this.request(payload, control),
      decide: (payload) => this.request(payload, answer),
      settlement: (payload) => this.hear(Settlement.safeParse(payload).data),
      [CANCELLED]: () => this.request({ action: 'cancel' }, control),
    };
  }

  /** Called for every wave that settles, earlier ones too. */
  protected onSettlement(_: Settlement): void {}

  get latest(): string {
    return latestWave(this);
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

  /** `wakes` is false for a request that is only kept for later. */
  protected request(payload: unknown, handle: RequestHandler, wakes = true): void {
    const receipt = handleOnce(this.state.receipts, payload, handle);
    if (!receipt) return;
    const receipts = [...this.state.receipts, receipt].slice(-MOST_RECEIPTS);
    this.update({ receipts, ...(receipt.refusal === null && wakes && { heard: null, resting: false }) });
  }

  private control(control: Control): string | null {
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
    const forwarded =
      action === 'resume' ? { ...control, budgetUsd: watch ? undefined : budgetLeft(this.state) } : control;
    const open = watch?.open.map(({ wave }) => wave) ?? (running ? [this.latest] : []);
    for (const wave of open) this.tell(wave, forwarded);
    if (action === 'resume') this.shareOut(running ? this.latest : null);
    return null;
  }

  private answer(decision: Decision): string | null {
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
    const counted = countCost(this, settlement);
    if (counted) {
      this.update(counted);
      this.shareOut(settlement.wave);
    }
    if (settlement.wave === this.latest) this.settlement = settlement;
    this.onSettlement(settlement);
  }

  private shareOut(except: string | null): void {
    for (const { wave, budgetUsd } of allowances(this))
      if (wave !== except) void this.send(wave, 'allow', { budgetUsd });
  }

  /** Signals a wave, in order and once it has started. A signal is lost only if the wave has already ended. */
  protected send(name: string, signal: 'control' | 'add' | 'allow', payload: object): Promise<unknown> {
    const handle = getExternalWorkflowHandle(waveId(this.identity.project, name));
    this.forwarding = this.forwarding.then(async () => {
      await condition(() => !this.starting);
      await Promise.allSettled([handle.signal(signal, payload)]);
    });
    return this.forwarding;
  }

  protected tell(name: string, control: Control): void {
    const { [name]: counted, ...others } = this.state.costs ?? {};
    if (control.action === 'close' && counted !== undefined) this.update({ costs: others });
    void this.send(name, 'control', control);
  }

  /** Rests until the condition holds. A request marks the series as moving, so the rest is then journalled again. */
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

  protected raise(asked: Omit<SeriesStop, 'id'>): void {
    const { name } = this.identity;
    const stopCount = this.state.stopCount + 1;
    const stop = { id: `${name}.stop.${stopCount}`, ...asked };
    this.reply = null;
    this.update({ stop, stopCount });
    const text = `${name} needs you (${stop.reason}). ${clip(stop.question, 300)} Next: ${stopCommand(name, stop)}`;
    void this.notify({ event: 'stop', wave: name, row: null, text });
  }

  protected async notify(notice: Notice): Promise<void> {
    const { notify } = this.config;
    if (notify) await Promise.allSettled([activitiesOn(this.identity.home, 'Notify').notify(notify, notice)]);
  }

  protected dropStop(): void {
    this.reply = null;
    if (this.state.stop) this.update({ stop: null });
  }

  /** Calls an activity on the home host. If the activity fails, a person is asked to mend the cause. */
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

  /** Starts the next wave. The wave is counted before the first wait here, and so in the caller's own workflow task. */
  async startWave({ source, title, plan, settings }: SeriesWave): Promise<void> {
    const { identity } = this;
    this.settlement = null;
    this.dropStop();
    this.update({ waves: this.state.waves + 1, running: true, heard: null });
    const name = this.latest;
    const flags = { ...settings.flags, budgetUsd: budgetLeft(this.state) };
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
      if (!isAlreadyStarted(error)) throw error;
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

  /** Runs the series' work, and records how the series ended. Null from the work means that it goes on in a new run. */
  async perform(work: () => Promise<SeriesEnding | null>): Promise<void> {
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
