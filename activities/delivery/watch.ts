import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Context } from '@temporalio/activity';
import type { Forge } from '../../adapters/hosted/forge/forge.js';
import type { RowEvent, WatchedPullRequest } from '../../adapters/hosted/forge/pull-request-poller.js';
import { PullRequestPoller } from '../../adapters/hosted/forge/pull-request-poller.js';
import { openRemote } from '../../adapters/worktrees/place/remote.js';
import { OutageError, WaveError } from '../../domain/base/errors.js';
import { waveId } from '../../domain/base/ids.js';
import type { Config } from '../../domain/config/config.js';
import type { Spine } from '../../domain/wave/spine.js';
import { fetchEvents } from '../../history/events/events.js';
import { LiveUpdates } from '../../history/events/live-updates.js';
import { HistoryTail } from '../../history/events/tail.js';
import { readSpine } from '../../history/journals/spine.js';
import type { HostContext } from '../common/context.js';

/** These outlast one call, since each event ends it. */
const pollers = new WeakMap<Forge, PullRequestPoller>();
const watches = new Map<string, { updates: LiveUpdates; replaced: AbortController }>();

const KEPT_MS = 10_000;

function watchedIn(updates: LiveUpdates, repo: string): WatchedPullRequest[] {
  return updates.all.flatMap(({ row, revision, phase, head, delivery, stop }) => {
    if (!delivery?.pr || delivery.landed || updates.repoOf.get(row) !== repo) return [];
    if (phase !== 'delivered' && phase !== 'stopped') return [];
    return {
      row,
      revision,
      head,
      pr: delivery.pr,
      observed: delivery.observed,
      base: updates.baseOf.get(repo) ?? '',
      held: delivery.held,
      stopped: phase === 'stopped',
      stoppedByCi: stop?.reason === 'ci-failed',
    };
  });
}

async function watchRepository(
  root: string,
  config: Config,
  watched: () => WatchedPullRequest[],
  signal: AbortSignal,
): Promise<RowEvent[]> {
  const forge = (await openRemote(root, config))?.forge;
  if (!forge) throw new WaveError('host.kind no longer names a forge.');
  const poller = pollers.get(forge) ?? new PullRequestPoller(forge);
  pollers.set(forge, poller);
  for (;;) {
    await sleep(Math.max(0, poller.dueAt - Date.now()), undefined, { signal });
    poller.dueAt = Date.now() + config.host.pollSeconds * 1000;
    try {
      const open = watched().map((item) => ({ ...item, audience: config.host }));
      const events = open.length ? await poller.round(open) : [];
      if (events.length) return events;
    } catch (error) {
      if (!(error instanceof OutageError)) throw error;
      poller.dueAt = Math.max(poller.dueAt, error.retryAt ?? 0);
    }
  }
}

/** Polls until something has happened to one of the wave's PRs. `configs` holds each repository's own. */
export async function watchPullRequests(
  { client, project, root }: HostContext,
  wave: string,
  configs: Record<string, Config>,
  signal: AbortSignal,
): Promise<RowEvent[]> {
  const runId = Context.current().info.workflowExecution?.runId ?? '';
  const last = watches.get(wave);
  // It hears of its own cancellation only with its next heartbeat.
  last?.replaced.abort();
  const updates =
    last?.updates.runId === runId
      ? last.updates
      : new LiveUpdates((await readSpine(client, project, wave)) as Spine, runId);
  const replaced = new AbortController();
  watches.set(wave, { updates, replaced });
  const workflowId = waveId(project, wave);
  updates.catchUp((await fetchEvents(client, workflowId, runId)) ?? []);
  let tail = new HistoryTail(client, { workflowId, runId });
  const watched = (repo: string) => (): WatchedPullRequest[] => {
    updates.catchUp(tail.events);
    if (!tail.live) tail = new HistoryTail(client, { workflowId, runId });
    return watchedIn(updates, repo);
  };
  const ended = AbortSignal.any([signal, replaced.signal]);
  try {
    return await Promise.race(
      Object.entries(configs).map(([repo, config]) =>
        watchRepository(resolve(root, repo), config, watched(repo), ended),
      ),
    );
  } catch (error) {
    if (replaced.signal.aborted) return [];
    throw error;
  } finally {
    replaced.abort();
    tail.stop();
    // The next call comes at once, unless the wave has closed.
    setTimeout(() => watches.get(wave)?.replaced === replaced && watches.delete(wave), KEPT_MS).unref();
  }
}
