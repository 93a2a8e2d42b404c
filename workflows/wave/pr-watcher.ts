import { CancellationScope, condition, isCancellation } from '@temporalio/workflow';
import type { Activities } from '../../activities/types.js';
import type { Config } from '../../domain/config/config.js';
import type { Settings } from '../../domain/task/settings.js';
import { activitiesOn, causeOf, idling } from '../common/activities.js';
import type { WaveRun } from './wave-run.js';

/** After a failure that only a person can cure, such as a dead token. Outages are waited out inside the activity. */
const RETRY_AFTER = '30 minutes';

interface Poller {
  summary: string;
  /** Begins the notice of a failure. */
  failing: string;
  isNeeded(): boolean;
  poll(activities: Activities, settings: Settings): Promise<void>;
}

/** The configuration of each repository that is on a forge. The wave's own has the empty name. */
function forgeConfigs(settings: Settings): Record<string, Config> {
  const repositories = Object.entries({ '': settings, ...settings.repos });
  return Object.fromEntries(repositories.flatMap(([name, { forge, config }]) => (forge ? [[name, config]] : [])));
}

/** How many trackers and other repositories it has. An added row may bring one. */
const placesOf = (run: WaveRun): number => Number(run.hasTracker) + Object.keys(run.settings?.repos ?? {}).length;

async function keepPolling(run: WaveRun, { summary, failing, isNeeded, poll }: Poller): Promise<never> {
  let failure: string | null = null;
  for (;;) {
    await condition(isNeeded);
    const settings = run.settings as Settings;
    const [places, { resumed, added }] = [placesOf(run), run.view];
    const outdated = (): boolean => run.view.resumed !== resumed || (added.length > 0 && placesOf(run) !== places);
    const configs = [settings.config, ...Object.values(forgeConfigs(settings))];
    const pollSeconds = Math.min(60, ...configs.map(({ host }) => host.pollSeconds));
    const activities = activitiesOn(run.wave.home, summary, idling(3 * pollSeconds));
    const scope = new CancellationScope();
    try {
      await scope.run(() => {
        condition(outdated).then(
          () => scope.cancel(),
          () => {},
        );
        return poll(activities, settings);
      });
      failure = null;
    } catch (error) {
      if (isCancellation(error)) continue;
      if (failure !== causeOf(error)) run.write({ type: 'noticed', text: `${failing}: ${causeOf(error)}` });
      failure = causeOf(error);
      await condition(outdated, RETRY_AFTER);
    } finally {
      scope.cancel();
    }
  }
}

/**
 * One activity polls all the wave's PRs. It learns which those are from the wave's history, and returns only when
 * one has changed, so neither a new PR nor an idle night adds anything to that history.
 */
export function watchPullRequests(run: WaveRun): Promise<never> {
  return keepPolling(run, {
    summary: 'Watch the pull requests',
    failing: 'The PRs cannot be watched',
    isNeeded: () => [...run.updates.values()].some(({ delivery }) => delivery?.pr?.number),
    async poll(activities, settings) {
      for (const { row, revision, event } of await activities.watchPullRequests(
        run.wave.name,
        forgeConfigs(settings),
      )) {
        const known = run.updates.get(row);
        if (known?.revision === revision && known.phase !== 'working')
          run.grant([{ row, turn: { for: 'forge', event } }]);
      }
    },
  });
}

/** The activity itself turns each `/wave` comment into a signal, so it returns only by failing. */
export function watchReplies(run: WaveRun): Promise<never> {
  return keepPolling(run, {
    summary: 'Watch for replies',
    failing: 'Replies cannot be read',
    isNeeded: () => Boolean(run.settings?.config.host.replies) && run.isDiscussed,
    poll: (activities, { config }) => activities.watchReplies(run.wave.name, config),
  });
}
