import { blocks } from '../../../domain/markdown.js';
import { clip, count, oneLine } from '../../../domain/text.js';
import type { RowStatus, WaveStatus } from '../../../domain/wave/status.js';
import { detail, duration, headline, money, stateInWords } from '../../wording.js';
import { aligned, hints, indented } from './columns.js';

type Shown = RowStatus & { lastAction?: string | null };

const KINDS = { campaign: 'Campaign', room: 'War room' };
const MOST_NOTICES = 5;

function fullDetail(row: Shown, wave: WaveStatus): string {
  const working = stateInWords(row, wave) === 'working';
  const elapsed = working && row.startedAt !== null && duration((Date.now() - row.startedAt) / 1000);
  return [detail(row, wave), elapsed, money(row), row.lastAction && clip(row.lastAction, 70)]
    .filter(Boolean)
    .join(' · ');
}

export const heading = (wave: WaveStatus): string =>
  `${wave.series ? KINDS[wave.series.kind] : 'Wave'} ${wave.name}: ${headline(wave)}`;

export function rowLines(wave: WaveStatus, rows: readonly Shown[] = wave.rows): string[] {
  return aligned(rows.map((row) => [row.id, clip(row.title, 40), stateInWords(row, wave), fullDetail(row, wave)]));
}

export function renderStatus(wave: WaveStatus & { workerAlive?: boolean }): string {
  const cutShort = wave.rows.filter(({ stop }) => stop && oneLine(stop.question).length > 100);
  const open = wave.disclosures.filter(({ disposition }) => disposition === 'open').length;
  const notices = [...wave.notices, ...wave.rows.flatMap(({ id, notices }) => notices.map((text) => `${id}: ${text}`))];
  const remarks = [
    wave.fault,
    wave.series?.stop?.question,
    wave.series?.ended,
    ...wave.questions.map(({ row, question }) => `${row} asks: ${clip(oneLine(question), 300)}`),
    wave.passedOver.length > 0 && `Passed over by the landing: ${wave.passedOver.join(', ')}.`,
    wave.workerAlive === false &&
      !wave.settled &&
      `No Temporal worker runs for this checkout. \`wave wait ${wave.name}\` starts one.`,
    ...notices.slice(-MOST_NOTICES).map((text) => `Note: ${clip(oneLine(text), 300)}`),
    open > 0 && `${count(open, 'open disclosure')}: wave spine ${wave.name}`,
  ];
  return blocks(
    heading(wave),
    rowLines(wave).join('\n'),
    ...cutShort.map(({ id, stop }) => `${id} (${stop?.reason}):\n${indented(clip(stop?.question ?? '', 1200))}`),
    remarks.filter(Boolean).join('\n'),
    hints(wave.next),
  );
}
