import { WaveError } from '../../domain/base/errors.js';
import type { Config } from '../../domain/config/config.js';
import { type ForgeKind, isForge, type TrackerKind } from '../../domain/config/descriptors/services.js';
import type { StoreConfig } from '../../domain/config/store.js';
import { apiUrlOf, type ForgeAddress } from './forge/address.js';
import { addressOf } from './forge/origin.js';
import type { Tracker } from './tracker/tracker.js';

/** The store with its address spelt out, so that a later change to origin cannot redirect a running wave. */
export async function pinStore(root: string, config: Config): Promise<StoreConfig> {
  const { store } = config;
  if (!isForge(store.kind)) return store;
  const { apiUrl, repo } = await addressOf(root, config, 'store', store.kind);
  return { ...store, apiUrl, repo };
}

function pinned(kind: ForgeKind, { apiUrl, repo }: StoreConfig): ForgeAddress {
  if (!apiUrl || !repo) throw new WaveError(`The ${kind} tracker needs store.apiUrl and store.repo.`);
  return { kind, apiUrl: apiUrlOf(kind, apiUrl), repo };
}

/** Each is loaded on first use, which keeps Octokit out of every command's start. */
const TRACKERS: Record<TrackerKind, (store: StoreConfig) => Promise<Tracker>> = {
  github: async (store) => new (await import('./github/tracker.js')).GitHubTracker(pinned('github', store)),
  gitea: async (store) => new (await import('./gitea/tracker.js')).GiteaTracker(pinned('gitea', store)),
  linear: async (store) => (await import('./linear/tracker.js')).openLinear(store),
};

/** One for each store, so that what it has learnt lasts. */
const trackers = new Map<string, Promise<Tracker>>();

export function openTracker(store: StoreConfig): Promise<Tracker> {
  if (store.kind === 'markdown') throw new WaveError('Markdown issues are files, and have no tracker.');
  const key = JSON.stringify(store);
  const tracker = trackers.get(key) ?? TRACKERS[store.kind](store);
  trackers.set(key, tracker);
  tracker.catch(() => trackers.delete(key));
  return tracker;
}
