// The rules of a wave. A wave journals what it was asked and what it did, and its view is the fold of those entries. Of
// its rows the wave knows only their latest updates (row-update.ts), from which scheduling.ts chooses the rows that may
// work, budget.ts their shares of the money, and landing/ those that may land. A client reads the rows' whole records
// too, and joins them with the view into the spine (spine.ts).

import type { Receipt, Stamped } from '../base/journal.js';
import type { Config } from '../config/config.js';
import type { Consent } from '../row/consent.js';
import type { Limits } from '../row/orders.js';
import type { Settings } from '../task/settings.js';
import { DUST_USD } from './budget.js';
import type { CarryReason } from './carry.js';
import type { CoordinationRecord, Ticket } from './coordination/records.js';
import type { TrainState } from './landing/train.js';
import type { Addition, Control, LandControl } from './signals.js';

export type LaneState = 'free' | 'waiting' | 'held';

/** The entries of a wave's journal. Stored histories hold these, so add to them, and never change what one means. */
export type WaveEntry =
  /** `requestId` names the `launch` signal, for a wave that was a draft. */
  | { type: 'launched'; requestId: string | undefined; budgetUsd: number | null }
  | { type: 'lane'; lane: LaneState }
  | { type: 'granted'; rows: string[] }
  | { type: 'limited'; limits: Limits }
  | { type: 'controlled'; control: Control; budgetUsd: number | null }
  | { type: 'refused'; requestId: string | undefined; refusal: string }
  | { type: 'added'; addition: Addition }
  /** The wave's series has set the wave's budget. */
  | { type: 'allowed'; budgetUsd: number }
  | { type: 'noticed'; text: string }
  /** The rows that a landing left behind, each with its reason. */
  | { type: 'passed-over'; rows: string[]; why?: string[] }
  /** A coordination record as it is now, and the id of the post that changed it. */
  | { type: 'coordinated'; record: CoordinationRecord; requestId: string | undefined }
  /** The open tickets that concern this wave. */
  | { type: 'tickets'; tickets: Ticket[] }
  /** What the merge queue of one repository is doing, or has found. The wave's own has the empty name. */
  | { type: 'train'; repo: string; train: TrainState | null }
  | { type: 'closed' }
  /** A new run of the workflow goes on from the entries so far. */
  | { type: 'carried'; why: CarryReason; version: string }
  /** The revision last heard from each row that has moved. */
  | { type: 'settled'; seen: Record<string, number> };

export interface WaveView {
  status: 'draft' | 'ready' | 'closed';
  launchId: string | undefined;
  lane: LaneState;
  paused: boolean;
  cancelled: boolean;
  /** Requests that the wave has taken, and not yet carried through. */
  pending: { cancel: boolean; close: boolean };
  /** Each row's latest yes to land. */
  consents: (Consent & { row: string })[];
  /** When the wave was paused or cancelled. Null again once it is resumed. */
  suspendedAt: number | null;
  cancelledAt: number | null;
  /** What the latest `resume` replaced of the settings. */
  resumed: { config?: Config; budgetUsd?: number; at: number } | null;
  carries: { why: CarryReason; version: string; at: number }[];
  /** The rows that the latest `land` spoke of. */
  lastLanding: string[];
  trains: Record<string, TrainState>;
  /** How often the wave has been told to land. */
  landRequests: number;
  budgetUsd: number | null;
  /** The budget that the wave's series has set, until a `resume` names another. */
  allowance: number | null;
  added: Addition[];
  limits: Limits;
  /** Each row that was given a slot, in order, once for each time. */
  grants: string[];
  /** Null while the wave is moving. */
  settled: { seen: Record<string, number>; at: number } | null;
  /** The wave has settled, and given out no slot since. */
  hasAnnounced: boolean;
  /** When the wave first ran, and when it last stopped running. */
  startedAt: number | null;
  restedAt: number | null;
  records: CoordinationRecord[];
  tickets: Ticket[];
  receipts: Receipt[];
  notices: string[];
}

export function draftWave(): WaveView {
  return {
    status: 'draft',
    launchId: undefined,
    lane: 'free',
    paused: false,
    cancelled: false,
    pending: { cancel: false, close: false },
    consents: [],
    suspendedAt: null,
    cancelledAt: null,
    resumed: null,
    carries: [],
    lastLanding: [],
    trains: {},
    landRequests: 0,
    budgetUsd: null,
    allowance: null,
    added: [],
    limits: {},
    grants: [],
    settled: null,
    hasAnnounced: false,
    startedAt: null,
    restedAt: null,
    records: [],
    tickets: [],
    receipts: [],
    notices: [],
  };
}

function applyLanding(wave: WaveView, { by, seen, shown, overComments }: LandControl, at: number): void {
  const commits = new Map(Object.entries(shown ?? seen ?? {}));
  const given = [...commits].flatMap(([row, content]) => {
    const yes = { row, content, by: by ?? null, at, question: 'land' as const, ...(shown && { exact: true as const }) };
    return overComments ? [yes, { ...yes, question: 'comments' as const }] : [yes];
  });
  wave.consents = [...wave.consents.filter(({ row }) => !commits.has(row)), ...given];
  wave.lastLanding = [...commits.keys()];
  wave.landRequests += 1;
}

