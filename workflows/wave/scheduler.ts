import { getExternalWorkflowHandle, setCurrentDetails, sleep, workflowInfo } from '@temporalio/workflow';
import type { Activities } from '../../activities/types.js';
import { rowId, waveId } from '../../domain/base/ids.js';
import { blocks } from '../../domain/base/markdown.js';
import type { Grant } from '../../domain/row/orders.js';
import type { RowSpec } from '../../domain/task/plan-row.js';
import { boardTable, openQuestion, waveRemarks } from '../../domain/views/documents/web-ui.js';
import { closureGrants } from '../../domain/wave/closure/grants.js';
import { humanQuestions } from '../../domain/wave/coordination/records.js';
import { upkeep } from '../../domain/wave/landing/upkeep.js';
import { settledNotice } from '../../domain/wave/notices.js';
import { chooseRows, workTurn } from '../../domain/wave/scheduling.js';
import { settlementOf } from '../../domain/wave/settlement.js';
import type { LaneState } from '../../domain/wave/view.js';
import { parallelOf } from '../../domain/wave/view.js';
import { activitiesOn, causeOf } from '../common/activities.js';
import { showNeedsPerson } from '../common/journal.js';
import { LaneLock } from './lane.js';
import type { Queues } from './queues.js';
import type { WaveRun } from './wave-run.js';

/** The spine's file is rewritten at most this often while rows work, since that looks at every row's history. */
const scribeInterval = (rows: number): number => Math.max(15_000, 200 * rows);

/** Runs a side job on the home host. A failure of the job is reported, and never stops the wave. */
export async function errand(
  run: WaveRun,
  summary: string,
  call: (activities: Activities) => Promise<unknown>,
): Promise<void> {
  try {
    await call(activitiesOn(run.wave.home, summary));
  } catch (error) {
    run.write({ type: 'noticed', text: `${summary} failed: ${causeOf(error)}` });
  }
}

/** Gives out slots while it holds the lane, and settles the wave when there is none to give. */
export class Scheduler {
  scribing: Promise<void> = Promise.resolve();
  private notifying: Promise<void> = Promise.resolve();
  private readonly lane: LaneLock;
  private scribedAt = Date.now();
  private announcedGrants: number;
  /** Whether a row was passed over in the last choice, to wait for the queue. */
  private isQueueAwaited: boolean | undefined;

  constructor(
    private readonly run: WaveRun,
    private readonly queues: Queues,
  ) {
    this.lane = new LaneLock(run.wave, () => {
      run.changed = true;
    });
    this.announcedGrants = run.view.hasAnnounced ? run.view.grants.length : -1;
  }

  /** Retakes the lane before the rows start, so that no other wave has the lane while their agents run. */
  async reclaimLane(): Promise<void> {
    while ((await this.lane.isKeptForIt()) && !(await this.lane.take())) await sleep(200);
  }

  /** A close may come before the wave has settled, and a series must still hear how it ended. */
  async close(): Promise<void> {
    await Promise.all([this.scribing, this.notifying, this.lane.release(), this.tellSeries(), this.queues.close()]);
  }

  private async tellSeries(): Promise<void> {
    const { wave, view, board } = this.run;
    if (!wave.parent) return;
    const series = getExternalWorkflowHandle(waveId(wave.project, wave.parent));
    // The signal fails only if the series has ended.
    await Promise.allSettled([series.signal('settlement', settlementOf(wave, view, board))]);
  }

  private due(): Grant[] {
    const { settings, board, share, candidates, unclaimed } = this.run;
    if (!settings) return [];
    // With all of the budget dealt out, a new agent waits for what a running one leaves.
    const halted = this.run.halted || share === 0;
    this.isQueueAwaited = undefined;
    // A row waits while the queue is busy, if the queue may yet adapt or remake one of the row's blockers.
    const awaitsQueue = (row: RowSpec): boolean => {
      const { started, remaking } = board.updates.get(row.id) ?? {};
      if (!remaking && (started || row.waitsOn.length < 2)) return false;
      this.isQueueAwaited ??= this.queues.hasWork();
      return this.isQueueAwaited;
    };
    return [
      ...chooseRows(
        board,
        { parallel: parallelOf(settings), halted },
        (row) => !unclaimed.has(row.id) && !awaitsQueue(row),
      ).map((row): Grant => ({ row: row.id, turn: workTurn(row, board) })),
      ...upkeep(board, candidates),
      ...closureGrants(board),
    ];
  }

  private noteLane(lane: LaneState): void {
    if (this.run.view.lane !== lane) this.run.write({ type: 'lane', lane });
  }

  private scribe(): Promise<void> {
    this.scribedAt = Date.now();
    this.scribing = this.scribing.then(() =>
      errand(this.run, 'Scribe the spine', (a) => a.scribeSpine(this.run.wave.name)),
    );
    return this.scribing;
  }

  /** Whether there is work, and the wave has the lane for it. */
  async takeLaneIfDue(): Promise<boolean> {
    if (!this.due().length && !this.queues.hasWork()) return false;
    const isHeld = await this.lane.take();
    this.noteLane(isHeld ? 'held' : 'waiting');
    return isHeld;
  }

  /** Takes one turn: gives out the slots that are due, sends orders, and settles the wave if nothing is left. */
  async turn(): Promise<void> {
    const { run } = this;
    const hasLane = await this.takeLaneIfDue();
    // Taking the lane took time, in which the choice may have changed.
    if (hasLane) run.grant(this.due());
    showInWebUi(run);
    // Both are sent in this workflow task, so that the queue sees the rows as the grants have left them.
    await Promise.all([run.sendOrders(), run.view.lane === 'held' && this.queues.send(this.isQueueAwaited === true)]);
    const isBusy = run.working.length + run.restarting.size + run.unclaimed.size > 0;
    const isIdle = !run.changed && !isBusy && !this.due().length && !this.queues.hasWork();
    if (isIdle) await this.settle();
    else if (Date.now() - this.scribedAt > scribeInterval(run.rows.length)) void this.scribe();
  }

  private async settle(): Promise<void> {
    const { run } = this;
    await Promise.all([this.scribe(), this.lane.release()]);
    this.noteLane('free');
    if (run.changed) return;
    const moved = [...run.updates.values()].filter(({ revision }) => revision > 0);
    run.write({ type: 'settled', seen: Object.fromEntries(moved.map(({ row, revision }) => [row, revision])) });
    run.closeIfFinished();
    await this.tellSeries();
    const notify = run.settings?.config.notify;
    if (!notify || this.announcedGrants === run.view.grants.length) return;
    this.announcedGrants = run.view.grants.length;
    const notice = settledNotice(run.wave.name, run.board);
    this.notifying = errand(run, 'Notify', (a) => a.notify(notify, notice));
  }
}

/** Puts the wave's open questions and its table of rows on its page in Temporal's Web UI. */
function showInWebUi({ wave, view, board }: WaveRun): void {
  const questions = board.rows.flatMap((spec) => {
    const update = board.updates.get(spec.id);
    const page = { namespace: workflowInfo().namespace, workflowId: rowId(wave.project, wave.name, spec.id) };
    return (update && openQuestion(spec, update, page)) ?? [];
  });
  setCurrentDetails(blocks(...questions, waveRemarks(view), boardTable(board)));
  showNeedsPerson(wave, questions.length + humanQuestions(view.records).length > 0);
}
