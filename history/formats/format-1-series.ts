// A series of 0.1.0 kept its place in variables. The functions here work that place out from its activities and
// signals.

import { z } from 'zod';
import type { Report } from '../../domain/agents/results.js';
import { findReceipt, type Stamped } from '../../domain/base/journal.js';
import { clip, oneLine } from '../../domain/base/text.js';
import type { CampaignEntry, CampaignInput } from '../../domain/series/campaign.js';
import type { AgendaItem, PendingPivot, RoomJournalEntry, RoomProgress } from '../../domain/series/room/agenda.js';
import {
  agendaAfterPivot,
  firstProgress,
  killedIn,
  logOf,
  operatorPivot,
  titleOf,
} from '../../domain/series/room/agenda.js';
import type { RoomInput, WarRoom } from '../../domain/series/room/input.js';
import { decisionsIn, type RoomEntry } from '../../domain/series/room/log.js';
import { latest, type SeriesEntry, type SeriesState } from '../../domain/series/state.js';
import type { WaveInput } from '../../domain/wave/input.js';
import { type Control, Pivot, Settlement } from '../../domain/wave/signals.js';
import type { HistoryEvent } from '../events/events.js';
import { callsOf, decode, entriesOf, inputOf, payloadsOf, signalsIn, unseen } from '../events/events.js';

const stamped = <Entry>(entry: Entry): Stamped<Entry> => ({ ...entry, v: 1, at: 0 });

/** The requests of that name that the series took. */
function accepted<Request extends { requestId?: string }>(
  events: readonly HistoryEvent[],
  name: string,
  schema: z.ZodType<Request>,
): Request[] {
  const handled = signalsIn(events.slice(0, events.length - unseen(events).length));
  const receipts = entriesOf<SeriesEntry>(events).flatMap((entry) =>
    entry.type === 'state' ? entry.state.receipts : [],
  );
  return payloadsOf<Request>(handled, name).flatMap((payload) =>
    payload && schema.safeParse(payload).success && !findReceipt(receipts, payload.requestId)?.refusal ? [payload] : [],
  );
}

function ownEntries<Entry extends { type: string }>(events: readonly HistoryEvent[]): Stamped<Entry | SeriesEntry>[] {
  const entries = entriesOf<Entry | SeriesEntry>(events);
  const { state } = latest(entries as SeriesEntry[], 'state') ?? (inputOf(events) as { state: SeriesState });
  const controls = accepted(events, 'control', z.looseObject({ action: z.string() }) as z.ZodType<Control>);
  const config = controls.flatMap((control) => (control.action === 'resume' && control.config) || []).at(-1);
  const cancelled = controls.some(({ action }) => action === 'cancel');
  return [
    ...entries,
    ...(config ? [stamped({ type: 'configured', config } as const)] : []),
    ...(cancelled ? [stamped({ type: 'state', state: { ...state, cancelled } } as const)] : []),
  ];
}

const wavesStarted = (entries: readonly { type: string }[], input: { state: SeriesState }): number =>
  (latest(entries as SeriesEntry[], 'state') ?? input).state.waves;

export function campaignEntries(events: readonly HistoryEvent[]): Stamped<CampaignEntry>[] {
  const input = inputOf(events) as CampaignInput;
  const entries = ownEntries<CampaignEntry>(events);
  const planned = callsOf<CampaignInput, { rows?: string[] }>(events, 'planNextWave').at(-1);
  const rows = wavesStarted(entries, input) > input.state.waves ? (planned?.result?.rows ?? []) : null;
  const asking = new Set(input.asking);
  for (const { wave, questions } of accepted<Settlement & { requestId?: string }>(events, 'settlement', Settlement)) {
    if (questions > 0) asking.add(wave);
    else asking.delete(wave);
  }
  const progress = { lease: (planned?.input ?? input).lease, asking: [...asking], rows };
  return [...entries, stamped({ type: 'progress', progress } as const)];
}

interface Gathering {
  head: string;
  log: RoomEntry[];
  progress: string[];
}

type Result = { row: string; report: Report };

