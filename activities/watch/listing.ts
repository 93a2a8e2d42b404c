import { join } from 'node:path';
import { checkoutHome } from '../../adapters/system/checkout-identity.js';
import { shortDigest } from '../../adapters/system/digest.js';
import { loadJson, saveJson } from '../../adapters/system/files.js';
import { byId, labelledIssues } from '../../adapters/trackers/read-tracker.js';
import type { TrackedIssue, Tracker } from '../../adapters/trackers/tracker.js';
import { openTracker } from '../../adapters/trackers/trackers.js';
import type { WatchInput } from '../../domain/watch/input.js';

/** The open issues that have a watch's label, at one moment. */
export interface Listing {
  tracker: Tracker;
  issues: ReadonlyMap<string, TrackedIssue>;
  /** It has had its present title and body since then, at the latest. */
  unchangedSince(id: string): number;
}

type Sightings = Record<string, { digest: string; since: number }>;

/** Not every tracker records edits, so each text is noted when it is first seen, however long it then waits. */
export async function listIssues(root: string, { identity, order }: WatchInput): Promise<Listing> {
  const tracker = await openTracker(order.store);
  const issues = byId(await labelledIssues(tracker, order.store.eligibility));
  const file = join(checkoutHome(root), 'watches', `${identity.name}.json`);
  const earlier = (await loadJson<Sightings>(file)) ?? {};
  const sightings: Sightings = {};
  for (const { id, title, body, updatedAt } of issues.values()) {
    const digest = shortDigest([title, body]);
    sightings[id] = earlier[id]?.digest === digest ? earlier[id] : { digest, since: updatedAt };
  }
  if (JSON.stringify(sightings) !== JSON.stringify(earlier)) await saveJson(file, sightings);
  return { tracker, issues, unchangedSince: (id) => sightings[id]?.since ?? Date.now() };
}
