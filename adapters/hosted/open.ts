import { WaveError } from '../../domain/base/errors.js';
import type { Config } from '../../domain/config/config.js';
import { isForge, TRACKER_KINDS, type TrackerKind } from '../../domain/config/descriptors/services.js';
import type { StoreConfig } from '../../domain/config/store.js';
import { remembered } from '../system/remembered.js';
import type { Forge } from './forge/forge.js';
import { addressOf, apiUrlOf, deliveryKind, readOrigin } from './origin.js';
import { ADAPTERS } from './services.js';
import type { Tracker } from './tracker/tracker.js';

/** Null where pull requests are files. */
export async function openForge(root: string, config: Config): Promise<Forge | null> {
  const kind = await deliveryKind(root, config);
  if (!isForge(kind)) return null;
  const address = await addressOf(root, config, 'host', kind);
  return ADAPTERS[kind].openForge(address, {
    webUrl: ADAPTERS[kind].webUrlOf(address.apiUrl),
    ignoreChecks: config.host.ignoreChecks ?? [],
    originRepo: (await readOrigin(root, kind))?.repo,
  });
}

/** The store with its address spelt out, so that a later change to origin cannot redirect a running wave. */
export async function pinStore(root: string, config: Config): Promise<StoreConfig> {
  const { store } = config;
  if (!isForge(store.kind)) return store;
  const { apiUrl, repo } = await addressOf(root, config, 'store', store.kind);
  return { ...store, apiUrl, repo };
}

/** A store's tracker is opened once, so that what the tracker has learnt lasts. */
const trackerOf = remembered(async (storeAsJson: string): Promise<Tracker> => {
  const store: StoreConfig = JSON.parse(storeAsJson);
  const { kind, apiUrl, repo } = store;
  if (kind === 'markdown') throw new WaveError('Markdown issues are files, and have no tracker.');
  if (!isForge(kind)) return ADAPTERS[kind].openTracker(store);
  if (!apiUrl || !repo) throw new WaveError(`The ${kind} tracker needs store.apiUrl and store.repo.`);
  return ADAPTERS[kind].openTracker({ kind, apiUrl: apiUrlOf(kind, apiUrl), repo });
});

export const openTracker = (store: StoreConfig): Promise<Tracker> => trackerOf(JSON.stringify(store));

/** The store that the address of an issue or a project names by itself, as one on Jira does. */
export function storeAt(address: string): (Partial<StoreConfig> & { kind: TrackerKind }) | null {
  for (const kind of TRACKER_KINDS) {
    const found = !isForge(kind) && ADAPTERS[kind].storeAt?.(address);
    if (found) return { kind, apiUrl: found.apiUrl, project: found.project };
  }
  return null;
}
