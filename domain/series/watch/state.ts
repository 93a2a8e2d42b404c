// A watch takes each issue that someone labels, for as long as it runs. It puts the issues into waves of its own, which
// close themselves, and it keeps to a budget for each day and a limit on the rows that wait for a person (limits.ts).
// An issue is taken only if a person with write access stands behind its text (vouching.ts).

import type { StoreConfig } from '../../config/store.js';
import type { Disclosure } from '../../row/ledger.js';
import type { SeriesWave } from '../../wave/input.js';

/** What a person agrees to once, for as long as the watch runs. The daily budget is the series' `budgetUsd`. */
export interface StandingOrder {
  /** `store.eligibility` holds the watched labels. */
  store: StoreConfig;
  maxOpen: number;
}

export type Limit = 'budget' | 'review';

/** No field grows with the number of issues that the watch has finished. */
export interface WatchState {
  /** The open waves, oldest first, each with what has been counted of its cost. */
  open: { wave: string; countedUsd: number }[];
  /** What has been spent lately, by the hour since the epoch. */
  hours: Record<string, number>;
  totalUsd: number;
  /** The issues that were taken, each with the time of its labelling. Only a later labelling takes one again. */
  taken: Record<string, number>;
  /** How many labelled issues have yet to be taken, and the first of them. */
  waiting: number;
  upcoming: string[];
  /** Some of the labelled issues that were looked at and left. */
  left: { id: string; why: string }[];
  /** The limit that keeps the watch from going on. */
  limit: Limit | null;
  /** When a person was last told of each limit. */
  told: Partial<Record<Limit, number>>;
  /** Why the watch cannot look at the tracker. An outage passes by itself. */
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
  /** What was spent in the last 24 hours. */
  spentUsd: number;
  /** The look found nothing to do. */
  resting: boolean;
  /** A new wave, for the issues that no open wave can take. */
  start?: SeriesWave;
}

/** What a watch's status has that no other series' has. A watch's `costUsd` is that of the last 24 hours. */
export interface WatchStatus extends Pick<WatchState, 'waiting' | 'left' | 'limit' | 'totalUsd'> {
  labels: string[];
  maxOpen: number;
  /** How many waves have been started. */
  waves: number;
  outage: string | null;
}

/** A disclosure that was open when its wave closed itself. */
export interface InheritedDisclosure extends Disclosure {
  wave: string;
  /** The title of the disclosure's row. */
  title: string;
}
