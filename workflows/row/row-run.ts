import { CancellationScope, setCurrentDetails } from '@temporalio/workflow';
import type { Briefing, Delivered, Job, RowRef } from '../../activities/types.js';
import { givenTitle } from '../../domain/agents/commit-subject.js';
import type { Report } from '../../domain/agents/results.js';
import type { Stamped } from '../../domain/base/journal.js';
import { contextOf, guidanceOf } from '../../domain/briefs/parts.js';
import { rewritesOf } from '../../domain/row/completion.js';
import { admittedKeys } from '../../domain/row/consent.js';
import { decided, judgeDecision } from '../../domain/row/decisions.js';
import type { RowEntry } from '../../domain/row/entries.js';
import { openRun } from '../../domain/row/ledger.js';
import { prOf } from '../../domain/row/nothing-to-do.js';
import type { RowOrders } from '../../domain/row/orders.js';
import type { RowRecord } from '../../domain/row/record.js';
import { Decision } from '../../domain/row/signals.js';
import type { Committed } from '../../domain/row/steps.js';
import { recordOf, transition } from '../../domain/row/transition.js';
import type { PullRequest } from '../../domain/task/evidence.js';
import { isHosted, type RowSpec, type RowText } from '../../domain/task/plan-row.js';
import type { Recipe, Task } from '../../domain/task/recipe.js';
import type { Settings } from '../../domain/task/settings.js';
import { openQuestion, rowDetails } from '../../domain/views/documents/web-ui.js';
import type { RowInput, WaveIdentity } from '../../domain/wave/input.js';
import { type RowUpdate, updateOf } from '../../domain/wave/row-update.js';
import { budgetOf } from '../../domain/wave/view.js';
import { causeOf } from '../common/activities.js';
import { historySize } from '../common/carry.js';
import { tellParent } from '../common/family.js';
import { journal, showNeedsPerson } from '../common/journal.js';
import { handleOnce, parsing } from '../common/requests.js';
import { type ActivityCall, callInPlace, callOn, patiently } from './calls.js';
import { Slot } from './slot.js';
import { SourceMarker } from './source-marker.js';

/** One row's workflow: its record, what its wave has told it, and its ways to call activities. */
export class RowRun {
  readonly wave: WaveIdentity;
  readonly ref: RowRef;
  readonly slot: Slot;
  readonly marker: SourceMarker;
  readonly began = historySize();
  record: RowRecord;
  /** The scope of the step under way, which is cancelled when the row is parked or abandoned. */
  stepScope: CancellationScope | null = null;
  /** Side jobs under way, which must end before the row rests. */
  errands = 0;
  /** Whether the row's repository had lessons when the task was last read. */
  hasLessons = false;
  private mustLeaveQueue = false;
  private given: Task;
  private ofWave: RowOrders['settings'];
  private text: RowText | null = null;

  constructor({ wave, run, spec, recipe }: RowInput, entries: readonly Stamped<RowEntry>[]) {
    this.wave = wave;
    this.ref = { wave: wave.name, run, row: spec.id };
    this.given = { spec, recipe };
    this.record = recordOf(spec.id, entries);
    const { revision } = this.record;
    // A wave of issues waits for a first update, which says that the issue is claimed.
    this.slot = new Slot(wave.source.kind === 'issues' && revision === 0 ? null : revision);
    this.marker = new SourceMarker(this);
  }

  get spec(): RowSpec {
    const { spec } = this.given;
    return { ...spec, checks: this.record.overrides.checks ?? spec.checks };
  }

  get recipe(): Recipe {
    return this.given.recipe;
  }

  get task(): Task {
    return { spec: this.spec, recipe: this.recipe };
  }

  get hasSettings(): boolean {
    return this.ofWave !== undefined;
  }

  /** The settings of the wave's own repository, where the source is. */
  get homeSettings(): Settings & { at: number } {
    if (!this.ofWave) throw new Error('A row works only after its wave has sent the settings.');
    return this.ofWave;
  }

  /** The settings of the repository that the row edits, with the configuration that the operator gave last. */
  get settings(): Settings {
    const { homeSettings: home, record } = this;
    const retried = record.overrides.config;
    const settings = { ...home, ...home.repos?.[this.given.spec.repo ?? ''] };
    return retried && retried.at >= home.at ? { ...settings, config: retried.value } : settings;
  }

  get hearsReplies(): boolean {
    return isHosted(this.wave.source) && Boolean(this.ofWave?.config.host.replies);
  }

  get hasBudget(): boolean {
    return budgetOf(this.ofWave ?? null) !== null;
  }

  /** The host that has the row's worktree. */
  get host(): string {
    return this.record.host ?? this.wave.home;
  }

  get job(): Job {
    return { ref: this.ref, spec: this.spec, config: this.settings.config };
  }

