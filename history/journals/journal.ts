// Each workflow writes what happens to it as typed entries: its journal. This folder reads a journal out of a history,
// in the present format whichever build wrote it, and folds it into a row's record, a wave's spine or a series' record.
//
// A workflow may have had several runs, because an upgrade or a long history carries it over to a new one. The new run
// begins by copying the earlier journal into its own history. Once it has, that history is "whole", and can be read
// without the earlier runs.

import type { Client } from '@temporalio/client';
import { type Build, needsUpgrade } from '../../domain/base/build.js';
import { WaveError } from '../../domain/base/errors.js';
import { JOURNAL_VERSION, type Stamped } from '../../domain/base/journal.js';
import { latest } from '../../domain/series/state.js';
import type { Carried, Past, PastPage, Signal } from '../../domain/wave/carry.js';
import { isCarriedRun, TERMINATED } from '../../domain/wave/carry.js';
import { runKey, type WaveInput } from '../../domain/wave/input.js';
import type { LaunchRequest } from '../../domain/wave/signals.js';
import type { Health } from '../../domain/wave/spine.js';
import type { WaveEntry } from '../../domain/wave/view.js';
import type { HistoryEvent } from '../events/events.js';
import {
  buildOf,
  callsOf,
  endedWithWave,
  entriesOf,
  fetchEvents,
  healthOf,
  inputOf,
  payloadsOf,
  runIdOf,
  signalsIn,
  unseen,
  workflowTypeOf,
} from '../events/events.js';
import { fromFormat1 } from '../formats/format-1.js';
import { fromFormat2, signalFromFormat2 } from '../formats/format-2.js';

/** A workflow's journal in the present format, with all that its earlier runs held. */
export interface Journal<Input, Entry> extends Past<Input, Entry>, Health {
  type: string;
  build: Build;
}

const RELEASED_FORMATS: Record<string, number> = { '0.1.0': 1, '0.2.0': 2 };

/** The format of a run's history: of its input and entries, and of the past that it was carried over with. */
const formatOf = ({ version }: Build): number => RELEASED_FORMATS[version] ?? JOURNAL_VERSION;

/** The signals between a wave and its children, which mean nothing to a later run. */
const OF_ONE_RUN = ['orders', 'news', 'queue'];

const isLasting = ({ name }: Signal): boolean => !OF_ONE_RUN.includes(name);

/** False for a run that replaces another, until it has taken that one's journal into its own history. */
export function isWhole(events: readonly HistoryEvent[]): boolean {
  return !isCarriedRun(inputOf(events)) || entriesOf<{ type: string }>(events).some(({ type }) => type === 'carried');
}

function pastOf<Input, Entry>(events: readonly HistoryEvent[]): Past<Input, Entry> {
  const input = inputOf(events) as Input;
  const createdAt = Number(events[0]?.eventTime?.seconds ?? 0) * 1000;
  if (!isCarriedRun(input)) return { input, entries: [], unhandled: [], createdAt };
  const pages = callsOf<unknown, PastPage>(events, 'readPast').map(({ result }) => result?.text ?? '');
  return JSON.parse(pages.join(''));
}

/** A draft takes its plan and settings from the signal that launched it. */
function launched(input: WaveInput, entries: readonly WaveEntry[], signals: readonly Signal[]): WaveInput {
  const requestId = latest(entries, 'launched')?.requestId;
  const launch =
    requestId && payloadsOf<LaunchRequest>(signals, 'launch').find((sent) => sent?.requestId === requestId);
  if (!launch || input.settings) return input;
  const leftOut = input.plan.rows.filter(({ id }) => !launch.plan.rows.some((row) => row.id === id));
  return { ...input, plan: launch.plan, settings: launch.settings, leftOut };
}

function waveInput(ofWave: Past<unknown, unknown>, events: readonly HistoryEvent[]): WaveInput {
  const past = ofWave as Past<WaveInput, WaveEntry>;
  const input = launched(past.input, past.entries, [...past.unhandled, ...signalsIn(events)]);
  return { ...input, run: input.run ?? runKey(runIdOf(events)) };
}

