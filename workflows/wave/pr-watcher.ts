import { CancellationScope, condition, isCancellation } from '@temporalio/workflow';
import type { Activities } from '../../activities/types.js';
import type { Config } from '../../domain/config/config.js';
import type { Settings } from '../../domain/task/settings.js';
import { activitiesOn, causeOf, idling } from '../common/activities.js';
import type { WaveRun } from './wave-run.js';

/** After a failure of the whole activity. A reading that fails alone is put off inside the activity. */
const RETRY_AFTER = '30 minutes';

/** The configuration of each repository that is on a forge. The wave's own has the empty name. */
function forgeConfigs(settings: Settings): Record<string, Config> {
  const repositories = Object.entries({ '': settings, ...settings.repos });
  return Object.fromEntries(repositories.flatMap(([name, { forge, config }]) => (forge ? [[name, config]] : [])));
}

/** How many trackers and other repositories the wave has. An added row may bring one. */
const placesOf = (run: WaveRun): number => Number(run.hasTracker) + Object.keys(run.settings?.repos ?? {}).length;

const hasPullRequests = (run: WaveRun): boolean =>
  [...run.updates.values()].some(({ delivery, nothingToDo }) => (delivery?.pr ?? nothingToDo?.pr)?.number);
const takesReplies = (run: WaveRun): boolean => Boolean(run.settings?.config.host.replies) && run.isDiscussed;

/** One call of the activity, which is cancelled once its arguments are out of date. */
async function poll(
  run: WaveRun,
  generation: number,
  isOutdated: () => boolean,
): ReturnType<Activities['watchPullRequestsAndReplies']> {
  const settings = run.settings as Settings;
  const repos = forgeConfigs(settings);
  const request = { repos, replies: takesReplies(run) ? settings.config : null, generation };
  const pollSeconds = Math.min(60, ...[settings.config, ...Object.values(repos)].map(({ host }) => host.pollSeconds));
  const activities = activitiesOn(run.wave.home, 'Watch the pull requests and replies', idling(3 * pollSeconds));
  const scope = new CancellationScope();
  try {
    return await scope.run(() => {
      condition(isOutdated).then(
        () => scope.cancel(),
        () => {},
      );
      return activities.watchPullRequestsAndReplies(run.wave.name, request);
    });
  } finally {
    scope.cancel();
  }
}

/**
 * One activity polls all the wave's PRs and replies. The activity learns of the PRs from the wave's history, turns each
 * `/wave` comment into a signal itself, and returns only when a PR has changed or a reading has failed. So neither a
 * new PR nor an idle night adds anything to that history.
 */
export async function watchPullRequestsAndReplies(run: WaveRun): Promise<never> {
  /** The last failure in reading each repository's PRs or, under null, the replies. */
  const lastCauses = new Map<string | null, string>();
  function notice(repo: string | null, cause: string): void {
    const what = repo === null ? 'Replies cannot be read' : 'The PRs cannot be watched';
    if (lastCauses.get(repo) !== cause) run.write({ type: 'noticed', text: `${what}: ${cause}` });
    lastCauses.set(repo, cause);
  }

  for (let generation = 0; ; ) {
    await condition(() => hasPullRequests(run) || takesReplies(run));
    const [places, { resumed }] = [placesOf(run), run.view];
    const isOutdated = (): boolean => run.view.resumed !== resumed || placesOf(run) !== places;
    try {
      const { events, failures } = await poll(run, generation, isOutdated);
      for (const { row, revision, event } of events) {
        lastCauses.delete(run.rows.find(({ id }) => id === row)?.repo ?? '');
        const known = run.updates.get(row);
        if (known?.revision === revision && known.phase !== 'working')
          run.grant([{ row, turn: { for: 'forge', event } }]);
      }
      for (const { repo, cause } of failures) notice(repo, cause);
    } catch (error) {
      if (!isCancellation(error)) {
        notice(hasPullRequests(run) ? '' : null, causeOf(error));
        await condition(isOutdated, RETRY_AFTER);
      }
    }
    if (isOutdated()) generation++;
  }
}
