import type { StoreConfig } from '../../../domain/config/store.js';
import type { TrackerAdapter } from '../tracker/tracker.js';

export const linear: TrackerAdapter<StoreConfig> = {
  openTracker: async (store) => (await import('./tracker.js')).openLinear(store),
};