const titleIn = (line: string): string => /^\S+: (.*) \([^(]*\)$/.exec(line)?.[1] ?? '';

/** Follows the first agenda through the waves that have run and the pivots that were decided between them. */
function agendaOf(input: RoomInput, log: RoomEntry[], gatherings: Gathering[], running: string | null): AgendaItem[] {
  let { agenda } = firstProgress(input);
  const skipTo = (title: string): void => {
    agenda = agenda.slice(
      Math.max(
        0,
        agenda.findIndex((item) => titleOf(item) === title),
      ),
    );
  };
  const gate = titleOf({ do: 'pivots' });
  let read = 0;
  const takePivots = (until: number): void => {
    for (; read < until; read++) {
      const entry = log[read];
      // An answer to a failed assumption voids nothing, and passes no gate.
      if (entry?.type !== 'decision' || !entry.decision.voids || agenda[0]?.do === 'prove') continue;
      skipTo(gate);
      agenda = agendaAfterPivot(input.room, log.slice(0, read + 1), entry.decision, agenda);
    }
  };
  let lines = 0;
  for (const { log: written, progress } of gatherings) {
    takePivots(written.length);
    if (progress.length === lines) continue;
    lines = progress.length;
    const title = titleIn(progress.at(-1) ?? '');
    skipTo(title);
    if (title !== gate) agenda = agenda.slice(1);
  }
  takePivots(log.length);
  if (running) skipTo(running);
  return agenda;
}

function waitingPivots(events: readonly HistoryEvent[], log: RoomEntry[], lines: string[]): PendingPivot[] {
  const results = callsOf<unknown, Result[]>(events, 'readResults').flatMap(({ result }) => (result ? [result] : []));
  const pivots = [
    ...accepted(events, 'pivot', Pivot).map((pivot) => operatorPivot(log, pivot)),
    ...results.flat().map(({ row, report }) => report.pivot && { owner: row, ...report.pivot }),
  ].flatMap((pivot) => (pivot && 'what' in pivot ? [pivot] : []));
  for (const { owner, what, voids } of decisionsIn(log)) {
    const index = pivots.findIndex(
      (pivot) => voids && pivot.owner === owner && clip(oneLine(pivot.what), 1000) === what,
    );
    if (index >= 0) pivots.splice(index, 1);
  }
  const [first, ...others] = pivots;
  const isWeighed = first && !first.voids && titleIn(lines.at(-1) ?? '') === titleOf({ do: 'pivots' });
  return isWeighed ? [{ ...first, voids: killedIn(results.at(-1)?.[0]?.report) }, ...others] : pivots;
}

/** Each answer to the stop `decision-cap` allowed `maxDecisions` more. */
function capOf({ maxDecisions }: WarRoom, entries: readonly RoomJournalEntry[]): number {
  let [cap, made, isAsking] = [maxDecisions, 0, false];
  for (const entry of entries) {
    if (entry.type === 'decision') made += 1;
    if (entry.type !== 'state') continue;
    if (isAsking && !entry.state.stop) cap = made + maxDecisions;
    isAsking = entry.state.stop?.reason === 'decision-cap';
  }
  return cap;
}

export function roomEntries(events: readonly HistoryEvent[]): Stamped<RoomJournalEntry>[] {
  const input = inputOf(events) as RoomInput;
  const entries = ownEntries<RoomJournalEntry>(events);
  const log = logOf(entries);
  const calls = callsOf<Gathering, string>(events, 'gatherWave');
  const gatherings = calls.flatMap((call) => call.input ?? []);
  const waves = gatherings.at(-1)?.progress ?? [];
  const child = events.findLast((event) => event.startChildWorkflowExecutionInitiatedEventAttributes);
  const started = decode<WaveInput>(child?.startChildWorkflowExecutionInitiatedEventAttributes?.input?.payloads?.[0]);
  const running = wavesStarted(entries, input) > waves.length ? (started?.title ?? null) : null;
  const done = calls.findLast(({ ended }) => ended);
  const progress: RoomProgress = {
    agenda: agendaOf(input, log, gatherings, running),
    pivots: waitingPivots(events, log, waves),
    waves,
    committed: {
      head: done?.result ?? input.settings.anchor,
      waves: done?.input?.progress.length ?? 0,
      log: done?.input?.log.length ?? 0,
    },
    cap: capOf(input.room, entries),
  };
  return [...entries, stamped({ type: 'agenda', progress } as const)];
}
