import { CancellationScope, condition, continueAsNew, isCancellation, workflowInfo } from '@temporalio/workflow';
import type { WatchInput } from '../../domain/series/state.js';
import { type SeriesEntry, waveOfSeries } from '../../domain/series/state.js';
import { limitNotice } from '../../domain/series/watch/limits.js';
import type { WatchLook, WatchState } from '../../domain/series/watch/state.js';
import { type Carried, isCarriedRun } from '../../domain/wave/carry.js';
import { activitiesOn, causeOf, idling } from '../common/activities.js';
import { readPast } from '../common/carry.js';
import { journal } from '../common/journal.js';
import { Mailbox } from '../common/mailbox.js';
import { Cancelled, Series } from './series.js';

/** Every command reads a run's whole history, and the next run needs only its last state. */
const EVENTS_A_RUN = 400;

class WatchRun {
  readonly series: Series;
  /** A wave has settled since the present look began. */
  private stirred = false;

  constructor(
    private readonly first: WatchInput,
    entries: readonly SeriesEntry[],
  ) {
    this.series = new Series(first, entries);
    this.series.onSettlement = () => {
      this.stirred = true;
      if (this.series.state.resting) this.series.update({ resting: false });
    };
  }

  /** The watch as it is now, and so the input of its next run. */
  get current(): WatchInput {
    const { first, series } = this;
    return { ...first, settings: { ...first.settings, config: series.config }, state: series.state };
  }

  /** Waits until the waves or the tracker have changed. Null if the watch itself did first. */
  private async look(): Promise<WatchLook | null> {
    const { series, current } = this;
    const { receipts, resting, spentUsd, watch } = series.state;
    const isOutdated = (): boolean => series.state.receipts !== receipts || series.state.resting !== resting;
    const beat = 3 * Math.min(60, series.config.host.pollSeconds);
    const scope = new CancellationScope();
    this.stirred = false;
    try {
      const look = await scope.run(() => {
        condition(isOutdated).then(
          () => scope.cancel(),
          () => {},
        );
        // One that was only abandoned would be tried again after a crash, with what it was told then.
        const options = { ...idling(beat), cancellationType: 'TRY_CANCEL' as const };
        return activitiesOn(series.identity.home, 'Look for labelled issues', options).lookForIssues(current);
      });
      return isOutdated() ? null : look;
    } catch (error) {
      if (isCancellation(error)) return null;
      const trouble = { text: causeOf(error), isOutage: false };
      await condition(isOutdated, beat * 1000);
      return isOutdated() ? null : { watch: { ...(watch as WatchState), trouble }, spentUsd, resting: true };
    } finally {
      scope.cancel();
    }
  }

  /** It goes on trying, so the stop only tells a person, and goes by itself. */
  private showTrouble({ trouble }: WatchState): void {
    const { series } = this;
    if (!trouble) series.dropStop();
    else if (!trouble.isOutage && !series.state.stop)
      series.raise({ reason: 'step-failed', question: `It cannot take issues: ${trouble.text}`, action: 'resume' });
  }

  async turn(): Promise<void> {
    const { series } = this;
    const look = series.state.cancelled ? null : await this.look();
    if (series.state.cancelled) throw new Cancelled();
    if (!look) return;
    const { name } = series.identity;
    const { watch, spentUsd, start } = look;
    const notice = limitNotice(name, watch, Date.now());
    const told = notice && watch.limit ? { ...watch.told, [watch.limit]: Date.now() } : watch.told;
    const started = start ? [{ wave: waveOfSeries(name, series.state.waves + 1), countedUsd: 0 }] : [];
    const resting = look.resting && !this.stirred;
    series.update({ watch: { ...watch, told, open: [...watch.open, ...started] }, spentUsd, resting });
    this.showTrouble(watch);
    await Promise.all([start && series.startWave(start), notice && series.notify(notice)]);
  }
}

/** Takes each labelled issue as it becomes ready, until it is cancelled. */
export async function watch(start: WatchInput | Carried): Promise<void> {
  const mailbox = new Mailbox('control', 'decide', 'settlement');
  const { input, entries, unhandled } = await readPast<WatchInput, SeriesEntry>(start);
  const run = new WatchRun(input, entries);
  if (isCarriedRun(start)) journal<SeriesEntry>({ type: 'carried' });
  mailbox.open(run.series.handlers, unhandled);
  await run.series.run(async () => {
    do await run.turn();
    while (workflowInfo().historyLength < EVENTS_A_RUN);
    return null;
  });
  if (!run.series.state.ended) await continueAsNew<typeof watch>(run.current);
}
