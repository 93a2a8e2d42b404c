import { count } from '../base/text.js';
import { humanQuestions, respondCommand } from './coordination/records.js';
import { awaitsClosing } from './landing/candidates.js';
import type { Board, RowUpdate } from './row-update.js';
import type { Control } from './signals.js';
import type { WaveView } from './view.js';

/** Whether the row has landed, and is still committing its record or removing its worktree. */
export const isClearingUp = ({ phase, delivery }: RowUpdate): boolean =>
  Boolean(delivery?.landed) && phase !== 'delivered';

function openEnd(update: RowUpdate): string | null {
  const { row, phase, started, delivery } = update;
  if (isClearingUp(update)) return `${row} has landed, and is still clearing up`;
  if (awaitsClosing(update)) return `${row} has nothing to do, and its task is not closed`;
  if (phase === 'dropped' || (phase === 'delivered' && (delivery?.landed || !delivery?.pr))) return null;
  if (phase === 'delivered') return `${row} has not landed`;
  if (phase === 'stopped') return `${row} is stopped`;
  return `${row} ${started ? 'is running' : 'is held, or has not started'}`;
}

export const hasNoOpenEnd = ({ records }: WaveView, { updates }: Board): boolean =>
  humanQuestions(records).length === 0 && ![...updates.values()].some(openEnd);

function judgeClose(wave: WaveView, name: string, { updates }: Board): string | null {
  const ofRows = [...updates.values()]
    .flatMap((row) => [
      openEnd(row),
      row.openDisclosures > 0 && `${row.row} has ${count(row.openDisclosures, 'open disclosure')}`,
    ])
    .filter(Boolean);
  // A closed wave takes no answer, and its campaign would wait for one for ever.
  const questions = humanQuestions(wave.records).map(
    ({ id, agent }) => `${agent} has an open question: ${respondCommand(name, id)}`,
  );
  const lines = [...questions, ...ofRows].map((line) => `  ${line}`);
  if (!lines.length) return null;
  const advice = `Land or park each row, and settle disclosures with \`wave dispose ${name} REF DISPOSITION\` (\`wave spine ${name}\` lists them).`;
  return [`Wave ${name} cannot close yet:`, ...lines, ...(ofRows.length ? [advice] : [])].join('\n');
}

function judgeLand(name: string, rows: string[], { updates }: Board): string | null {
  for (const id of rows) {
    const row = updates.get(id);
    if (!row) return `Wave ${name} has no row "${id}".`;
    if (row.phase === 'dropped') return `Row ${id} is ${row.state}, and cannot land.`;
  }
  return null;
}

/** Why the wave must refuse this request now, or null if it takes it. */
export function judgeControl(wave: WaveView, name: string, board: Board, control: Control): string | null {
  if (wave.status === 'closed') return `Wave ${name} is closed.`;
  if (control.action === 'close') return judgeClose(wave, name, board);
  if (wave.status === 'draft' && control.action !== 'cancel')
    return `Wave ${name} is a draft. Run it with: wave start ${name}`;
  return control.action === 'land' ? judgeLand(name, control.rows ?? [], board) : null;
}
