// A row as the page shows it: its line in the list, and its own view.

import { clip, oneLine, printable } from '../../domain/base/text.js';
import { openDisclosures } from '../../domain/row/disclosures.js';
import { currentReview, isDropped, type RowRecord } from '../../domain/row/record.js';
import { lastKeptReport, roundReturnedTo } from '../../domain/row/round-changes.js';
import type { SeriesRecord } from '../../domain/series/state.js';
import { awaitedAction, type RowStatus, type WaveStatus } from '../../domain/views/status.js';
import { standingOf, storyOf } from '../../domain/views/story.js';
import { detail, moneyIfAny } from '../../domain/views/wording.js';
import type { Spine, SpineRow } from '../../domain/wave/spine.js';
import { isOver } from '../../domain/wave/spine.js';
import { clearanceInWords, landableOf } from './landing.js';
import type { RowLine, RowPage, Tone } from './model.js';

function labelOf(row: RowStatus, wave: WaveStatus, group: RowLine['group']): [string, Tone] {
  const reason = row.stop?.reason ?? '';
  if (row.nothingToDo) return ['Nothing to do', 'good'];
  if (clearanceInWords(row, wave)) {
    if (row.landing?.is === 'clear') return ['Landing', 'busy'];
    if (group === 'needs-you') return ['Not landed', 'bad'];
    if (group === 'ready' && row.landing?.why) return ['Not landed', 'person'];
  }
  if (group === 'ready') return ['Ready', 'good'];
  if (group === 'running') return ['Running', 'busy'];
  if (group === 'waiting') return ['Waiting', 'quiet'];
  if (group === 'done')
    return row.state === 'landed' ? ['Landed', 'good'] : [row.state === 'parked' ? 'Parked' : 'Abandoned', 'quiet'];
  if (reason.includes('question')) return ['Question', 'person'];
  if (reason === 'taken') return ['With you', 'person'];
  if (row.stop?.options[0] === 'approve') return ['Approval', 'person'];
  if (row.stop) return ['Stuck', 'bad'];
  return [awaitedAction(row, wave.rows) === 'approve' ? 'On hold' : 'Blocked', 'person'];
}

const sentence = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** A stop's question ends with the answers on offer, which the page shows as buttons. */
function withoutOptions(text: string, questions: { options: string[] }[]): string {
  return questions.reduce((rest, { options }) => rest.replace(` (${options.join(' / ')})`, ''), text);
}

function droppedWords({ state, reason }: RowStatus, { rulings }: RowRecord): string {
  const by = rulings.findLast(({ action }) => action === 'park' || action === 'abandon')?.by;
  return `It was ${state}${by ? ` by ${by}` : ''}${reason ? `: ${reason}` : '.'}`;
}

export function lineOf(row: RowStatus, wave: WaveStatus, { record }: SpineRow): RowLine {
  const standing = standingOf(row, wave);
  // A ready row with no PR has handed its work to another row's PR, and never lands by itself.
  const isHandedIn = standing.group === 'ready' && !row.pr && !row.nothingToDo;
  // After a failed landing, only another yes from a person tries again.
  const hasFailed = standing.group === 'waiting' && row.landing?.is === 'ready';
  const group = isHandedIn ? 'done' : hasFailed ? 'needs-you' : standing.group;
  const [label, tone] = isHandedIn ? (['Handed in', 'good'] as const) : labelOf(row, wave, group);
  const more = detail(row, wave);
  const summary = lastKeptReport(record)?.summary;
  const clearance = label === 'Ready' ? null : clearanceInWords(row, wave);
  const asked = [record.reports.at(-1)?.report, record.reviews.at(-1)?.verdict].flatMap(
    (result) => result?.questions ?? [],
  );
  const words = {
    'needs-you': row.stop ? withoutOptions(row.stop.question, asked) : `Waiting ${more}`,
    ready: summary ?? more,
    running: sentence(
      more.replace(/^(Worker|Reviewer)/, 'the $1 is at work').replace(/^checks/, 'the checks are running'),
    ),
    waiting: more === 'starting' ? 'Starting' : `Waiting ${more}`,
    done: isDropped(record) ? droppedWords(row, record) : (tone === 'good' && summary) || more,
  }[group];
  return {
    wave: wave.name,
    id: row.id,
    title: printable(row.title),
    group,
    label,
    tone,
    words: clip(oneLine(row.nothingToDo?.reason ?? clearance ?? words), 240),
    cost: moneyIfAny(row),
    unsettled: openDisclosures(record).length,
  };
}

export function rowPageOf(spine: Spine, status: WaveStatus, row: SpineRow, series: SeriesRecord[]): RowPage {
  const { spec, record } = row;
  const rowStatus = status.rows[spine.rows.indexOf(row)] as RowStatus;
  const saved = isDropped(record) ? record.saved : null;
  // The saved ref's name ends in its commit's hash.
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
    landable: landableOf(spine, status, series, [rowStatus]),
    ended: isOver(spine),
    range: story.anchor && to ? { from: story.anchor, to } : null,
    saved,
    returnedTo,
    earlier: story.rounds
      .slice(0, returnedTo ?? undefined)
      .flatMap(({ number: round, change }) =>
        change && change.head !== to ? { round, from: change.anchor, to: change.head } : [],
      )
      .reverse(),
    reviewedHead: currentReview(record)?.head ?? null,
    settled: record.disclosures.filter(({ disposition }) => disposition !== 'open'),
    worktree: null,
    hasRuns: record.runs.length > 0,
  };
}
