// A watch spends its life in one activity, `lookForIssues`, which polls in rounds until something has changed. A round
// counts what the watch's waves have spent, gives each its share of the day's budget, parks the rows whose issues were
// withdrawn (withdrawing.ts), and takes the labelled issues that are ready (intake.ts). Each round sets the waves right
// by what it finds, and relies on nothing that an earlier one did, so a round may be cut off at any point.

import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { additionOf } from '../../adapters/sources/plan-addition.js';
import { whyWithheld } from '../../adapters/sources/read-tracker.js';
import { oneAtATime } from '../../adapters/system/one-at-a-time.js';
import { redact } from '../../adapters/system/secrets/secrets.js';
import { messageOf, OutageError, WaveError } from '../../domain/base/errors.js';
import { waveId } from '../../domain/base/ids.js';
import { clip } from '../../domain/base/text.js';
import type { WatchInput } from '../../domain/series/state.js';
import {
  allowanceFor,
  countSpending,
  freePlaces,
  joinable,
  ROWS_A_WAVE,
  spentToday,
} from '../../domain/series/watch/limits.js';
import type { Limit, WatchLook, WatchState } from '../../domain/series/watch/state.js';
import type { Claim } from '../../domain/task/plan-row.js';
import { judgeAddition } from '../../domain/wave/additions.js';
import { boardOf, isLive, isOver, isSettled, type Spine } from '../../domain/wave/spine.js';
import { isHalted } from '../../domain/wave/view.js';
import { unlessNotFound } from '../../history/events/events.js';
import { claimsOf, readSpines } from '../../history/waves/registry.js';
import { SpineReader } from '../../history/waves/spine-reader.js';
import type { HostContext } from '../common/context.js';
import { activityWatch } from '../common/guard.js';
import { nextWaveOf, projectOf } from '../common/next-wave.js';
import { type Admission, Intake } from './intake.js';
import { listIssues } from './listing.js';
import { parkWithdrawn, withoutWithdrawn, withTaken } from './withdrawing.js';

const MOST_NAMED = 20;
/** Failed rounds in a row. A dropped connection is no cause to wake a person. */
const FAILURES_BEFORE_TELLING = 3;
/** The pause after a round that did something, so that its effect is there to see. */
const BRIEF_PAUSE_MS = 300;

/** Polls for one watch. What the class keeps between two looks only saves requests, and may be lost. */
class Watcher {
  replaced = new AbortController();
  private readonly spines: SpineReader;
  private readonly intake = new Intake();
  private lookedAt = 0;
  private retryAt = 0;
  private failures = 0;

  constructor(private readonly context: HostContext) {
    this.spines = new SpineReader({ root: context.root, name: context.project });
  }

  /** Returns the first look that differs from the watch's state. */
  async awaitChange(input: WatchInput, signal: AbortSignal): Promise<WatchLook> {
    const { watch, spentUsd, resting } = input.state;
    for (let isIdle = resting; ; ) {
      const pause = isIdle ? input.settings.config.host.pollSeconds * 1000 : BRIEF_PAUSE_MS;
      await sleep(Math.max(0, this.lookedAt + pause - Date.now()), undefined, { signal });
      const look = await this.round(input);
      this.lookedAt = Date.now();
      if (look && !isDeepStrictEqual(look, { watch, spentUsd, resting })) return look;
      isIdle = look?.resting === true;
    }
  }

  /** One round. Null while a wave has yet to read what it was sent. */
  private async round(input: WatchInput): Promise<WatchLook | null> {
    const { client } = this.context;
    const { budgetUsd, watch: before } = input.state as { budgetUsd: number; watch: WatchState };
    const names = before.open.map(({ wave }) => wave);
    const spines = (await this.spines.read(client, names)).filter(({ wave }) => wave.parent === input.identity.name);
    if (this.spines.unhandled.some(({ name }) => ['add', 'allow', 'control'].includes(name))) return null;

    const watch = withTaken(countSpending(before, spines, Date.now()), spines);
    const look: WatchLook = { watch, spentUsd: spentToday(watch), resting: true };
    for (const spine of spines.filter((wave) => !isOver(wave))) {
      const allowance = allowanceFor(spine, budgetUsd, look.spentUsd);
      if (allowance === null) continue;
      await this.signal(spine, 'allow', { budgetUsd: allowance });
      look.resting = false;
    }
    // The budget is kept also while the tracker is out of reach.
    if (Date.now() < this.retryAt) return look;
    try {
      const followed = await this.followTracker(input, spines, look);
      this.failures = 0;
      return followed;
    } catch (error) {
      const isOutage = error instanceof OutageError;
      this.retryAt = (isOutage && error.retryAt) || 0;
      if (!isOutage && ++this.failures < FAILURES_BEFORE_TELLING) return look;
      return { ...look, watch: { ...watch, trouble: { text: clip(redact(messageOf(error)), 1000), isOutage } } };
    }
  }

