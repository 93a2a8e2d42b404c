import { CancellationScope, setCurrentDetails, sleep, workflowInfo } from '@temporalio/workflow';
import { inline } from '../../domain/base/markdown.js';
import { type Carried, type HistorySize, hasOutgrown, isCarriedRun, type Past } from '../../domain/wave/carry.js';
import { activitiesOn, causeOf } from './activities.js';

/**
 * Repeats a call until it works. A run that failed during a carry-over would take the only open copy of the journal
 * with it.
 */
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
 * Reads the input and journal that a workflow goes on from. A first run has no journal. A later run reads the journal
 * in pages, which enter its own history, so it never needs the earlier run again.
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
