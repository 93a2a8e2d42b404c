import { clip, count, oneLine, printable } from '../../domain/base/text.js';
import { openDisclosures } from '../../domain/row/disclosures.js';
import { isDropped, type RowRecord } from '../../domain/row/record.js';
import { lastKeptReport } from '../../domain/row/round-changes.js';
import { seriesStatus } from '../../domain/views/series-status.js';
import { awaitedAction, type RowStatus, statusOf, type WaveStatus } from '../../domain/views/status.js';
import { standingOf } from '../../domain/views/story.js';
import { DAY_SPENT, watchRemarks } from '../../domain/views/watch-status.js';
import { detail, duration, money, seriesInBrief, trainRemarks } from '../../domain/views/wording.js';
import type { Spine, SpineRow } from '../../domain/wave/spine.js';
import { clearanceInWords, landableOf, takesLand } from './landing.js';
import type { Ask, Landable, Overview, RowLine, Tone, WaveCard } from './model.js';
import type { Reading } from './reader.js';

function labelOf(row: RowStatus, wave: WaveStatus, group: RowLine['group']): [string, Tone] {
  const reason = row.stop?.reason ?? '';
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

function droppedWords({ state, reason, rulings }: RowStatus & Pick<RowRecord, 'rulings'>): string {
  const by = rulings.findLast(({ action }) => action === 'park' || action === 'abandon')?.by;
  return `It was ${state}${by ? ` by ${by}` : ''}${reason ? `: ${reason}` : '.'}`;
}

export function lineOf(row: RowStatus, wave: WaveStatus, { record }: SpineRow): RowLine {
  const standing = standingOf(row, wave);
  // Its work goes into another row's PR, so it never lands by itself.
  const isHandedIn = standing.group === 'ready' && !row.pr;
  // Its landing has failed, and only another yes tries again.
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
    done: isDropped(record) ? droppedWords({ ...row, rulings: record.rulings }) : (tone === 'good' && summary) || more,
  }[group];
  const unsettled = record.disclosures.filter(({ disposition }) => disposition === 'open').length;
  return {
    wave: wave.name,
    id: row.id,
    title: printable(row.title),
    group,
    label,
    tone,
    words: clip(oneLine(clearance ?? words), 240),
    cost: money(row),
    unsettled,
  };
}

function landableRows(spine: Spine, status: WaveStatus, reading: Reading): Landable[] {
  return takesLand(spine, status, reading) ? landableOf(status.rows, status) : [];
}

function headlineOf({ status, halted, series, elapsedSeconds, trains }: WaveStatus): string {
  const isChecked = trains.some(({ state, rows }) => state === 'passed' && rows.length > 1);
  const facts = [
    status === 'draft' ? 'not started' : duration(elapsedSeconds),
    series && seriesInBrief(series),
    status === 'closed' ? (series ? 'ended' : 'closed') : halted && (halted === 'budget' ? 'budget spent' : 'paused'),
    isChecked && 'checked together',
  ];
  return facts.filter(Boolean).join(' · ');
}

function cardOf(status: WaveStatus, own: Pick<WaveCard, 'parent' | 'landable' | 'ended'>): WaveCard {
  const { name, title, costUsd, budgetUsd, fault, series, halted, finished } = status;
  return {
    ...own,
    ...{ name, title: printable(title), costUsd, budgetUsd, fault },
    kind: series?.kind ?? 'wave',
    headline: headlineOf(status),
    cost: money(status),
    remarks: series ? [series.ended ?? [], watchRemarks(status)].flat() : [...trainRemarks(status), ...status.notices],
    may: {
      pause: !own.ended && !own.parent && !halted && !finished && status.status === 'ready',
      close: !own.ended && !series && status.next.includes(`wave close ${name}`),
    },
    unsettled: series ? [] : openDisclosures(status).map(({ ref }) => ref),
  };
}

function asksOf({ name: wave, title, halted, series, questions }: WaveStatus, hasParent: boolean): Ask[] {
  const asks: Ask[] = [];
  // The pause and the budget of a series' wave are the series' own.
  if (halted && !hasParent) {
    const spent = series?.watch ? DAY_SPENT : 'Its budget is spent, so no agent starts.';
    const text = halted === 'budget' ? spent : 'It is paused, so no new agent starts.';
    asks.push({ wave, title, kind: halted, id: '', text });
  }
  if (series?.stop) {
    const { id, question: text, action } = series.stop;
    asks.push({ wave, title, kind: action === 'resume' ? 'go-on' : 'room', id, text });
  }
  for (const { id, row, question } of series ? [] : questions)
    asks.push({ wave, title: `${row} asks`, kind: 'agent', id, text: question });
  return asks;
}

export function overviewOf(reading: Reading, now: number): Pick<Overview, 'waves' | 'asks' | 'rows'> {
  const overview: Pick<Overview, 'waves' | 'asks' | 'rows'> = { waves: [], asks: [], rows: [] };
  const add = (status: WaveStatus, own: Parameters<typeof cardOf>[1]): void => {
    overview.waves.push(cardOf(status, own));
    if (!own.ended) overview.asks.push(...asksOf(status, own.parent !== null));
  };
  for (const record of reading.series) {
    const own = reading.spines.filter(({ wave }) => wave.parent === record.identity.name);
    const landable = record.state.watch
      ? own.flatMap((spine) => landableRows(spine, statusOf(spine, now), reading))
      : [];
    const ended = Boolean(record.state.ended) || record.terminated;
    add(seriesStatus(record, own, now), { parent: null, landable: landable, ended });
    const { length } = record.inherited ?? [];
    if (length)
      overview.waves.at(-1)?.remarks.push(`${count(length, 'disclosure')} of closed waves to settle: \`wave inbox\``);
  }
  for (const spine of reading.spines) {
    const status = statusOf(spine, now);
    const ended = spine.terminated || status.status === 'closed';
    add(status, {
      parent: spine.wave.parent ?? null,
      landable: landableRows(spine, status, reading),
      ended,
    });
    overview.rows.push(...status.rows.map((row, index) => lineOf(row, status, spine.rows[index] as SpineRow)));
  }
  return overview;
}
