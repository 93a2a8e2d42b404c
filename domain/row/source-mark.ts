import type { SourceMark } from '../plan/row.js';
import { decisionCommand } from './commands.js';
import type { Stop } from './stops.js';
import type { RowState, RowView } from './view.js';

function rungOf(state: RowState): SourceMark['rung'] {
  if (state === 'planned') return 'queued';
  return state === 'approved' || state === 'pr-created' || state === 'landed' ? 'in-review' : 'in-flight';
}

function flagOf(wave: string, row: string, { kind, question, options }: Stop): SourceMark['flag'] {
  return { kind, question, options, command: decisionCommand(wave, row, options[0] ?? 'park') };
}

/** What the row's source should show. */
export function sourceMarkOf(wave: string, row: RowView): SourceMark {
  const { ending, stop } = row;
  if (!ending) return { wave, rung: rungOf(row.state), flag: stop && flagOf(wave, row.id, stop) };
  if (ending.as === 'parked') return { wave, rung: null, flag: null };
  // With no flag, a plan would offer an abandoned row to the next wave.
  const abandoned = { kind: 'abandoned', question: ending.reason ?? '', options: [], command: `wave status ${wave}` };
  return { wave, rung: rungOf(ending.from), flag: ending.stop ? flagOf(wave, row.id, ending.stop) : abandoned };
}
