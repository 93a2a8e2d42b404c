// A wave is one run of a plan. It starts a child workflow for each row and a merge queue for each repository, and then
// only decides which of them may work when. Each signal changes the wave's state (wave-run.ts) and wakes the loop
// below, in which the scheduler gives out slots. When nothing can move without a person, the wave is settled, and
// waits.

import { CancellationScope, condition, continueAsNew, workflowInfo } from '@temporalio/workflow';
import { CANCELLED, type Carried, isCarriedRun } from '../../domain/wave/carry.js';
import { Post } from '../../domain/wave/coordination/records.js';
import { runKey, type WaveInput } from '../../domain/wave/input.js';
import type { WaveEntry } from '../../domain/wave/view.js';
import { activitiesOn } from '../common/activities.js';
import { historySize, isHistoryLong, readPast, untilDone } from '../common/carry.js';
import { fromChild } from '../common/family.js';
import { Mailbox } from '../common/mailbox.js';
import { parsing } from '../common/requests.js';
import { Coordinator } from './coordinator.js';
import { watchPullRequestsAndReplies } from './pr-watcher.js';
import { Queues } from './queues.js';
import { requestHandlers, withReceipt } from './requests.js';
import { Rows } from './rows.js';
import { errand, Scheduler } from './scheduler.js';
import { WaveRun } from './wave-run.js';

/** Has the server replace this run. The rows end with it, and the next run starts them again from their journals. */
async function makeWay(run: WaveRun, scheduler: Scheduler): Promise<void> {
  const { home } = run.wave;
  await scheduler.scribing;
  await untilDone(() => activitiesOn(home, 'Keep a copy of the journals').keepJournals(run.wave.name));
  await continueAsNew<typeof wave>({ carriedFrom: workflowInfo().runId, why: 'long-history', home });
}

async function live(run: WaveRun, rows: Rows, queues: Queues, coordinator: Coordinator): Promise<void> {
  const scheduler = new Scheduler(run, queues);
  if (run.view.carries.length) await scheduler.reclaimLane();
  const awaited = [...run.unclaimed];
  await Promise.all([rows.startNew(), scheduler.takeLaneIfDue()]);
  await condition(() => !awaited.some((id) => run.unclaimed.has(id)));
  await coordinator.askForTickets();
  void watchPullRequestsAndReplies(run);

  const began = historySize();
  while (!run.view.pending.close) {
    await condition(() => run.changed);
    run.changed = false;
    if (!run.view.pending.close && rows.unstarted.length) await rows.startNew();
    coordinator.triage();
    if (isHistoryLong(began)) await makeWay(run, scheduler);
    if (!run.view.pending.close) await scheduler.turn();
  }

  await Promise.all([rows.closeAll(), scheduler.close()]);
  const { settings } = run;
  if (settings && run.isDiscussed)
    await errand(run, 'Answer the last replies', (a) => a.hearReplies(run.wave.name, settings.config));
  if (run.view.status !== 'closed') run.write({ type: 'closed' });
  await errand(run, 'Sweep and archive', (a) => a.archive(run.wave.name));
}

export async function wave(start: WaveInput | Carried): Promise<void> {
  const mailbox = new Mailbox('control', 'launch', 'add', 'allow', 'news', 'queue', 'coordinate', 'tickets');
  const { input, entries, unhandled } = await readPast<WaveInput, WaveEntry>(start);
  const run = new WaveRun(input, entries);
  const key = input.run ?? runKey(workflowInfo().runId);
  const [rows, queues] = [new Rows(run, key), new Queues(run, key)];
  const coordinator = new Coordinator(run);
  const requests = requestHandlers(run);
  if (isCarriedRun(start)) {
    await rows.endEarlierRuns(start.why);
    run.goOnAfter(start.why);
  }
  if (input.settings && run.view.status === 'draft') run.begin(input.settings, undefined);

  mailbox.open(
    {
      ...requests,
      news: (payload) => run.hear(fromChild(payload)),
      queue: (payload) => queues.hear(fromChild(payload)),
      coordinate: withReceipt(
        run,
        parsing(Post, (post) => coordinator.accept(post)),
      ),
      tickets: (payload) => coordinator.hearTickets(payload),
      // Temporal's own cancellation, from the Web UI, does what `wave cancel` does.
      [CANCELLED]: () => requests.control({ action: 'cancel' }),
    },
    unhandled,
  );
  await CancellationScope.nonCancellable(() => live(run, rows, queues, coordinator));
}