  /** A wave may close itself at any moment. The next round sees that. */
  private async signal({ wave }: Spine, name: 'add' | 'allow', payload: object): Promise<void> {
    const handle = this.context.client.workflow.getHandle(waveId(wave.project, wave.name));
    await unlessNotFound(handle.signal(name, payload));
  }

  private async followTracker(input: WatchInput, spines: readonly Spine[], look: WatchLook): Promise<WatchLook> {
    const { context, intake } = this;
    const { order, state } = input;
    const open = spines.filter((spine) => !isOver(spine));
    const live = new Set(open.flatMap(({ rows }) => rows.filter(isLive).map(({ spec }) => spec.id)));
    const listing = await listIssues(context.root, input);
    const parked = await parkWithdrawn(context, input, open, listing);
    const watch = await withoutWithdrawn(withTaken(look.watch, spines, listing), input, live, listing);

    const candidates = [...listing.issues.values()].filter(
      (issue) => !live.has(issue.id) && !whyWithheld(listing.tracker, issue, false),
    );
    const target = joinable(open);
    const free = Math.min(freePlaces(open, order.maxOpen), ROWS_A_WAVE - (target?.rows.length ?? 0));
    const project = projectOf(context, input);
    const round = { project, order, listing, taken: watch.taken, target, claims: () => this.othersClaims(input) };
    const admission = await intake.admit(round, candidates, isHalted(state, look.spentUsd) ? 0 : free);
    const start = admission && (await this.take(input, admission));

    const rest = candidates.filter(({ id }) => !admission?.plan.rows.some((row) => row.id === id));
    const left = rest.flatMap(({ id }) => {
      const why = intake.whyLeft(id);
      return why ? { id, why } : [];
    });
    const waiting = rest.filter(({ id }) => !intake.whyLeft(id)).map(({ id }) => id);
    const awaitsReview = waiting.length > 0 && live.size >= order.maxOpen && open.every(isSettled);
    const isSpent = isHalted({ budgetUsd: state.budgetUsd, paused: false }, look.spentUsd);
    const limit: Limit | null = isSpent ? 'budget' : awaitsReview && !state.paused ? 'review' : null;
    return {
      watch: {
        ...watch,
        waiting: waiting.length,
        upcoming: waiting.slice(0, MOST_NAMED),
        left: left.slice(0, MOST_NAMED),
        limit,
        trouble: null,
      },
      spentUsd: look.spentUsd,
      resting: look.resting && !parked && !admission,
      ...(start && { start }),
    };
  }

  /** Another wave's labels reach the tracker a moment after it has taken an issue. */
  private async othersClaims(input: WatchInput): Promise<Claim[]> {
    const own = input.state.watch?.open.map(({ wave }) => wave);
    return claimsOf(await readSpines(this.context.client, projectOf(this.context, input), 'open', own));
  }

  private async take(input: WatchInput, { plan, target }: Admission): Promise<WatchLook['start']> {
    const project = projectOf(this.context, input);
    if (!target) return nextWaveOf(project, plan, input);
    const addition = await additionOf(project, target.wave.name, plan);
    const judged = judgeAddition(target.wave, target.view, boardOf(target), addition);
    if ('refusal' in judged) throw new WaveError(judged.refusal);
    await this.signal(target, 'add', addition);
    return undefined;
  }
}

const watchers = new Map<string, Watcher>();

/** The next look comes well within this time, unless the watch has ended. */
const KEEP_WATCHER_MS = 60_000;

/** Polls until the waves or the tracker have changed, so an idle night adds nothing to the watch's history. */
export function lookForIssues(context: HostContext, input: WatchInput): Promise<WatchLook | null> {
  const { name } = input.identity;
  const watcher = watchers.get(name) ?? new Watcher(context);
  watchers.set(name, watcher);
  // An earlier look hears of its own cancellation only with its next heartbeat.
  watcher.replaced.abort();
  const replaced = new AbortController();
  watcher.replaced = replaced;
  const ended = AbortSignal.any([activityWatch().signal, replaced.signal]);
  return oneAtATime(`watch:${name}`, () => watcher.awaitChange(input, ended))
    .catch((error) => (replaced.signal.aborted ? null : Promise.reject(error)))
    .finally(() => setTimeout(() => watcher.replaced === replaced && watchers.delete(name), KEEP_WATCHER_MS).unref());
}
