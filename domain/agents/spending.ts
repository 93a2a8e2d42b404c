import { rounded, sum } from '../base/numbers.js';
import type { Prices } from '../config/executors.js';
import type { Usage } from './outcome.js';

/** Tokens and their cost. `input` includes `cached`. */
export interface Meter {
  input: number;
  cached: number;
  output: number;
  costUsd: number | null;
  /** The cost leaves out a part that has no price. */
  partial?: true;
}

/** One reply of a model. `output` includes its reasoning, and `costUsd` is the CLI's own figure. */
export interface ModelReply extends Meter {
  model?: string;
  /** How many input tokens were written to the cache, and how many of those are kept for an hour. */
  written?: number;
  writtenForAnHour?: number;
  /** The reply was cut off before the CLI counted it. */
  estimated?: true;
  /** A placeholder for replies of which the CLI says nothing. */
  unread?: true;
  /** The tokens are those of several replies. */
  summed?: true;
  /** The agent gave its cost apart from its tokens, so no price can replace that figure. */
  billed?: true;
}

/** What a CLI says about money in one start. */
export interface Metering {
  /** The usage of this start alone. */
  own: Meter;
  /** The usage of the conversation so far, earlier starts included. */
  total?: Meter;
}

export const NOTHING_METERED: Meter = { input: 0, cached: 0, output: 0, costUsd: null };

export const UNREAD_REPLIES: ModelReply = { ...NOTHING_METERED, unread: true };

export const isKnown = ({ costUsd, partial }: Pick<Meter, 'costUsd' | 'partial'>): boolean =>
  costUsd !== null && !partial;

type Amount = Exclude<keyof Meter, 'partial'>;

export function sumMeters(meters: Meter[]): Meter {
  const total = (field: Amount): number => sum(meters.map((meter) => meter[field]));
  const priced = meters.some(({ costUsd }) => costUsd !== null);
  return {
    input: total('input'),
    cached: total('cached'),
    output: total('output'),
    costUsd: priced ? total('costUsd') : null,
    ...(priced && !meters.every(isKnown) && { partial: true }),
  };
}

/** What has been counted of a conversation. */
export interface Counted {
  /** The CLI's last total. */
  total: Meter;
  /** The starts since that total, which were cut off before they gave one. */
  since: Meter;
  /** For an agent that reports only a running total: the last one that it reported. */
  tally?: Meter;
}

export const NOTHING_COUNTED: Counted = { total: NOTHING_METERED, since: NOTHING_METERED };

/** What has been counted of a conversation after one more start. */
export function countedAfter(before: Counted, { total }: Metering, spent: Meter): Counted {
  return total ? { total, since: NOTHING_METERED } : { ...before, since: sumMeters([before.since, spent]) };
}

/** A run's usage. The cost adds up the starts that have a known cost, and is null if none has. */
export function usageOf(starts: Meter[]): Usage {
  const { input, output, costUsd } = sumMeters(starts);
  const cost = costUsd === null ? null : rounded(costUsd, 8);
  const tokens = { inputTokens: Math.round(input), outputTokens: Math.round(output) };
  return { ...tokens, costUsd: starts.length > 0 ? cost : 0, ...(!starts.every(isKnown) && { partial: true }) };
}

/** What one start adds to a conversation. */
export function addedBy(before: Counted, { own, total }: Metering): Meter {
  if (!total) return own;
  const unexplained = total.input - before.total.input - own.input;
  // If the new total is too small to hold the old one and this start, the CLI began counting again from zero.
  if (unexplained < 0) return total;
  // Claude Code's total takes in a start that was ended by SIGTERM, but not one that was killed.
  const share = before.since.input && Math.min(1, unexplained / before.since.input);
  const added = (field: Amount): number =>
    Math.max(0, (total[field] ?? 0) - (before.total[field] ?? 0) - share * (before.since[field] ?? 0));
  const costUsd = total.costUsd === null ? null : added('costUsd');
  return { input: added('input'), cached: added('cached'), output: added('output'), costUsd };
}

export function priceOf({ input, cached, output }: Meter, prices: Prices): number {
  return (
    ((input - cached) * prices.input + cached * (prices.cachedInput ?? prices.input) + output * prices.output) / 1e6
  );
}
