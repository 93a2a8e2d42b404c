import type { Spine, SpineRow } from '../../domain/wave/spine.js';
import type { RowStatus, WaveStatus } from '../../domain/wave/status.js';
import { awaitedAction } from '../../domain/wave/status.js';
import { storyOf } from '../../domain/wave/story.js';
import type { RowPage } from './model.js';
import { landableRows, lineOf } from './overview.js';
import type { Reading } from './reader.js';

export function rowPageOf(spine: Spine, status: WaveStatus, row: SpineRow, reading: Pick<Reading, 'series'>): RowPage {
  const { spec, view } = row;
  const rowStatus = status.rows[spine.rows.indexOf(row)] as RowStatus;
  const to = view.saved ?? view.head;
  const story = storyOf(spine, spec.id, status);
  const asker =
    rowStatus.stop?.reason === 'worker-question' ? view.reports.at(-1)?.report : view.reviews.at(-1)?.verdict;
  return {
    ...story,
    asked: story.question?.options.length ? (asker?.questions ?? []) : [],
    held: view.held,
    line: lineOf(rowStatus, status, row),
    advised: awaitedAction(rowStatus, status.rows),
    mayLand: landableRows(spine, status, reading).includes(spec.id),
    ended: spine.terminated || status.status === 'closed',
    range: view.anchor && to ? { from: view.anchor, to } : null,
    reviewedHead: (view.reviews.findLast(({ head }) => head === view.head) ?? view.reviews.at(-1))?.head ?? null,
    settled: view.disclosures.filter(({ disposition }) => disposition !== 'open'),
    worktree: null,
    hasRuns: view.runs.length > 0,
  };
}
