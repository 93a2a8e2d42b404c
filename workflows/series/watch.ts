import { CancellationScope, condition, isCancellation, workflowInfo } from '@temporalio/workflow';
import { nextWave, type WatchInput } from '../../domain/series/state.js';
import { limitNotice } from '../../domain/series/watch/limits.js';
import type { WatchLook, WatchState } from '../../domain/series/watch/state.js';
import type { Carried } from '../../domain/wave/carry.js';
import { activitiesOn, causeOf, idling } from '../common/activities.js';
import { runSeries } from './series.js';
import { Cancelled, SeriesRun } from './series-run.js';

/** Every command reads a run's whole history, and the next run needs only its last state. */
const EVENTS_A_RUN = 400;

class WatchRun extends SeriesRun<WatchInput> {
  private settledDuringLook = false;

  protected override onSettlement(): void {
    this.settledDuringLook = true;
    if (this.state.resting) this.update({ resting: false });
  }

  /** Waits until the waves or the tracker have changed. Null if the watch itself did first. */
  private async look(): Promise<WatchLook | null> {
    const { input } = this;
    const { receipts, resting, spentUsd, watch } = this.state;
    const isOutdated = (): boolean => this.state.receipts !== receipts || this.state.resting !== resting;
    const heartbeatSeconds = 3 * Math.min(60, this.config.host.pollSeconds);
    const scope = new CancellationScope();
    this.settledDuringLook = false;
    try {
      const look = await scope.run(() => {
        condition(isOutdated).then(
          () => scope.cancel(),
          () => {},
        );
        // An activity that was only abandoned would be tried again after a crash, with its old input.
        const options = { ...idling(heartbeatSeconds), cancellationType: 'TRY_CANCEL' as const };
        return activitiesOn(this.identity.home, 'Look for labelled issues', options).lookForIssues(input);
      });
      return isOutdated() ? null : look;
    } catch (error) {
      if (isCancellation(error)) return null;
      const trouble = { text: causeOf(error), isOutage: false };
      await condition(isOutdated, heartbeatSeconds * 1000);
      return isOutdated() ? null : { watch: { ...(watch as WatchState), trouble }, spentUsd, resting: true };
    } finally {
      scope.cancel();
    }
  }

  /** The watch goes on trying, so this stop only tells a person, and is dropped once the trouble is over. */
  private showTrouble({ trouble }: WatchState): void {
    if (!trouble) this.dropStop();
    else if (!trouble.isOutage && !this.state.stop)
      this.raise({ reason: 'step-failed', question: `It cannot take issues: ${trouble.text}`, action: 'resume' });
  }

  async turn(): Promise<void> {
    const look = this.state.cancelled ? null : await this.look();
    if (this.state.cancelled) throw new Cancelled();
    if (!look) return;
    const { watch, spentUsd, start } = look;
    const notice = limitNotice(this.identity.name, watch, Date.now());
    const told = notice && watch.limit ? { ...watch.told, [watch.limit]: Date.now() } : watch.told;
    const started = start ? [{ wave: nextWave(this), countedUsd: 0 }] : [];
    const resting = look.resting && !this.settledDuringLook;
    this.update({ watch: { ...watch, told, open: [...watch.open, ...started] }, spentUsd, resting });
    this.showTrouble(watch);
    await Promise.all([start && this.startWave(start), notice && this.notify(notice)]);
  }
}

/** Takes each labelled issue as it becomes ready, until it is cancelled. */
export function watch(start: WatchInput | Carried): Promise<void> {
  return runSeries(start, WatchRun, async (run) => {
    do await run.turn();
    while (workflowInfo().historyLength < EVENTS_A_RUN);
    return null;
  });
}