  get pr(): PullRequest | null {
    return prOf(this.record);
  }

  get report(): Report | null {
    return this.record.reports.at(-1)?.report ?? null;
  }

  /** Names the runs of one try at a step. Temporal's retries share it; an operator's `retry` gets a new one. */
  get tryKey(): string {
    return String(this.record.revision);
  }

  /** Journals an entry, which is the only way in which a row changes. */
  write(entry: RowEntry): void {
    const wasQueued = this.record.landing.held?.queued;
    this.record = transition(this.record, journal(entry));
    const { phase, landing } = this.record;
    if (phase.is === 'ending') this.stepScope?.cancel();
    if (wasQueued && !landing.held?.queued && phase.is !== 'landed') this.mustLeaveQueue = true;
    this.leaveForgeQueue();
  }

  /**
   * Takes the PR out of the forge's merge queue, which would merge it although its yes has ended. A row that was
   * carried over must first have its settings.
   */
  private leaveForgeQueue(): void {
    const { pr } = this;
    if (!this.mustLeaveQueue || !this.hasSettings || !pr) return;
    this.mustLeaveQueue = false;
    this.errand('Take its PR out of the merge queue', (a) => a.disarm({ job: this.job, pr }));
  }

  /** A decision is judged as it arrives, and is never kept for a later stop. */
  decide(payload: unknown): void {
    const take = parsing(Decision, (decision) => {
      const refusal = judgeDecision(this.record, this.task, decision);
      if (refusal === null) this.write(decided(this.record, { ...decision, via: decision.via ?? 'signal' }));
      return refusal;
    });
    const receipt = handleOnce(this.record.receipts, payload, take);
    if (!receipt) return;
    if (receipt.refusal !== null)
      this.write({ type: 'refused', requestId: receipt.requestId, refusal: receipt.refusal });
    const [key, { unheard, taking }] = [openRun(this.record)?.key, this.record];
    if (key && (unheard || taking) && this.hasSettings)
      this.errand('Interrupt its agent', (a) => a.interruptAgent({ job: this.job, key }), this.host);
    this.showProgress();
  }

  showProgress(): void {
    setCurrentDetails(rowDetails(this.spec, this.record));
  }

  adopt({ task, settings }: RowOrders): void {
    this.ofWave = settings ?? this.ofWave;
    this.given = task ?? this.given;
    this.leaveForgeQueue();
    if (task) this.show();
  }

  /** Updates what the Web UI shows. */
  show(): void {
    this.showProgress();
    showNeedsPerson(this.wave, openQuestion(this.spec, updateOf(this.record)) !== null);
  }

  tellWave(update: RowUpdate): Promise<void> {
    return tellParent('news', update);
  }

  /** The task as the source has it now. The text is read once for each turn, and afresh for each Worker. */
  async readText(when?: 'afresh'): Promise<RowText> {
    const { home, source } = this.wave;
    const request = { ref: this.ref, source, rewrites: rewritesOf(this.record), repo: this.spec.repo };
    if (this.text && !when) return this.text;
    const { hasLessons, ...text } = await (isHosted(source)
      ? this.onHome('Read the task', (a) => a.readText(request))
      : callInPlace(this, home, 'Read the task', 'readText', request));
    [this.text, this.hasLessons] = [text, hasLessons];
    return text;
  }

  forgetText(): void {
    this.text = null;
  }

  /** What every agent of the row is told. */
  briefing(text: RowText): Briefing {
    return { job: this.job, text, guidance: guidanceOf(this.record), context: contextOf(this.settings, this.spec) };
  }

  delivered({ branch, anchor, head }: Pick<Committed, 'branch' | 'anchor' | 'head'>): Delivered {
    const title = givenTitle(this.record.reports);
    const admitted = admittedKeys(this.record);
    return { job: this.job, branch, anchor, head, title, admitted, base: this.settings.defaultBranch, pr: this.pr };
  }

  /** Calls an activity where the row's worktree is. */
  onHost<T>(summary: string, call: ActivityCall<T>): Promise<T> {
    return patiently(this, () => callOn(this, this.host, summary, call));
  }

  /** Calls an activity on the wave's own host, which has the source and the files in .wave/. */
  onHome<T>(summary: string, call: ActivityCall<T>): Promise<T> {
    return callOn(this, this.wave.home, summary, call);
  }

  /** Runs a side job beside the work. A failure of the job is reported, and never stops the row. */
  errand(summary: string, call: ActivityCall<unknown>, host = this.wave.home): void {
    this.errands += 1;
    void CancellationScope.nonCancellable(() => callOn(this, host, summary, call))
      .catch((error) => this.write({ type: 'noticed', text: `${summary} failed: ${causeOf(error)}` }))
      .finally(() => {
        this.errands -= 1;
      });
  }
}
