// A row is one task of a wave. This is its whole life:
//
//   produce   a Worker does the task; Wave inspects and checks the commit; a Reviewer judges it
//   deliver   the approved commit becomes a pull request, and joins the merge queue (workflows/landing/)
//   refit     its branch follows what happens to the rows beneath it, until the queue merges it at a person's word
//   finish    its source is marked done, and its worktree goes
//
// The row's record says which step is next (domain/row/steps.ts), and each part takes only the steps that are due.
// After each step, domain/row/routing.ts chooses the next: on, back to the Worker, or a stop for a person.

import { CancellationScope } from '@temporalio/workflow';
import type { RowEntry } from '../../domain/row/entries.js';
import { CANCELLED, type Carried, isCarriedRun, TERMINATED } from '../../domain/wave/carry.js';
import type { RowInput } from '../../domain/wave/input.js';
import { readPast } from '../common/carry.js';
import { Mailbox } from '../common/mailbox.js';
import { deliver } from './deliver.js';
import { finish, retire } from './finish.js';
import { produce } from './produce.js';
import { refit } from './refit.js';
import { RowRun } from './row-run.js';
import { handOver } from './step.js';
import { awaitTurn, obey, withdraw } from './turns.js';

async function live(row: RowRun): Promise<void> {
  // Between two passes the row waits: for a slot, for its blockers, for a decision at a stop, or for the word to land.
  while (await awaitTurn(row)) {
    await produce(row);
    await deliver(row);
    await refit(row);
    await finish(row);
    // A row that is parked or abandoned, at any point, skips the steps above.
    if (row.record.phase.is === 'ending') await retire(row);
  }
}

/** A row's workflow stays open as long as its wave, so that retention never erases part of an open wave. */
export async function row(input: RowInput | (RowInput & Carried)): Promise<void> {
  const mailbox = new Mailbox('decide', 'orders');
  const { entries, unhandled } = await readPast<RowInput, RowEntry>(input);
  const run = new RowRun(input, entries);
  if (isCarriedRun(input)) run.write({ type: 'carried' });
  mailbox.open(
    {
      decide: (payload) => {
        run.decide(payload);
        handOver(run);
      },
      orders: (payload) => obey(run, payload),
      [CANCELLED]: () => withdraw(run, 'Its workflow was cancelled.'),
      [TERMINATED]: () => withdraw(run, 'Its workflow was terminated.'),
    },
    unhandled,
  );
  await CancellationScope.nonCancellable(() => {
    void run.marker.keepUp();
    return live(run);
  });
}
