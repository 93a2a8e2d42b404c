import { isDropped } from '../../domain/row/record.js';
import type { Spine, SpineRow } from '../../domain/wave/spine.js';
import type { RowStatus, WaveStatus } from '../../domain/wave/status.js';
import { awaitedAction } from '../../domain/wave/status.js';
import { storyOf } from '../../domain/wave/story.js';
import type { RowPage } from './model.js';
import { landableRows, lineOf } from './overview.js';
import type { Reading } from './reader.js';

export function rowPageOf(spine: Spine, status: WaveStatus, row: SpineRow, reading: Pick<Reading, 'series'>): RowPage {
  const { spec, record } = row;
  const rowStatus = status.rows[spine.rows.indexOf(row)] as RowStatus;
  const saved = isDropped(record) ? record.saved : null;
  // That ref's name ends in its commit's hash.
  const to = saved?.split('/').at(-1) ?? rowStatus.head;
  const story = storyOf(spine, spec.id, status);
  const asker =
    rowStatus.stop?.reason === 'worker-question' ? record.reports.at(-1)?.report : record.reviews.at(-1)?.verdict;
  return {
    ...story,
    asked: story.question?.options.length ? (asker?.questions ?? []) : [],
    held: rowStatus.held,
    line: lineOf(rowStatus, status, row),
    advised: awaitedAction(rowStatus, status.rows),
    mayLand: landableRows(spine, status, reading).some(([id]) => id === spec.id),
    ended: spine.terminated || status.status === 'closed',
    range: story.anchor && to ? { from: story.anchor, to } : null,
    saved,
    earlier: story.rounds
      .flatMap(({ number, head }) =>
        story.anchor && head && head !== to ? { round: number, from: story.anchor, to: head } : [],
      )
      .reverse(),
    reviewedHead: (record.reviews.findLast(({ head }) => head === story.head) ?? record.reviews.at(-1))?.head ?? null,
    settled: record.disclosures.filter(({ disposition }) => disposition !== 'open'),
    worktree: null,
    hasRuns: record.runs.length > 0,
  };
}
