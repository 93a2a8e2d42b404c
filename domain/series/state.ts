// A series is a workflow that runs waves one after another, under one name and one budget. A campaign works through a
// plan or a lane's wave files, a war room through an agenda of design steps, and a watch through the issues that people
// label. The waves of the series `cart` are named `cart.1`, `cart.2` and so on. This file has the state that all three
// kinds share; campaign.ts, room/ and watch/ have what is particular to each.

import type { Build } from '../base/build.js';
import type { Receipt } from '../base/journal.js';
import type { Config } from '../config/config.js';
import type { Settings } from '../task/settings.js';
import type { WaveIdentity } from '../wave/input.js';
import type { Health } from '../wave/spine.js';
import { type InheritedDisclosure, NEW_WATCH, type StandingOrder, type WatchState } from './watch/state.js';

export const SERIES_KINDS = ['campaign', 'room', 'watch'] as const;
export type SeriesKind = (typeof SERIES_KINDS)[number];

const RECENT_WAVES = 3;

export type SeriesIdentity = Omit<WaveIdentity, 'source' | 'parent'>;

/** What a series itself asks of a person, between two waves. */
export interface SeriesStop {
  id: string;
  reason: string;
  question: string;
  /** The command that answers the stop: `resume` is a yes, and `answer` carries a text. */
  action: 'resume' | 'answer';
}

/** Each `state` entry of the journal holds the whole state, so a series' latest run is enough to read. */
export interface SeriesState {
  kind: SeriesKind;
  title: string;
  startedAt: number;
  /** How many waves have been started. */
  waves: number;
  /** The series is waiting for its latest wave. */
  running: boolean;
  /** When the latest wave settled, if the series has seen it and still waits. */
  heard: number | null;
  /** No wave runs, and the series does nothing until a person acts. */
  resting: boolean;
  /** The cost of the waves that are over. For a watch, the cost of the last 24 hours, which its budget is for. */
  spentUsd: number;
  budgetUsd: number | null;
  /** Under a budget: what each wave that may still be open had cost when it last settled. */
  costs?: Record<string, number>;
  paused: boolean;
  /** A run's cost was unknown, and nobody has said to go on. `unpricedAt` is when the latest such run ended. */
  unpriced?: boolean;
  unpricedAt?: number;
  cancelled?: boolean;
  stop: SeriesStop | null;
  stopCount: number;
  /** `finished` is false if the series left work that needs a person. */
  ended: { why: string; finished: boolean; at: number } | null;
  /** The receipts of the latest requests only. */
  receipts: Receipt[];
  watch?: WatchState;
}

/** What the workflow of every series is started with. */
export interface SeriesInput {
  identity: SeriesIdentity;
  settings: Pick<Settings, 'config' | 'flags'>;
  state: SeriesState;
}

export interface WatchInput extends SeriesInput {
  order: StandingOrder;
}

export type SeriesEntry =
  | { type: 'state'; state: SeriesState }
  /** A `resume` has brought the operator's current configuration. */
  | { type: 'configured'; config: Config }
  | { type: 'carried' };

/** The last entry of a type, which holds all that the earlier ones did. */
export function latest<Entry extends { type: string }, Type extends Entry['type']>(
  entries: readonly Entry[],
  type: Type,
): Extract<Entry, { type: Type }> | undefined {
  return entries.findLast((entry): entry is Extract<Entry, { type: Type }> => entry.type === type);
}

export const waveOfSeries = (series: string, number: number): string => `${series}.${number}`;

export const latestWave = ({ identity, state }: Pick<SeriesInput, 'identity' | 'state'>): string =>
  waveOfSeries(identity.name, state.waves);

export const nextWave = ({ identity, state }: Pick<SeriesInput, 'identity' | 'state'>): string =>
  waveOfSeries(identity.name, state.waves + 1);

/** The waves that commands show as the series' own, oldest first. A watch leaves its closed ones behind. */
export function shownWaves({ identity, state: { waves, watch } }: Pick<SeriesRecord, 'identity' | 'state'>): string[] {
  const all = Array.from({ length: waves }, (_, index) => waveOfSeries(identity.name, index + 1));
  if (!watch) return all;
  return all.filter((name, index) => index >= waves - RECENT_WAVES || watch.open.some(({ wave }) => wave === name));
}

export function newSeries(kind: SeriesKind, title: string, budgetUsd: number | null, now: number): SeriesState {
  return {
    kind,
    title,
    startedAt: now,
    waves: 0,
    running: false,
    heard: null,
    resting: false,
    spentUsd: 0,
    budgetUsd,
    paused: false,
    stop: null,
    stopCount: 0,
    ended: null,
    receipts: [],
    ...(kind === 'watch' && { watch: NEW_WATCH }),
  };
}

/** A series' record, from its latest run's history. */
export interface SeriesRecord extends Health {
  identity: SeriesIdentity;
  state: SeriesState;
  /** For a war room, the name of its folder, which all its runs share. */
  room: string | null;
  /** For a campaign, the rows that have yet to be given to a wave. */
  upcoming: string[];
  /** For a watch, its standing order, and the open disclosures of its closed waves. */
  order?: StandingOrder;
  inherited?: InheritedDisclosure[];
  flags: Settings['flags'];
  build: Build;
}
