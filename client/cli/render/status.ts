import { describeLowDisk } from '../../../adapters/system/disk.js';
import { isCutNote } from '../../../domain/agents/shorten.js';
import { rowName } from '../../../domain/base/ids.js';
import { blocks } from '../../../domain/base/markdown.js';
import { clip, count, oneLine } from '../../../domain/base/text.js';
import { type Crash, isLooping, PROCESS_NAMES } from '../../../domain/views/crashes.js';
import type { RowStatus, WaveStatus } from '../../../domain/views/status.js';
import { watchRemarks } from '../../../domain/views/watch-status.js';
import {
  describeWord,
  detail,
  duration,
  headline,
  moneyIfAny,
  saidTo,
  stateInWords,
  trainRemarks,
  whyPassedOver,
} from '../../../domain/views/wording.js';
import type { Status } from '../../read/status.js';
import { aligned, clipToWidth, hints, indented } from './columns.js';

type Shown = RowStatus & { lastAction?: string | null };

const KINDS = { campaign: 'Campaign', room: 'War room', watch: 'Watch' };
const MOST_NOTICES = 5;

function fullDetail(row: Shown, wave: WaveStatus): string {
  const working = stateInWords(row, wave) === 'working';
  const elapsed = working && row.startedAt !== null && duration((Date.now() - row.startedAt) / 1000);
  return [detail(row, wave), elapsed, moneyIfAny(row), row.lastAction && clipToWidth(row.lastAction, 70)]
    .filter(Boolean)
    .join(' · ');
}

export const heading = (wave: WaveStatus): string =>
  `${wave.series ? KINDS[wave.series.kind] : 'Wave'} ${wave.name}: ${headline(wave)}`;

export function rowLines(wave: WaveStatus, rows: readonly Shown[] = wave.rows): string[] {
  return aligned(
    rows.map((row) => [rowName(row.id), clipToWidth(row.title, 40), stateInWords(row, wave), fullDetail(row, wave)]),
  );
}

function crashRemarks(crashes: Crash[]): string[] {
  return Object.entries(PROCESS_NAMES).flatMap(([process, name]) => {
    const own = crashes.filter((crash) => crash.process === process);
    const last = own.at(-1);
    if (!last) return [];
    const [ago, pause] = [(Date.now() - last.diedAt) / 1000, (last.restartAt - Date.now()) / 1000];
    const died = `The ${name} died ${own.length > 1 ? `${own.length} times, last ` : ''}${duration(ago)} ago`;
    if (!isLooping(last)) return `${died}, and Wave restarted it.`;
    return `${died}. Wave restarts it after longer and longer pauses${pause > 0 ? `, next in ${duration(pause)}` : ''}. See ${last.log}`;
  });
}

/** Names the rows that a landing passed over. A reason is added only for a row whose own line gives none. */
function passedOverRemarks(wave: WaveStatus): string[] {
  const rows = wave.rows.filter(({ id }) => wave.passedOver.includes(id));
  const unexplained = rows.filter((row) => stateInWords(row, wave) === 'ready' && !row.landing?.why);
  return rows.length
    ? [
        `Passed over by the landing: ${wave.passedOver.join(', ')}.`,
        ...unexplained.map((row) => `  ${rowName(row.id)}: ${whyPassedOver(row)}`),
      ]
    : [];
}

/** What was asked of a row and is not done. Comments that wait are listed apart. */
function openWords({ id, words, comments }: RowStatus): string[] {
  const open = words.filter(({ text, receipt }) => receipt.is !== 'done' && !comments.includes(text));
  return open.slice(-3).map((word) => `${rowName(id)}: ${describeWord(word)}`);
}

export function renderStatus(wave: WaveStatus & Partial<Omit<Status, keyof WaveStatus>>): string {
  const cutShort = wave.rows.filter(({ stop }) => stop && oneLine(stop.question).length > 100);
  const open = wave.disclosures.filter(({ disposition }) => disposition === 'open');
  const notices = [...wave.notices, ...wave.rows.flatMap(({ id, notices }) => notices.map((text) => `${id}: ${text}`))];
  const { upcoming = [], watch } = wave.series ?? {};
  const more = (watch?.waiting ?? 0) - upcoming.length;
  const remarks = [
    wave.fault,
    upcoming.length > 0 &&
      `Not started yet: ${clip(upcoming.map(rowName).join(', '), 600)}${more > 0 ? ` and ${more} more` : ''}.`,
    ...watchRemarks(wave),
    wave.series?.stop?.question,
    wave.series?.ended,
    ...wave.questions.map(({ row, question }) => `${row} asks: ${clip(oneLine(question), 300)}`),
    ...wave.rows.flatMap((row) =>
      saidTo(row)
        .slice(0, 3)
        .map((text) => `${rowName(row.id)}: ${text}`),
    ),
    ...wave.rows.flatMap(openWords),
    ...trainRemarks(wave).map((remark) => clip(remark, 1500)),
    ...passedOverRemarks(wave),
    wave.workerAlive === false &&
      !wave.settled &&
      `No Temporal worker runs for this checkout. \`wave wait ${wave.name}\` starts one.`,
    wave.noSandbox && 'The sandbox is off: agents and checks run with your rights.',
    wave.lowDisk && describeLowDisk(wave.lowDisk),
    ...crashRemarks(wave.crashes ?? []),
    ...notices.slice(-MOST_NOTICES).map((text) => `Note: ${clip(oneLine(text), 300)}`),
    ...open.filter(({ text }) => isCutNote(text)).map(({ row, text }) => `${row}: ${oneLine(text)}`),
    open.length > 0 && `${count(open.length, 'open disclosure')}: wave spine ${wave.name}`,
  ];
  return blocks(
    heading(wave),
    rowLines(wave).join('\n'),
    ...cutShort.map(({ id, stop }) => `${rowName(id)}:\n${indented(clip(stop?.question ?? '', 1200))}`),
    remarks.filter(Boolean).join('\n'),
    hints([
      ...wave.rows
        .filter(({ stop }) => stop)
        .slice(0, 1)
        .map(({ id }) => `wave show ${wave.name} ${id}`),
      ...wave.next,
    ]),
  );
}