function applyControl(wave: WaveView, control: Control, at: number): void {
  const { pending, resumed } = wave;
  wave.receipts.push({ requestId: control.requestId, refusal: null });
  if (control.action === 'close') pending.close = true;
  else if (control.action === 'land') applyLanding(wave, control, Math.min(at, control.saidAt ?? at));
  else {
    wave.paused = control.action === 'pause';
    wave.cancelled = control.action === 'cancel';
    wave.suspendedAt = control.action === 'resume' ? null : at;
    if (wave.cancelled) wave.cancelledAt = at;
    pending.cancel ||= wave.cancelled;
    if (control.action !== 'resume') return;
    wave.limits = {};
    wave.resumed = {
      config: control.config ?? resumed?.config,
      budgetUsd: control.budgetUsd ?? resumed?.budgetUsd,
      at,
    };
  }
}

export function applyWaveEntry(wave: WaveView, entry: Stamped<WaveEntry>): void {
  switch (entry.type) {
    case 'refused':
      wave.receipts.push({ requestId: entry.requestId, refusal: entry.refusal });
      return;
    case 'noticed':
      wave.notices.push(entry.text);
      return;
    case 'settled':
      wave.settled = { seen: entry.seen, at: entry.at };
      wave.hasAnnounced = true;
      wave.pending = { ...wave.pending, cancel: false };
      return;
    case 'carried':
      wave.carries.push({ why: entry.why, version: entry.version, at: entry.at });
      if (entry.why === 'upgrade')
        wave.notices.push(`It was carried over to Wave ${entry.version}, and nothing runs twice.`);
      break;
    case 'launched':
      wave.status = 'ready';
      wave.launchId = entry.requestId;
      wave.budgetUsd = entry.budgetUsd;
      wave.startedAt = entry.at;
      wave.receipts.push({ requestId: entry.requestId, refusal: null });
      break;
    case 'lane':
      wave.lane = entry.lane;
      wave.restedAt = entry.lane === 'free' ? entry.at : null;
      break;
    case 'granted':
      wave.grants.push(...entry.rows);
      wave.hasAnnounced = false;
      break;
    case 'passed-over':
      wave.lastLanding = [...new Set([...(entry.why ? wave.lastLanding : []), ...entry.rows])];
      break;
    case 'train':
      if (entry.train) wave.trains[entry.repo] = entry.train;
      else delete wave.trains[entry.repo];
      break;
    case 'coordinated': {
      const { record, requestId } = entry;
      const index = wave.records.findIndex(({ id }) => id === record.id);
      wave.records[index < 0 ? wave.records.length : index] = record;
      if (requestId) wave.receipts.push({ requestId, refusal: null, record: record.id });
      break;
    }
    case 'tickets':
      wave.tickets = entry.tickets;
      break;
    case 'closed':
      wave.status = 'closed';
      break;
    case 'limited':
      wave.limits = entry.limits;
      break;
    case 'controlled':
      if (entry.control.action === 'resume' && entry.control.budgetUsd) wave.allowance = null;
      wave.budgetUsd = wave.allowance ?? entry.budgetUsd;
      applyControl(wave, entry.control, entry.at);
      break;
    case 'allowed':
      wave.budgetUsd = wave.allowance = entry.budgetUsd;
      break;
    case 'added':
      wave.added.push(entry.addition);
      wave.receipts.push({ requestId: entry.addition.requestId, refusal: null });
      break;
    default:
      entry satisfies never;
  }
  wave.settled = null;
}

export function waveViewOf(entries: readonly Stamped<WaveEntry>[]): WaveView {
  const view = draftWave();
  for (const entry of entries) applyWaveEntry(view, entry);
  return view;
}

/** The settings that the wave started with, as its latest `resume` has changed them. */
export function currentSettings(first: Settings, { resumed }: Pick<WaveView, 'resumed'>): Settings {
  const { config = first.config, budgetUsd = first.flags.budgetUsd } = resumed ?? {};
  return { ...first, config, flags: { ...first.flags, budgetUsd } };
}

export const parallelOf = (settings: Settings | null): number =>
  settings?.flags.parallel ?? settings?.config.parallel ?? 0;

export const budgetOf = (settings: Settings | null): number | null =>
  settings?.flags.budgetUsd ?? settings?.config.budget.usd ?? null;

/** What decides whether a wave or a series may start an agent. */
export interface Haltable extends Pick<WaveView, 'paused' | 'budgetUsd'> {
  /** A run under the budget had an unknown cost, and nobody has said to go on. */
  unpriced?: boolean;
}

/** Whether no new agent may start. */
export function isHalted({ paused, budgetUsd, unpriced = false }: Haltable, spentUsd: number): boolean {
  return paused || unpriced || (budgetUsd !== null && spentUsd >= budgetUsd - DUST_USD);
}
