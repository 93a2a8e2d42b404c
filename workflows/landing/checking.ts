import { clip } from '../../domain/base/text.js';
import { type CheckResult, checkFailures, SET_UP } from '../../domain/task/evidence.js';
import { type Blame, bisect, commandsFor } from '../../domain/wave/landing/bisect.js';
import type { QueueGrant } from '../../domain/wave/landing/messages.js';
import { type BatchMember, entriesIn, fitOf, type QueueEntry, rowsIn } from '../../domain/wave/landing/train.js';
import { buildBatch, sendBackOthers } from './joining.js';
import { obstruct, type QueueRun } from './queue-run.js';

// Checks a train, and finds the row that breaks it.

function check(queue: QueueRun, commit: string, rows: string[], commands: string[]): Promise<CheckResult[]> {
  const request = { job: queue.job(rows.at(-1)), ...queue.nextKey(), commit, commands };
  const summary = rows.length
    ? `Check ${rows.length > 1 ? `${rows.length} rows, up to ` : ''}${rows.at(-1)}`
    : 'Check the default branch';
  return queue.call(summary, (a) => a.checkTrain(request));
}

/** Checks a batch, and finds what breaks it. Null if the batch passes. */
export async function findBlame(queue: QueueRun, batch: BatchMember[]): Promise<Blame | null> {
  const entries = entriesIn(batch);
  const [rows, commands] = [rowsIn(batch), commandsFor(entries, queue.terms)];
  if (!commands.length) return null;
  return queue.whileUnchanged(entries, async () => {
    queue.show({ state: 'checking', rows });
    const failures = await check(queue, batch.at(-1)?.commit ?? queue.tip, rows, commands);
    if (!failures.length) return null;

    queue.show({ state: 'bisecting', rows });
    return bisect(entries, failures, queue.terms, async (some, failing) => {
      const { batch: tried, others } = await buildBatch(queue, some);
      // A subset that does not even merge is no evidence against a row.
      return others.length ? [] : check(queue, tried.at(-1)?.commit ?? queue.tip, rowsIn(tried), failing);
    });
  });
}

/** The turn that sends the culprit back. Empty if no row is at fault, or if the other row cannot land yet. */
export function answerBlame(queue: QueueRun, batch: BatchMember[], blame: Blame): QueueGrant[] {
  const { base } = queue.terms;
  if (blame.kind === 'red') {
    const why = [`${base} fails by itself, so no row can land on it.`, ...checkFailures(blame.failures)].join('\n');
    queue.show({ state: 'blocked', rows: rowsIn(batch), why: clip(why, 3000) });
    return [];
  }
  const { entry, against, failures } = blame;
  const checks = failures.map(({ command }) => command).filter((command) => command !== SET_UP);
  const fit = fitOf(entriesIn(batch), entry, { against, files: [], checks });
  queue.show(null);
  return fit ? [obstruct(entry, { kind: 'merge-check', checks: failures, fit })] : [];
}

/** Before anyone asks to land: sends conflicting rows back at once, and checks the train before the wave settles. */
export async function prepareTrain(queue: QueueRun, train: QueueEntry[]): Promise<QueueGrant[]> {
  if (train.some((entry) => queue.isStuck(entry))) {
    queue.showNothing();
    return [];
  }
  const built = await buildBatch(queue, train);
  const sentBack = await sendBackOthers(queue, built);
  if (sentBack.length || !queue.terms.quiet) {
    queue.showNothing();
    return sentBack;
  }

  const { batch } = built;
  const free = batch.filter(({ entry }) => entry.free);
  const blame = free.length ? await findBlame(queue, free) : null;
  if (blame) return answerBlame(queue, free, blame);
  const blameOfRest = free.length < batch.length ? await findBlame(queue, batch) : null;
  const grants = blameOfRest ? answerBlame(queue, batch, blameOfRest) : [];
  const isChecked = free.length > 0 && commandsFor(entriesIn(free), queue.terms).length > 0;
  if (isChecked || blameOfRest?.kind !== 'red') queue.show(isChecked ? { state: 'passed', rows: rowsIn(free) } : null);
  return grants;
}

/** Checks the default branch if it holds a tree that no check has seen, as after a batch that landed only in part. */
export async function checkWhatLanded(queue: QueueRun): Promise<void> {
  const why = queue.unchecked;
  if (!why) return;
  queue.unchecked = null;
  const { base } = queue.terms;
  const commands = commandsFor([], queue.terms);
  if (!commands.length) return queue.notice(why);

  const { tip } = await queue.call('Look at the default branch', (a) =>
    a.lookAtDefaultBranch({ job: queue.job(), upstream: [] }),
  );
  const failures = await check(queue, tip, [], commands);
  const said = clip(
    [`${why} Checked afterwards, ${base} ${failures.length ? 'fails' : 'passes'}.`, ...checkFailures(failures)].join(
      '\n',
    ),
    3000,
  );
  queue.notice(said);
  if (!failures.length) return;
  queue.memory.staysBlocked = true;
  queue.show({ state: 'blocked', rows: [], why: said });
}
