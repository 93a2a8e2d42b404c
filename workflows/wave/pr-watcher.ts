import { CancellationScope, condition, isCancellation } from '@temporalio/workflow';
import type { Config } from '../../domain/config.js';
import type { Settings } from '../../domain/signals.js';
import { activitiesOn, causeOf, idling } from '../common/activities.js';
import type { WaveRun } from './wave-run.js';

/** After a failure that only a person can cure, such as a dead token. Outages are waited out inside the activity. */
const RETRY_AFTER = '30 minutes';

/** The configuration of each repository that is on a forge. The wave's own has the empty name. */
function forgeConfigs(settings: Settings | null): Record<string, Config> {
  const repositories = Object.entries(settings ? { '': settings, ...settings.repos } : {});
  return Object.fromEntries(repositories.flatMap(([name, { forge, config }]) => (forge ? [[name, config]] : [])));
}

/**
 * One activity polls all the wave's PRs. It learns which those are from the wave's history, and returns only when
 * one has changed, so neither a new PR nor an idle night adds anything to that history.
 */
export async function watchPullRequests(run: WaveRun): Promise<never> {
  const hasPullRequest = (): boolean => [...run.updates.values()].some(({ delivery }) => delivery?.pr?.number);
  let failure: string | null = null;
  for (;;) {
    await condition(hasPullRequest);
    const configs = forgeConfigs(run.settings);
    const { resumed } = run.view;
    const outdated = (): boolean => run.view.resumed !== resumed;
    const pollSeconds = Math.min(60, ...Object.values(configs).map(({ host }) => host.pollSeconds));
    const activities = activitiesOn(run.wave.home, 'Watch the pull requests', idling(3 * pollSeconds));
    const scope = new CancellationScope();
    try {
      const events = await scope.run(() => {
        condition(outdated).then(
          () => scope.cancel(),
          () => {},
        );
        return activities.watchPullRequests(run.wave.name, configs);
      });
      for (const { row, revision, event } of events) {
        const known = run.updates.get(row);
        if (known?.revision === revision && known.phase !== 'working')
          run.grant([{ row, turn: { for: 'forge', event } }]);
      }
      failure = null;
    } catch (error) {
      if (isCancellation(error)) continue;
      if (failure !== causeOf(error))
        run.write({ type: 'noticed', text: `The PRs cannot be watched: ${causeOf(error)}` });
      failure = causeOf(error);
      await condition(outdated, RETRY_AFTER);
    } finally {
      scope.cancel();
    }
  }
}

/** The activity itself turns each `/wave` comment into a signal, so it returns only by failing. */
export async function watchReplies(run: WaveRun): Promise<never> {
  let failure: string | null = null;
  for (;;) {
    await condition(() => Boolean(run.settings?.config.host.replies));
    const [config, { resumed }] = [run.settings?.config as Config, run.view];
    const outdated = (): boolean => run.view.resumed !== resumed;
    const activities = activitiesOn(
      run.wave.home,
      'Watch for replies',
      idling(3 * Math.min(60, config.host.pollSeconds)),
    );
    const scope = new CancellationScope();
    try {
      await scope.run(() => Promise.race([activities.watchReplies(run.wave.name, config), condition(outdated)]));
    } catch (error) {
      if (failure !== causeOf(error)) run.write({ type: 'noticed', text: `Replies cannot be read: ${causeOf(error)}` });
      failure = causeOf(error);
      await condition(outdated, RETRY_AFTER);
    } finally {
      scope.cancel();
    }
  }
}
