// The workflows that run waves one after another. `runSeries` is the life of every one of them: restore the state,
// handle signals, do the work, and continue as new if the work is not finished. `SeriesRun` has the steps that the work
// is made of, and campaign.ts, room.ts and watch.ts each say what the next wave is.

import { continueAsNew } from '@temporalio/workflow';
import type { SeriesEntry, SeriesInput } from '../../domain/series/state.js';
import { type Carried, isCarriedRun } from '../../domain/wave/carry.js';
import { readPast } from '../common/carry.js';
import { journal } from '../common/journal.js';
import { Mailbox } from '../common/mailbox.js';
import type { SeriesEnding, SeriesRun } from './series-run.js';

/** `work` returns null to go on in a new run. `ownSignals` are those that only this kind of series takes. */
export async function runSeries<Input extends SeriesInput, Entry, Run extends SeriesRun<Input>>(
  start: Input | Carried,
  RunOfKind: new (input: Input, entries: readonly Entry[]) => Run,
  work: (run: Run) => Promise<SeriesEnding | null>,
  ownSignals: string[] = [],
): Promise<void> {
  const mailbox = new Mailbox('control', 'decide', 'settlement', ...ownSignals);
  const { input, entries, unhandled } = await readPast<Input, Entry>(start);
  const run = new RunOfKind(input, entries);
  if (isCarriedRun(start)) journal<SeriesEntry>({ type: 'carried' });
  mailbox.open(run.handlers(), unhandled);
  await run.perform(() => work(run));
  if (!run.state.ended) await continueAsNew(run.input);
}
