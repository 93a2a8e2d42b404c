import { uniq } from 'es-toolkit';
import { clip, listed, oneLine } from '../../base/text.js';
import type { DocsRequest } from '../common/library-docs.js';
import type { AgentInRole } from './roles.js';
import type { ReportFault } from './sections.js';
import type { LoadedWave } from './validate.js';

const MOST_QUERY_CHARACTERS = 400;

/** The docs that an agent asks for, or else those of its wave or lane. Null if there are none to fetch. */
export function docsRequest(
  { wave, lane, bundles }: LoadedWave,
  member: AgentInRole,
  report: ReportFault,
): DocsRequest | null {
  const stated = member.context7?.bundle ?? wave.context7?.bundle;
  const ofLane = new Map(Object.entries(bundles?.laneDefaults ?? {})).get(lane.name);
  const bundle = (stated?.value ?? ofLane ?? bundles?.defaultBundle ?? 'none').toLowerCase();
  if (bundle === 'none') return null;
  const known = new Map(Object.entries(bundles?.bundles ?? {}).map(([id, found]) => [id.toLowerCase(), found]));
  const libraries = known.get(bundle)?.libraries;
  const choices = listed(uniq([...known.keys(), 'none']), 'or');
  if (!libraries)
    report(stated?.line ?? null, `${lane.bundlesPath} has no bundle "${clip(bundle, 60)}". Use ${choices}.`);
  // Only what was written as a query or a title leaves the machine, never a prompt.
  const query = (member.context7?.query ?? wave.context7?.query)?.value ?? member.title;
  return libraries?.length ? { bundle, query: clip(oneLine(query), MOST_QUERY_CHARACTERS), libraries } : null;
}
