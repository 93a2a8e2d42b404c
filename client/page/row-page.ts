import { isDropped } from '../../domain/row/record.js';
import { roundReturnedTo } from '../../domain/row/round-changes.js';
import { awaitedAction, type RowStatus, type WaveStatus } from '../../domain/views/status.js';
import { storyOf } from '../../domain/views/story.js';
import type { Spine, SpineRow } from '../../domain/wave/spine.js';
import { clearanceInWords, landableOf, takesLand } from './landing.js';
import type { RowPage } from './model.js';
import { lineOf } from './overview.js';
import type { Reading } from './reader.js';

export function rowPageOf(spine: Spine, status: WaveStatus, row: SpineRow, reading: Pick<Reading, 'series'>): RowPage {
  const { spec, record } = row;
  const rowStatus = status.rows[spine.rows.indexOf(row)] as RowStatus;
  const saved = isDropped(record) ? record.saved : null;
  // That ref's name ends in its commit's hash.
  const to = saved?.split('/').at(-1) ?? rowStatus.head;
  const story = storyOf(spine, spec.id, status);
  const returnedTo = roundReturnedTo(record)?.iteration ?? null;
  const asker =
    rowStatus.stop?.reason === 'worker-question' ? record.reports.at(-1)?.report : record.reviews.at(-1)?.verdict;
  return {
    ...story,
    asked: story.question?.options.length ? (asker?.questions ?? []) : [],
    clearance: clearanceInWords(rowStatus, status),
    line: lineOf(rowStatus, status, row),
    advised: awaitedAction(rowStatus, status.rows),
    landable: takesLand(spine, status, reading) ? landableOf([rowStatus], status) : [],
    ended: spine.terminated || status.status === 'closed',
    range: story.anchor && to ? { from: story.anchor, to } : null,
    saved,
    returnedTo,
    earlier: story.rounds
      .slice(0, returnedTo ?? undefined)
      .flatMap(({ number: round, change }) =>
        change && change.head !== to ? { round, from: change.anchor, to: change.head } : [],
      )
      .reverse(),
    reviewedHead: (record.reviews.findLast(({ head }) => head === story.head) ?? record.reviews.at(-1))?.head ?? null,
    settled: record.disclosures.filter(({ disposition }) => disposition !== 'open'),
    worktree: null,
    hasRuns: record.runs.length > 0,
  };
}
