import { rounded, sum } from '../../base/numbers.js';
import { count } from '../../base/text.js';
import { whyShut } from '../../wave/additions.js';
import type { Notice } from '../../wave/notices.js';
import { isLive, isOver, isSettled, type Spine, spentOf } from '../../wave/spine.js';
import { isHalted } from '../../wave/view.js';
import type { Limit, WatchState } from './state.js';

const HOUR = 3_600_000;
const DAY = 24 * HOUR;
/** A watch's wave takes no more rows than this, so that it can close and its history can go. */
export const ROWS_A_WAVE = 25;

/** Adds what the waves have spent since the last look to this hour, and lets go of the waves that are over or lost. */
export function countSpending(watch: WatchState, spines: readonly Spine[], now: number): WatchState {
  const counted = watch.open.flatMap(({ wave, countedUsd }) => {
    const spine = spines.find((other) => other.wave.name === wave);
    return spine ? { spine, before: countedUsd, after: Math.max(countedUsd, rounded(spentOf(spine), 6)) } : [];
  });
  const added = sum(counted.map(({ before, after }) => after - before));
  const hour = Math.floor(now / HOUR);
  // An hour counts until its end is a day ago, so that no 24 hours can hold two budgets.
  const hours = Object.fromEntries(Object.entries(watch.hours).filter(([then]) => Number(then) >= hour - 24));
  if (added > 0) hours[hour] = rounded((hours[hour] ?? 0) + added, 6);
  const open = counted.flatMap(({ spine, after }) =>
    isOver(spine) ? [] : { wave: spine.wave.name, countedUsd: after },
  );
  return { ...watch, open, hours, totalUsd: rounded(watch.totalUsd + added, 6) };
}

export const spentToday = ({ hours }: WatchState): number => rounded(sum(Object.values(hours)), 6);

/**
 * The budget that a wave should be given now, or null if it has it. Each wave may spend all that is left, since only
 * one has the lane. A resting wave follows in steps of a tenth, or its history would grow with other waves' agents.
 */
export function allowanceFor(spine: Spine, dayUsd: number, todayUsd: number): number | null {
  const spent = spentOf(spine);
  const left = Math.max(0, dayUsd - todayUsd);
  const wanted = rounded(spent + left, 6);
  const { budgetUsd } = spine.view;
  const isSpent = (amount: number | null): boolean => isHalted({ paused: false, budgetUsd: amount }, spent + 1e-6);
  if (isSpent(wanted)) return isSpent(budgetUsd) ? null : Math.max(0, wanted - 1e-6);
  const step = isSettled(spine) && !isSpent(budgetUsd) ? dayUsd / 10 : 1e-4;
  return budgetUsd === null || Math.abs(wanted - budgetUsd) >= step ? wanted : null;
}

/** How many more issues the watch may take. A row at work counts too: it is about to wait for a person. */
export function freePlaces(open: readonly Spine[], maxOpen: number): number {
  // Rows that kept joining the wave in flight would keep the lane from an earlier one.
  if (open.some(({ view }) => view.lane === 'waiting')) return 0;
  return Math.max(0, maxOpen - open.flatMap(({ rows }) => rows).filter(isLive).length);
}

/** The wave that new rows join, if the latest can take any. */
export function joinable(open: readonly Spine[]): Spine | null {
  const latest = open.at(-1);
  const isOpen = latest && !whyShut(latest.wave, latest.view) && !latest.view.paused;
  return isOpen && latest.rows.length < ROWS_A_WAVE ? latest : null;
}

/** The notice that is due, if one is: at most one a day for each limit. */
export function limitNotice(name: string, { limit, told, waiting }: WatchState, now: number): Notice | null {
  if (!limit || now - (told[limit] ?? 0) < DAY) return null;
  const texts: Record<Limit, string> = {
    budget: `has spent its budget for the day, and goes on as that frees up. To raise it: wave resume ${name} --budget-usd <more>`,
    review: `takes no more until a row is landed or parked, and has ${count(waiting, 'issue')} waiting. Next: wave status ${name}`,
  };
  return { event: 'limit', wave: name, row: null, text: `Watch ${name} ${texts[limit]}` };
}
