import { CancellationScope, setCurrentDetails, sleep, workflowInfo } from '@temporalio/workflow';
import { inline } from '../../domain/base/markdown.js';
import { type Carried, type HistorySize, hasOutgrown, isCarriedRun, type Past } from '../../domain/wave/carry.js';
import { activitiesOn, causeOf } from './activities.js';

/** A run that failed here would take the only open copy of the journal with it, so it tries until it works. */
export async function untilDone<T>(call: () => Promise<T>): Promise<T> {
  for (;;) {
    try {
      return await CancellationScope.nonCancellable(call);
    } catch (error) {
      setCurrentDetails(inline(`It cannot be carried over yet: ${causeOf(error)}`));
      await CancellationScope.nonCancellable(() => sleep('10s'));
    }
  }
}

/**
 * What the workflow goes on from: nothing in its first run. In a later one, the pages that it reads here enter its own
 * history, which therefore never needs the earlier run again.
 */
export async function readPast<Input, Entry>(start: Input | Carried): Promise<Past<Input, Entry>> {
  if (!isCarriedRun(start)) return { input: start, entries: [], unhandled: [], createdAt: Date.now() };
  const activities = activitiesOn(start.home, 'Read the journal so far');
  const { workflowId } = workflowInfo();
  let text = '';
  for (let number = 0, more = true; more; number++) {
    const page = await untilDone(() => activities.readPast({ workflowId, page: number }));
    text += page.text;
    more = page.more;
  }
  return JSON.parse(text);
}

export function historySize(): HistorySize {
  const { historyLength: events, historySize: bytes } = workflowInfo();
  return { events, bytes };
}

export const isHistoryLong = (began: HistorySize): boolean =>
  workflowInfo().continueAsNewSuggested && hasOutgrown(began, historySize());
