import type { StoreConfig } from '../../config/store.js';
import type { Disclosure } from '../../row/ledger.js';
import type { SeriesWave } from '../../wave/input.js';

/** What a person agrees to once, for as long as the watch runs. Its daily budget is the series' own. */
export interface StandingOrder {
  /** Its `eligibility` holds the labels. */
  store: StoreConfig;
  maxOpen: number;
}

export type Limit = 'budget' | 'review';

/** Nothing in it grows with the number of issues that are behind it. */
export interface WatchState {
  /** Its open waves, oldest first, each with what has been counted of its cost. */
  open: { wave: string; countedUsd: number }[];
  /** What it has spent lately, by the hour since the epoch. */
  hours: Record<string, number>;
  totalUsd: number;
  /** The labelled issues that it has taken, each with the time of the labelling. Only a later one takes it again. */
  taken: Record<string, number>;
  /** How many labelled issues have yet to be taken, and the first of them. */
  waiting: number;
  upcoming: string[];
  /** Some of those that it has looked at and left. */
  left: { id: string; why: string }[];
  /** What keeps it from going on. */
  limit: Limit | null;
  /** When it last told a person of each limit. */
  told: Partial<Record<Limit, number>>;
  /** Why it cannot look at the tracker. An outage passes by itself. */
  trouble: { text: string; isOutage: boolean } | null;
}

export const NEW_WATCH: WatchState = {
  open: [],
  hours: {},
  totalUsd: 0,
  taken: {},
  waiting: 0,
  upcoming: [],
  left: [],
  limit: null,
  told: {},
  trouble: null,
};

/** What one look at the waves and the tracker has found. */
export interface WatchLook {
  watch: WatchState;
  /** In the last 24 hours. */
  spentUsd: number;
  /** It found nothing to do. */
  resting: boolean;
  /** Issues that no open wave can take. */
  start?: SeriesWave;
}

/** What a watch's status has that no other series' has. Its `costUsd` is that of the last 24 hours. */
export interface WatchStatus extends Pick<WatchState, 'waiting' | 'left' | 'limit' | 'totalUsd'> {
  labels: string[];
  maxOpen: number;
  /** How many waves it has started. */
  waves: number;
  outage: string | null;
}

/** A disclosure that was open when its wave closed itself. */
export interface InheritedDisclosure extends Disclosure {
  wave: string;
  /** Of its row. */
  title: string;
}
