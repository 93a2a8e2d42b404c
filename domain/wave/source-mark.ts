import { advisedAction, decisionCommand } from '../row/advice.js';
import { endingOf, landedOf, type RowRecord, type RowState, stopOf } from '../row/record.js';
import type { Stop } from '../row/stops.js';
import type { SourceMark, SourceRef } from '../task/plan-row.js';
import { planStateOf } from '../task/plan-row.js';
import type { WaveIdentity } from './input.js';

function rungOf(state: RowState): SourceMark['rung'] {
  if (state === 'planned') return 'queued';
  return state === 'approved' || state === 'pr-created' || state === 'landed' ? 'in-review' : 'in-flight';
}

function flagOf(wave: string, row: string, stop: Stop): SourceMark['flag'] {
  const { kind, question, options } = stop;
  return { kind, question, options, command: decisionCommand(wave, row, advisedAction(stop)) };
}

/** Adds advice on how to reply to a mark, for people who decide by commenting on an issue. */
export function withReply(mark: SourceMark): SourceMark {
  const { flag } = mark;
  if (!flag?.options.length || flag.options.includes('take')) return mark;
  const words = flag.options.includes('answer') ? 'your answer' : 'what to do differently';
  const reply = `Reply ${flag.options.includes('approve') ? '`/wave approve` to let it go on, or ' : ''}\`/wave\` and ${words}. \`/wave park\` sets it aside.`;
  return { ...mark, flag: { ...flag, reply } };
}

/** A text that changes whenever the source must be updated. A null mark stands for a row that has landed. */
export function keyOfMark(source: SourceRef, mark: SourceMark | null): string {
  if (!mark) return 'landed';
  return source.kind === 'plan' ? planStateOf(mark) : JSON.stringify(mark);
}

export const markKey = ({ name, source }: WaveIdentity, row: RowRecord): string =>
  keyOfMark(source, landedOf(row) ? null : sourceMarkOf(name, row));

/** What the row's source should show. */
export function sourceMarkOf(wave: string, row: RowRecord): SourceMark {
  const [ending, stop] = [endingOf(row), stopOf(row)];
  if (!ending) return { wave, rung: rungOf(row.state), flag: stop && flagOf(wave, row.id, stop) };
  if (ending.as === 'parked') return { wave, rung: null, flag: null };
  // With no flag, a plan would offer an abandoned row to the next wave.
  const abandoned = { kind: 'abandoned', question: ending.reason ?? '', options: [], command: `wave status ${wave}` };
  return { wave, rung: rungOf(ending.from), flag: ending.stop ? flagOf(wave, row.id, ending.stop) : abandoned };
}
