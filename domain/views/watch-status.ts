import { pick } from 'es-toolkit';
import { rowName } from '../base/ids.js';
import { count } from '../base/text.js';
import type { SeriesRecord } from '../series/state.js';
import { isSettled, type Spine } from '../wave/spine.js';
import { haltOf, type RowStatus, resumeCommands, type WaveStatus } from './status.js';

const ENDED_ROWS_SHOWN = 10;

export const DAY_SPENT = 'The budget of the last 24 hours is spent. It goes on as that frees up.';

export const hasEnded = ({ state }: RowStatus): boolean => ['landed', 'parked', 'abandoned'].includes(state);

/** Turns the status that any series has into a watch's. */
export function asWatch(status: WaveStatus, record: SeriesRecord, spines: readonly Spine[]): WaveStatus {
  const { identity, state, order, inherited = [], unhandledSignals, terminated } = record;
  const { name } = identity;
  const { watch, ended } = state;
  if (!watch || !order || !status.series) return status;
  const halted = ended ? null : haltOf(state, state.spentUsd);
  const past = status.rows.filter(hasEnded).sort((a, b) => (b.changedAt ?? 0) - (a.changedAt ?? 0));
  const hidden = new Set(past.slice(ENDED_ROWS_SHOWN));
  const open = spines.filter(({ archived }) => !archived);
  const next = status.next
    .filter((command) => !command.startsWith('wave resume'))
    .map((command) => (command.startsWith('wave land ') ? `wave land ${name}` : command));
  return {
    ...status,
    settled: spines.every(isSettled) && (ended !== null || terminated || (state.resting && !unhandledSignals)),
    halted,
    waitingForLane: open.some(({ view }) => view.lane === 'waiting'),
    costUsd: state.spentUsd,
    rows: status.rows.filter((row) => !hidden.has(row)),
    disclosures: [...inherited, ...open.flatMap(({ rows }) => rows.flatMap(({ record }) => record.disclosures))],
    next: [...resumeCommands(name, halted), ...new Set(next)],
    series: {
      ...status.series,
      watch: {
        labels: order.store.eligibility,
        maxOpen: order.maxOpen,
        waves: state.waves,
        ...pick(watch, ['waiting', 'left', 'limit', 'totalUsd']),
        outage: watch.trouble?.isOutage ? watch.trouble.text : null,
      },
    },
  };
}

/** Why the watch is not taking the labelled issues. */
export function watchRemarks({ series }: WaveStatus): string[] {
  if (!series?.watch || series.ended) return [];
  const { limit, left, maxOpen, outage } = series.watch;
  return [
    limit === 'budget' && DAY_SPENT,
    limit === 'review' && `It takes no more while ${count(maxOpen, 'row waits', 'rows wait')} for you (--max-open).`,
    outage && `It waits for the tracker: ${outage}`,
    ...left.map(({ id, why }) => `${rowName(id)} is not taken: ${why}.`),
  ].filter((remark) => typeof remark === 'string');
}
