import { openTracker } from '../../adapters/hosted/open.js';
import { SeenText } from '../../adapters/hosted/tracker/seen-text.js';
import type { TrackedIssue, Tracker } from '../../adapters/hosted/tracker/tracker.js';
import { byId, labelledIssues } from '../../adapters/sources/read-tracker.js';
import type { WatchInput } from '../../domain/series/state.js';

/** The open issues that have a watch's label, at one moment. */
export interface Listing {
  tracker: Tracker;
  issues: ReadonlyMap<string, TrackedIssue>;
}

/** Also notes when each issue's text was first seen, however long the issue then waits. */
export async function listIssues(root: string, { order }: WatchInput): Promise<Listing> {
  const tracker = await openTracker(order.store);
  const issues = byId(await labelledIssues(tracker, order.store.eligibility));
  for (const issue of issues.values()) await new SeenText(root, tracker, issue).note();
  return { tracker, issues };
}