/** The journal in a history that is whole. */
export function journalOf<Input, Entry>(events: readonly HistoryEvent[]): Journal<Input, Entry> {
  const [type, build] = [workflowTypeOf(events), buildOf(events)];
  const own = entriesOf<Entry>(events);
  if (own.some(({ v }) => v > JOURNAL_VERSION)) throw new WaveError(needsUpgrade(`This ${type}`, build.version));
  const earlier = pastOf<Input, Entry>(events);
  const entries = formatOf(build) === 1 ? (fromFormat1(events) as Stamped<Entry>[]) : [...earlier.entries, ...own];
  const past = { ...earlier, entries };
  const input = type === 'wave' ? (waveInput(past, events) as Input) : past.input;
  const health = healthOf(events);
  const ended =
    health.terminated && type === 'row' && !endedWithWave(events) ? [{ name: TERMINATED, payload: null }] : [];
  // The book of tickets journals a signal only once it has passed it on, and takes one twice without harm.
  const signals = type === 'tickets' ? [...earlier.unhandled, ...signalsIn(events)] : signalsIn(unseen(events));
  const stored = { ...past, input, unhandled: [...signals.filter(isLasting), ...ended] };
  return { ...(formatOf(build) <= 2 ? fromFormat2(type, stored) : stored), type, build, ...health };
}

/** The run that `events` replaced. A campaign may have continued as new since it was found to be outdated. */
async function replacedBy(
  client: Client,
  workflowId: string,
  events: readonly HistoryEvent[],
): Promise<HistoryEvent[] | null> {
  const own = runIdOf(events);
  for (let runId = (inputOf(events) as Carried).carriedFrom; ; ) {
    const earlier = await fetchEvents(client, workflowId, runId);
    const next = earlier?.at(-1)?.workflowExecutionContinuedAsNewEventAttributes?.newExecutionRunId;
    if (!next || next === own) return earlier;
    runId = next;
  }
}

/** The server no longer has a run that a later one has yet to read. */
export class ErasedError extends WaveError {
  constructor(
    workflowId: string,
    /** What has been sent to the later runs. */
    readonly signals: Signal[],
  ) {
    super(`${workflowId} is being carried over to a new run. To finish that, run this where it was started: wave up`);
  }
}

/** The journal that the run before this one left. */
export async function earlierJournal<Input, Entry>(
  client: Client,
  workflowId: string,
  events: readonly HistoryEvent[],
): Promise<Journal<Input, Entry>> {
  const earlier = await replacedBy(client, workflowId, events);
  if (!earlier) throw new ErasedError(workflowId, []);
  return journalAt(client, workflowId, earlier);
}

/** A run that is not whole yet stands for the one before it, with its own signals still to be handled. */
export async function journalAt<Input, Entry>(
  client: Client,
  workflowId: string,
  events: readonly HistoryEvent[],
): Promise<Journal<Input, Entry>> {
  if (isWhole(events)) return journalOf(events);
  const sent = signalsIn(events).filter(isLasting);
  const signals = formatOf(buildOf(events)) <= 2 ? sent.map(signalFromFormat2) : sent;
  const earlier = await earlierJournal<Input, Entry>(client, workflowId, events).catch((error) => {
    throw error instanceof ErasedError ? new ErasedError(workflowId, [...error.signals, ...signals]) : error;
  });
  const unhandled = [...earlier.unhandled, ...signals];
  return { ...earlier, ...healthOf(events), unhandled, unhandledSignals: true, build: buildOf(events) };
}

export async function fetchJournal<Input, Entry>(
  client: Client,
  workflowId: string,
): Promise<Journal<Input, Entry> | null> {
  const events = await fetchEvents(client, workflowId);
  return events && journalAt(client, workflowId, events);
}

/** The latest history that can be read by itself. */
export async function fetchWholeEvents(client: Client, workflowId: string): Promise<HistoryEvent[] | null> {
  let events = await fetchEvents(client, workflowId);
  if (!events || isWhole(events)) return events;
  while (events && !isWhole(events)) events = await replacedBy(client, workflowId, events);
  if (!events) throw new ErasedError(workflowId, []);
  // The replaced run's last event would say that the workflow was terminated.
  return events.slice(0, -1);
}
