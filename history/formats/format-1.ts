// Waves stay open for days and archives for good, so every format that a release has stored must still be read. This
// folder turns format 1 (Wave 0.1.0) into format 2 (0.2.0), and format 2 into the present one, so that no other code
// knows an old format. test/formats/ holds recordings of each, and what they must read as.
//
// This file reads format 1. That release left some facts in signals and activities, where they are fetched from.

import type { Stamped } from '../../domain/base/journal.js';
import type { Decision } from '../../domain/row/signals.js';
import type { PullRequest } from '../../domain/task/evidence.js';
import type { SourceMark } from '../../domain/task/plan-row.js';
import type { RowInput } from '../../domain/wave/input.js';
import type { Control } from '../../domain/wave/signals.js';
import { keyOfMark } from '../../domain/wave/source-mark.js';
import type { HistoryEvent } from '../events/events.js';
import { callsOf, entriesOf, inputOf, payloadsOf, signalsIn, workflowTypeOf } from '../events/events.js';
import { campaignEntries, roomEntries } from './format-1-series.js';

type Entry = Stamped<{ type: string; [field: string]: unknown }>;

/** Finds the signal behind each accepted request in turn. A signal that was sent by hand may have no request id. */
function requestFinder<Request extends { action: string; requestId?: string }>(
  events: readonly HistoryEvent[],
  name: string,
): (accepted: Request) => Request | undefined {
  const sent = payloadsOf<Request>(signalsIn(events), name);
  return (accepted) => {
    const fields = Object.entries(accepted) as [keyof Request, unknown][];
    const index = sent.findIndex((one) => fields.every(([key, value]) => `${one?.[key]}`.trim() === `${value}`));
    return index < 0 ? undefined : sent.splice(0, index + 1).at(-1);
  };
}

function routeOf(route: { to: string; reason?: string }): object {
  if (route.to === 'gate') return { ...route, to: 'meet-objection' };
  return route.reason === 'assumption-failed' ? { ...route, answers: ['answer'] } : route;
}

function rowEntries(events: readonly HistoryEvent[]): Entry[] {
  const findRequest = requestFinder<Decision>(events, 'decide');
  const entries = entriesOf<Entry>(events).map((entry): Entry => {
    const { v, at } = entry;
    const [pr, decision] = [entry.pr as PullRequest | undefined, entry.decision as Decision | undefined];
    if (entry.type === 'published' && pr?.url === '') return { v, at, type: 'handed-in', head: pr.head };
    if (entry.type === 'routed') return { ...entry, route: routeOf(entry.route as { to: string }) };
    if (decision?.action !== 'retry') return entry;
    const { config, checks } = { ...findRequest(decision) } as Extract<Decision, { action: 'retry' }>;
    return { ...entry, decision: { ...decision, config, checks } };
  });
  // An event of the forge that was seen and not yet routed must be found again.
  if (entries.at(-1)?.type === 'observed') entries.pop();

  const marked = callsOf<{ standing?: SourceMark }, void>(events, 'mark', 'complete').findLast(({ ended }) => ended);
  if (!marked?.input) return entries;
  const { source } = (inputOf(events) as RowInput).wave;
  return [...entries, { v: 1, at: 0, type: 'marked', shown: keyOfMark(source, marked.input.standing ?? null) }];
}

function waveEntries(events: readonly HistoryEvent[]): Entry[] {
  const findRequest = requestFinder<Control>(events, 'control');
  return entriesOf<Entry>(events).map((entry) => {
    if (entry.type !== 'controlled') return entry;
    const control = entry.control as Control;
    return { ...entry, control: { ...findRequest(control), ...control } };
  });
}

/** The run's entries, as format 2 has them. */
export function fromFormat1(events: readonly HistoryEvent[]): Stamped<object>[] {
  const read = { row: rowEntries, wave: waveEntries, campaign: campaignEntries, room: roomEntries }[
    workflowTypeOf(events)
  ];
  return (read ?? entriesOf<object>)(events);
}
