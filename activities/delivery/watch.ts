import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Forge } from '../../adapters/forges/forge.js';
import {
  PullRequestPoller,
  type RowEvent,
  type WatchedPullRequest,
} from '../../adapters/forges/pull-request-poller.js';
import { openRemote } from '../../adapters/git/remote.js';
import type { Config } from '../../domain/config.js';
import { OutageError, WaveError } from '../../domain/errors.js';

/** A poller outlasts one call, since the wave starts a new one whenever a row moves. */
const pollers = new WeakMap<Forge, PullRequestPoller>();

async function watchRepository(
  root: string,
  config: Config,
  watched: WatchedPullRequest[],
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
      const events = await poller.round(watched);
      if (events.length) return events;
    } catch (error) {
      if (!(error instanceof OutageError)) throw error;
      poller.dueAt = Math.max(poller.dueAt, error.retryAt ?? 0);
    }
  }
}

/** Polls until something has happened to one of the PRs. `configs` holds each repository's own. */
export async function watchPullRequests(
  home: string,
  configs: Record<string, Config>,
  watched: WatchedPullRequest[],
  signal: AbortSignal,
): Promise<RowEvent[]> {
  const found = new AbortController();
  const ended = AbortSignal.any([signal, found.signal]);
  const watches = Object.entries(configs).map(([name, config]) =>
    watchRepository(
      resolve(home, name),
      config,
      watched.filter(({ repo }) => repo === name),
      ended,
    ),
  );
  return Promise.race(watches).finally(() => found.abort());
}
