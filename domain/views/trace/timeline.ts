import type { Stamped } from '../../base/journal.js';
import { sum } from '../../base/numbers.js';
import type { RowEntry } from '../../row/entries.js';
import { endingOf, isOnHold, plannedRow, type RowRecord, stopOf } from '../../row/record.js';
import { dueStep } from '../../row/steps.js';
import { transition } from '../../row/transition.js';
import { predecessors } from '../../task/order.js';
import type { RowSpec } from '../../task/plan-row.js';
import type { Spine } from '../../wave/spine.js';

export interface TimeSpan {
  /** An agent's run; one of Wave's own steps; a wait for a person; a wait for anything else. */
  kind: 'agent' | 'step' | 'person' | 'wait';
  /** The role, the step, or what is waited for. */
  label: string;
  iteration: number;
  from: number;
  to: number;
}

interface Track {
  spec: RowSpec;
  spans: TimeSpan[];
  /** When the row's first PR opened, which lets the rows behind it start. */
  deliveredAt: number | null;
}

export interface Timeline {
  from: number;
  to: number;
  tracks: Track[];
  /** The chain of dependent rows with the most work. No number of slots makes the wave shorter than this chain. */
  criticalPath: string[];
}

function doing(row: RowRecord, spec: RowSpec): Pick<TimeSpan, 'kind' | 'label'> | null {
  const run = row.runs.at(-1);
  const [step, stop] = [dueStep(row), stopOf(row)];
  if (stop) return { kind: 'person', label: stop.reason };
  if (isOnHold(row, spec) && !endingOf(row)) return { kind: 'person', label: 'release' };
  if (!step || row.startedAt === null) return null;
  if (row.wait) return { kind: 'wait', label: row.wait.on };
  return run && run.endedAt === null ? { kind: 'agent', label: run.role } : { kind: 'step', label: step };
}

function trackOf(spec: RowSpec, entries: readonly Stamped<RowEntry>[], from: number, to: number): Track {
  let record = plannedRow(spec.id);
  const spans: TimeSpan[] = [];
  let since = from;
  const runUntil = (at: number): void => {
    const activity = doing(record, spec);
    if (at <= since) return;
    const last = spans.at(-1);
    const goesOn = last?.to === since && last.iteration === record.round.number;
    if (goesOn && last.kind === activity?.kind && last.label === activity.label) last.to = at;
    else if (activity) spans.push({ ...activity, iteration: record.round.number, from: since, to: at });
    since = at;
  };
  for (const entry of entries) {
    runUntil(entry.at);
    record = transition(record, entry);
  }
  runUntil(to);
  const deliveredAt = entries.find(({ type }) => type === 'published' || type === 'handed-in')?.at ?? null;
  return { spec, spans, deliveredAt };
}

export const isWork = ({ kind }: TimeSpan): boolean => kind === 'agent' || kind === 'step';

function workUntilDelivered({ spans, deliveredAt }: Track): number {
  const work = spans.filter((span) => isWork(span) && span.from < (deliveredAt ?? Number.POSITIVE_INFINITY));
  return sum(work.map(({ from, to }) => to - from));
}

interface Chain {
  ids: string[];
  work: number;
}

const longest = (chains: Chain[]): Chain =>
  chains.reduce((best, chain) => (chain.work > best.work ? chain : best), { ids: [], work: 0 });

/** Tracks come in merge order, so each follows its predecessors. */
function criticalPathOf(tracks: readonly Track[]): string[] {
  const chains = new Map<string, Chain>();
  for (const track of tracks) {
    const { id } = track.spec;
    const before = longest(predecessors(track.spec).flatMap((other) => chains.get(other) ?? []));
    chains.set(id, { ids: [...before.ids, id], work: before.work + workUntilDelivered(track) });
  }
  return longest([...chains.values()]).ids;
}

/** What each row did when. `journals` holds each row's entries; whatever still goes on ends at `now`. */
export function timelineOf(spine: Spine, journals: ReadonlyMap<string, Stamped<RowEntry>[]>, now: number): Timeline {
  const from = spine.view.startedAt ?? now;
  const tracks = spine.rows.map(({ spec }) => trackOf(spec, journals.get(spec.id) ?? [], from, now));
  const to = Math.max(from, ...tracks.map(({ spans }) => spans.at(-1)?.to ?? from));
  return { from, to, tracks, criticalPath: criticalPathOf(tracks) };
}
