import { advisedAction, decisionCommand } from '../row/advice.js';
import { nothingToDoOf, unneededOf } from '../row/nothing-to-do.js';
import { endingOf, landedOf, type RowRecord, type RowState, stopOf } from '../row/record.js';
import type { Stop } from '../row/stops.js';
import type { SourceMark, SourceRef } from '../task/plan-row.js';
import { isTaskFile, planStateOf } from '../task/plan-row.js';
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
  const { flag, unneeded } = mark;
  if (unneeded?.next) {
    const next = 'Reply `/wave land` to close this issue, or `/wave` and what is still to do.';
    return { ...mark, unneeded: { ...unneeded, next } };
  }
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

export function markKey({ name, source }: WaveIdentity, row: RowRecord): string {
  // A task file's mark holds the task's wording, which may have been edited since the row stopped.
  if (isTaskFile(source) && endingOf(row)?.as === 'abandoned') return 'abandoned';
  return keyOfMark(source, landedOf(row) ? null : sourceMarkOf(name, row));
}

/** What the row's source should show. */
export function sourceMarkOf(wave: string, row: RowRecord): SourceMark {
  const [ending, stop] = [endingOf(row), stopOf(row)];
  const claim = nothingToDoOf(row);
  if (claim) {
    const next = `\`wave land ${wave} ${row.id}\` closes this issue, and \`wave tell\` has it worked on after all.`;
    return { wave, rung: 'in-review', flag: null, unneeded: { ...unneededOf(claim), next } };
  }
  if (!ending) return { wave, rung: rungOf(row.state), flag: stop && flagOf(wave, row.id, stop) };
  // The evidence stays, since a person may have read it and closed the issue.
  const kept = row.claim && ending.from === 'approved' && !ending.stop && { unneeded: unneededOf(row.claim) };
  if (ending.as === 'parked') return { wave, rung: null, flag: null, ...kept };
  // With no flag, a plan would offer an abandoned row to the next wave.
  const abandoned = { kind: 'abandoned', question: ending.reason ?? '', options: [], command: `wave status ${wave}` };
  return { wave, rung: rungOf(ending.from), flag: ending.stop ? flagOf(wave, row.id, ending.stop) : abandoned };
}
