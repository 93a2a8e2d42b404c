import { type Client, defaultPayloadConverter, WorkflowNotFoundError } from '@temporalio/client';
import type { Payload } from '@temporalio/common';
import { JOURNAL_KEY, type Stamped } from '../domain/journal.js';
import type { Health } from '../domain/wave/spine.js';

type History = Awaited<ReturnType<ReturnType<Client['workflow']['getHandle']>['fetchHistory']>>;
export type HistoryEvent = NonNullable<History['events']>[number];

/** Undefined for a payload that is not JSON, which anyone can put into a history. */
function decode<T>(payload: Payload | null | undefined): T | undefined {
  try {
    return payload ? defaultPayloadConverter.fromPayload<T>(payload) : undefined;
  } catch {
    return undefined;
  }
}

/** Null if Temporal knows no such workflow. It needs no Temporal worker. */
export async function fetchEvents(client: Client, workflowId: string): Promise<HistoryEvent[] | null> {
  try {
    return (await client.workflow.getHandle(workflowId).fetchHistory()).events ?? [];
  } catch (error) {
    const NOT_FOUND = 5;
    if (error instanceof WorkflowNotFoundError || (error as { code?: number }).code === NOT_FOUND) return null;
    throw error;
  }
}

export function inputOf<Input>(events: readonly HistoryEvent[]): Input | undefined {
  return decode(events[0]?.workflowExecutionStartedEventAttributes?.input?.payloads?.[0]);
}

export function entriesOf<Entry>(events: readonly HistoryEvent[]): Stamped<Entry>[] {
  return events.flatMap(
    (event) =>
      decode<Stamped<Entry>>(event.workflowPropertiesModifiedEventAttributes?.upsertedMemo?.fields?.[JOURNAL_KEY]) ??
      [],
  );
}

export function signalsOf<T>(events: readonly HistoryEvent[], name: string): (T | undefined)[] {
  return events
    .flatMap((event) => event.workflowExecutionSignaledEventAttributes ?? [])
    .filter(({ signalName }) => signalName === name)
    .map(({ input }) => decode<T>(input?.payloads?.[0]));
}

/** The events that no finished workflow task has seen. */
function unseen(events: readonly HistoryEvent[]): readonly HistoryEvent[] {
  const last = events.findLast((event) => event.workflowTaskCompletedEventAttributes);
  return events.slice(Number(last?.workflowTaskCompletedEventAttributes?.startedEventId ?? 0));
}

function hasUnhandledSignal(events: readonly HistoryEvent[]): boolean {
  return unseen(events).some(
    (event) => event.workflowExecutionSignaledEventAttributes || event.workflowExecutionCancelRequestedEventAttributes,
  );
}

/** The message of a workflow task that failed in the workflow's own code, and has not succeeded since. */
function failingTask(events: readonly HistoryEvent[]): string | null {
  const failed = unseen(events).findLast((event) => event.workflowTaskFailedEventAttributes?.failure);
  const failure = failed?.workflowTaskFailedEventAttributes?.failure;
  // The server fails a task itself when a signal overtakes it; the next one succeeds.
  return failure && !failure.serverFailureInfo ? (failure.message ?? 'no message') : null;
}

function endedEarly(events: readonly HistoryEvent[]): boolean {
  const last = events.at(-1);
  return Boolean(
    last?.workflowExecutionTerminatedEventAttributes ||
      last?.workflowExecutionFailedEventAttributes ||
      last?.workflowExecutionCanceledEventAttributes ||
      last?.workflowExecutionTimedOutEventAttributes,
  );
}

export function healthOf(events: readonly HistoryEvent[]): Health {
  return {
    unhandledSignals: hasUnhandledSignal(events),
    terminated: endedEarly(events),
    failingTask: failingTask(events),
  };
}

export function workflowTypeOf(events: readonly HistoryEvent[]): string {
  return events[0]?.workflowExecutionStartedEventAttributes?.workflowType?.name ?? '';
}
