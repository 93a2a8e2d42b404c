import { CancellationScope, condition, continueAsNew, workflowInfo } from '@temporalio/workflow';
import { bodyFrom } from '../../domain/row/orders.js';
import { CANCELLED, type Carried, isCarriedRun } from '../../domain/wave/carry.js';
import { runKey, type WaveInput } from '../../domain/wave/input.js';
import type { WaveEntry } from '../../domain/wave/view.js';
import { activitiesOn } from '../common/activities.js';
import { historySize, isHistoryLong, readPast, untilDone } from '../common/carry.js';
import { Mailbox } from '../common/mailbox.js';
import { Coordinator } from './coordinator.js';
import { watchPullRequestsAndReplies } from './pr-watcher.js';
import { Queues } from './queues.js';
import { add, allow, control, launch, withReceipt } from './requests.js';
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
  await rows.startNew();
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

/** One run of a plan. The wave starts a child workflow for each row, and decides only which rows work when. */
export async function wave(start: WaveInput | Carried): Promise<void> {
  const mailbox = new Mailbox('control', 'launch', 'add', 'allow', 'news', 'queue', 'coordinate', 'tickets');
  const { input, entries, unhandled } = await readPast<WaveInput, WaveEntry>(start);
  const run = new WaveRun(input, entries);
  const key = input.run ?? runKey(workflowInfo().runId);
  const [rows, queues] = [new Rows(run, key), new Queues(run, key)];
  const coordinator = new Coordinator(run);
  const post = withReceipt((_, payload) => coordinator.post(payload));
  if (isCarriedRun(start)) {
    await rows.endEarlierRuns(start.why);
    run.goOnAfter(start.why);
  }
  if (input.settings && run.view.status === 'draft') run.begin(input.settings, undefined);

  mailbox.open(
    {
      control: (payload) => control(run, payload),
      launch: (payload) => launch(run, payload),
      add: (payload) => add(run, payload),
      allow: (payload) => allow(run, payload),
      news: (payload) => run.hear(bodyFrom(payload, workflowInfo().runId)),
      queue: (payload) => queues.hear(bodyFrom(payload, workflowInfo().runId)),
      coordinate: (payload) => post(run, payload),
      tickets: (payload) => coordinator.hearTickets(payload),
      // Temporal's own cancellation, from the Web UI, does what `wave cancel` does.
      [CANCELLED]: () => control(run, { action: 'cancel' }),
    },
    unhandled,
  );
  await CancellationScope.nonCancellable(() => live(run, rows, queues, coordinator));
}
