import type { AgendaItem } from '../../domain/series/room/agenda.js';
import { agendaAfterPivot, killedIn, pivotsOfKills, titleOf } from '../../domain/series/room/agenda.js';
import { decisionLine } from '../../domain/series/room/documents.js';
import { type RoomInput, roomBranch } from '../../domain/series/room/input.js';
import { challengesIn, decisionsInForce, isUnanswered, OPERATOR } from '../../domain/series/room/log.js';
import { chaosTask, deliveryTask, tasksOf } from '../../domain/series/room/tasks.js';
import type { Carried } from '../../domain/wave/carry.js';
import { RoomRun } from './room-run.js';
import { runSeries } from './series.js';
import { Cancelled, type SeriesEnding } from './series-run.js';

async function runItem(run: RoomRun, item: AgendaItem): Promise<void> {
  const tasks = tasksOf(run.room, run.log, item);
  if (tasks.length === 0) return run.finishItem();
  await run.consult(titleOf(item), tasks, (results) => {
    // The proof was parked, and no specialist runs on faith.
    if (item.do === 'prove' && results.length === 0) throw new Cancelled();
    run.logResults(results);
    run.finishItem();
  });
}

async function askOperator(run: RoomRun): Promise<void> {
  const { log } = run;
  for (const decision of decisionsInForce(log, isUnanswered)) {
    const { attack, ruling } = challengesIn(log).findLast((item) => item.decision === decision.id) ?? {};
    const question = `CHAOS rules ${ruling} on ${decisionLine(log, decision)}\nIts attack: ${attack}\nWhat is decided in its place?`;
    const what = await run.ask(ruling === 'KILLED' ? 'decision-killed' : 'challenge-unanswered', question, 'answer');
    run.decide(OPERATOR, { what, why: `${decision.id} was ${ruling}`, replaces: decision.id });
  }
  const { agenda, pivots } = run.progress;
  run.advance({ agenda: agenda.slice(1), pivots: [...pivots, ...pivotsOfKills(log, pivots)] });
}

/** Takes the first pivot that waits. Each pivot is a decision, so the cap on decisions bounds them. */
async function takePivot(run: RoomRun, item: AgendaItem): Promise<void> {
  const { room, log } = run;
  const [pending] = run.progress.pivots;
  if (!pending) return run.finishItem();
  const decisions = decisionsInForce(log);
  if (pending.voids || decisions.length === 0) {
    const pivot = run.decide(pending.owner, { ...pending, voids: pending.voids ?? [] });
    const { agenda, pivots } = run.progress;
    return run.advance({ agenda: agendaAfterPivot(room, log, pivot, agenda), pivots: pivots.slice(1) });
  }
  const body = `The operator has made a pivot: ${pending.what}\n\nRule KILLED on each decision that cannot stand with it, and SURVIVE on the others.`;
  await run.consult(titleOf(item), [chaosTask(room, 'Weigh a pivot', body, decisions)], ([result]) => {
    run.advance({ pivots: [{ ...pending, voids: killedIn(result?.report) }, ...run.progress.pivots.slice(1)] });
  });
}

async function deliverDesign(run: RoomRun, item: AgendaItem): Promise<SeriesEnding> {
  const { pr } = await run.runWave(titleOf(item), [deliveryTask(run.room, run.log, run.input.settings.anchor)]);
  if (!pr) throw new Cancelled();
  // The delivered row's branch now holds everything.
  const [branch, { head }] = [roomBranch(run.input.identity), run.progress.committed];
  await run.attempt("Remove the room's branch", (a) => a.dropRoomBranch(branch, head));
  return { why: `The design is delivered: ${pr.url}`, finished: true };
}

/** domain/series/room/agenda.ts has the order. */
async function workThroughAgenda(run: RoomRun): Promise<SeriesEnding> {
  for (;;) {
    await run.tidyUp();
    const [item = { do: 'deliver' }] = run.progress.agenda;
    if (item.do === 'deliver') return deliverDesign(run, item);
    if (item.do === 'ask-operator') await askOperator(run);
    else await (item.do === 'pivots' ? takePivot(run, item) : runItem(run, item));
  }
}

/** From a brief to a challenged blueprint and a plan, delivered as one PR. */
export function room(start: RoomInput | Carried): Promise<void> {
  return runSeries(start, RoomRun, workThroughAgenda, ['pivot']);
}
