import { CancellationScope, condition, isCancellation } from '@temporalio/workflow';
import type { WatchedPullRequest } from '../activities/types.js';
import { hostQueue } from '../domain/ids.js';
import type { Repository } from '../domain/signals.js';
import { activitiesOn, causeOf } from './activities.js';
import type { WaveRun } from './wave-run.js';

/** After a failure that only a person can cure, such as a dead token. Outages are waited out inside the activity. */
const RETRY_AFTER = '30 minutes';

const repositoryOf = ({ settings }: WaveRun, repo: string): Repository | undefined =>
  repo ? settings?.repos?.[repo] : (settings ?? undefined);

function watchedOf(run: WaveRun): WatchedPullRequest[] {
  return run.rows.flatMap(({ id, repo = '' }) => {
    const news = run.news.get(id);
    if (!news?.delivery?.pr.url || news.delivery.landed || !repositoryOf(run, repo)?.forge) return [];
    const { row, revision, phase, head, delivery } = news;
    if (phase !== 'delivered' && phase !== 'stopped') return [];
    return [{ row, repo, revision, head, pr: delivery.pr, observed: delivery.observed, stopped: phase === 'stopped' }];
  });
}

const fingerprint = (run: WaveRun): string =>
  watchedOf(run)
    .map(({ row, revision }) => `${row}@${revision}`)
    .join();

/** One activity polls all the wave's PRs and returns only with news, so an idle night adds nothing to history. */
export async function watchPullRequests(run: WaveRun): Promise<never> {
  let failure: string | null = null;
  for (;;) {
    await condition(() => watchedOf(run).length > 0);
    const { settings, wave } = run;
    const [watched, asked] = [watchedOf(run), fingerprint(run)];
    const outdated = (): boolean => fingerprint(run) !== asked || run.settings !== settings;
    const scope = new CancellationScope();
    const activities = activitiesOn(hostQueue(wave.project, wave.home), 'Watch the pull requests', {
      cancellationType: 'TRY_CANCEL',
    });
    try {
      const events = await scope.run(() => {
        condition(outdated).then(
          () => scope.cancel(),
          () => {},
        );
        const configs = watched.map(({ repo }) => [repo, repositoryOf(run, repo)?.config]);
        return activities.watchPullRequests(Object.fromEntries(configs), watched);
      });
      for (const { row, revision, event } of events) {
        if (run.news.get(row)?.revision === revision && run.news.get(row)?.phase !== 'working')
          run.grant([{ row, turn: { for: 'forge', event } }]);
      }
      failure = null;
    } catch (error) {
      if (isCancellation(error)) continue;
      if (failure !== causeOf(error))
        run.record({ type: 'noticed', text: `The PRs cannot be watched: ${causeOf(error)}` });
      failure = causeOf(error);
      await condition(outdated, RETRY_AFTER);
    } finally {
      scope.cancel();
    }
  }
}
