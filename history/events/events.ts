// A workflow's history is Wave's only record. This folder reads Temporal's raw events: a run's input, the journal
// entries that it wrote into its memo, the signals that it received, and how it ended. It knows nothing of what an
// entry means; history/journals/ folds the entries into rows, waves and series. Reading needs the server, and no
// Temporal worker.

import {
  type Client,
  defaultPayloadConverter,
  type WorkflowExecutionDescription,
  WorkflowNotFoundError,
} from '@temporalio/client';
import type { Payload } from '@temporalio/common';
import { type Build, buildOfQueue } from '../../domain/base/build.js';
import { JOURNAL_KEY, type Stamped } from '../../domain/base/journal.js';
import { CANCELLED, FOREIGN_SIGNAL, INTERRUPTED, type Signal } from '../../domain/wave/carry.js';
import type { Health } from '../../domain/wave/spine.js';

type History = Awaited<ReturnType<ReturnType<Client['workflow']['getHandle']>['fetchHistory']>>;
export type HistoryEvent = NonNullable<History['events']>[number];

/** Undefined for a payload that is not JSON, which anyone can put into a history. */
export function decode<T>(payload: Payload | null | undefined): T | undefined {
  try {
    return payload ? defaultPayloadConverter.fromPayload<T>(payload) : undefined;
  } catch {
    return undefined;
  }
}

/** The events of one run, or of the latest. Null if Temporal knows no such run. */
export async function fetchEvents(client: Client, workflowId: string, runId?: string): Promise<HistoryEvent[] | null> {
  const history = await unlessNotFound(client.workflow.getHandle(workflowId, runId).fetchHistory());
  return history && (history.events ?? []);
}

/** The latest run, and how many events it has. The SDK's `describe` would also decode all else that is known of it. */
export async function extentOf(client: Client, workflowId: string): Promise<{ runId: string; events: number } | null> {
  const request = { namespace: client.options.namespace, execution: { workflowId } };
  const run = (await unlessNotFound(client.workflowService.describeWorkflowExecution(request)))?.workflowExecutionInfo;
  return run ? { runId: run.execution?.runId ?? '', events: Number(run.historyLength) } : null;
}

const NOT_FOUND = 5;

/** The result of a call about a workflow, or null if the workflow is not there or, for a signal, has ended. */
export const unlessNotFound = <T>(call: Promise<T>): Promise<T | null> =>
  call.catch((error) =>
    error instanceof WorkflowNotFoundError || error?.code === NOT_FOUND ? null : Promise.reject(error),
  );

/** What Temporal knows of a run without reading its history. Null if Temporal knows no such run. */
export function describeRun(
  client: Client,
  workflowId: string,
  runId?: string,
): Promise<WorkflowExecutionDescription | null> {
  return unlessNotFound(client.workflow.getHandle(workflowId, runId).describe());
}

const startOf = (events: readonly HistoryEvent[]): HistoryEvent['workflowExecutionStartedEventAttributes'] =>
  events[0]?.workflowExecutionStartedEventAttributes;

export const inputOf = <Input>(events: readonly HistoryEvent[]): Input | undefined =>
  decode(startOf(events)?.input?.payloads?.[0]);

export const runIdOf = (events: readonly HistoryEvent[]): string => startOf(events)?.originalExecutionRunId ?? '';

export const buildOf = (events: readonly HistoryEvent[]): Build => buildOfQueue(startOf(events)?.taskQueue?.name ?? '');

export const workflowTypeOf = (events: readonly HistoryEvent[]): string => startOf(events)?.workflowType?.name ?? '';

export function entriesOf<Entry>(events: readonly HistoryEvent[]): Stamped<Entry>[] {
  return events.flatMap(
    (event) =>
      decode<Stamped<Entry>>(event.workflowPropertiesModifiedEventAttributes?.upsertedMemo?.fields?.[JOURNAL_KEY]) ??
      [],
  );
}

/** Temporal's own cancellation counts as a signal. */
export function signalsIn(events: readonly HistoryEvent[]): Signal[] {
  return events.flatMap((event): Signal | [] => {
    if (event.workflowExecutionCancelRequestedEventAttributes) return { name: CANCELLED, payload: null };
    const { signalName: name, input } = event.workflowExecutionSignaledEventAttributes ?? {};
    return name && name !== FOREIGN_SIGNAL ? { name, payload: decode(input?.payloads?.[0]) } : [];
  });
}

export const payloadsOf = <T>(signals: readonly Signal[], name: string): (T | undefined)[] =>
  signals.flatMap((signal) => (signal.name === name ? [signal.payload as T | undefined] : []));

interface ActivityCall<Input, Result> {
  input: Input | undefined;
  ended: boolean;
  result: Result | undefined;
}

/** The calls of these activities, in order, each with its first argument. */
export function callsOf<Input, Result>(
  events: readonly HistoryEvent[],
  ...types: string[]
): ActivityCall<Input, Result>[] {
  const ends = new Map(
    events.flatMap(({ activityTaskCompletedEventAttributes: end }) =>
      end ? [[Number(end.scheduledEventId), end]] : [],
    ),
  );
  return events.flatMap(({ eventId, activityTaskScheduledEventAttributes: call }) => {
    if (!types.includes(call?.activityType?.name ?? '')) return [];
    const end = ends.get(Number(eventId));
    return {
      input: decode(call?.input?.payloads?.[0]),
      ended: Boolean(end),
      result: decode(end?.result?.payloads?.[0]),
    };
  });
}

/** The events that no finished workflow task has seen. */
export function unseen(events: readonly HistoryEvent[]): readonly HistoryEvent[] {
  const last = events.findLast((event) => event.workflowTaskCompletedEventAttributes);
  return events.slice(Number(last?.workflowTaskCompletedEventAttributes?.startedEventId ?? 0));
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

const terminationReason = (events: readonly HistoryEvent[]): string =>
  events.at(-1)?.workflowExecutionTerminatedEventAttributes?.reason ?? '';

/** Whether someone other than its owner ended the run. */
export const wasInterrupted = (events: readonly HistoryEvent[]): boolean => terminationReason(events) === INTERRUPTED;

export function healthOf(events: readonly HistoryEvent[]): Health {
  // A row goes on only if its wave does.
  const goesOn = wasInterrupted(events) && workflowTypeOf(events) !== 'row';
  return {
    unhandledSignals: goesOn || signalsIn(unseen(events)).length > 0,
    terminated: !goesOn && endedEarly(events),
    failingTask: failingTask(events),
  };
}

export const CARRY_REASON = 'Carried over to a new run';

/** Whether the run ended with its wave, or to make way for a new run, and not because someone meant it to stop. */
export function endedWithWave(events: readonly HistoryEvent[]): boolean {
  return [CARRY_REASON, 'by parent close policy', INTERRUPTED].includes(terminationReason(events));
}
