import type { Config } from '../../domain/config.js';
import type { ForgeKind, TrackerKind } from '../../domain/descriptors/services.js';
import { isForge } from '../../domain/descriptors/services.js';
import { WaveError } from '../../domain/errors.js';
import type { StoreConfig } from '../../domain/store-config.js';
import { apiUrlOf, type ForgeAddress } from '../forges/address.js';
import { addressOf } from '../forges/origin.js';
import type { Tracker } from './tracker.js';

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
  github: async (store) => new (await import('./github.js')).GitHubTracker(pinned('github', store)),
  gitea: async (store) => new (await import('./gitea.js')).GiteaTracker(pinned('gitea', store)),
  linear: async (store) => (await import('./linear.js')).openLinear(store),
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
