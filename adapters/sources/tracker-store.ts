import { isTracker } from '../../domain/config/descriptors/services.js';
import type { StoreConfig } from '../../domain/config/store.js';
import { deliveryKind } from '../hosted/forge/origin.js';
import { pinStore } from '../hosted/trackers.js';
import type { Project } from '../project/project.js';
import { findSlugs } from './issue-folder.js';

/** The hosted tracker that `#12` or a label means: the configured one or, with no Markdown issues, the forge's own. */
export async function trackerStore({ root, config }: Project): Promise<StoreConfig | null> {
  if (config.store.kind !== 'markdown') return pinStore(root, config);
  if (config.store.slug || (await findSlugs(root)).length > 0) return null;
  const kind = await deliveryKind(root, config);
  return isTracker(kind) ? pinStore(root, { ...config, store: { ...config.store, kind } }) : null;
}
