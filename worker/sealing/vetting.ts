// Tells the owner's events from those that anyone else put into a history.

import { FOREIGN_SIGNAL, INTERRUPTED } from '../../domain/wave/carry.js';
import type { Opened } from './cipher.js';
import { contentsOf, digestOf, openFailure } from './contents.js';
import type { Keys } from './key.js';
import { act, adoptedLength, place } from './places.js';
import { api, type ProtoEvent, type RunRef } from './proto.js';

/** A run that the owner started. */
export interface OwnRun extends RunRef {
  /** How many of the run's first events an earlier Wave wrote, which sealed and signed nothing. */
  adopted: number;
}

const { EventType } = api.enums.v1;
const RUN = 'run:';

/** Null if no process has yet found the run to be the owner's. */
export function knownRun({ ledger }: Keys, run: RunRef): OwnRun | null {
  const entry = ledger.lookUp(run.workflowId, RUN + run.runId);
  return entry === undefined ? null : { ...run, adopted: Number(entry.split(',')[1]) };
}

export function latestKnownRun(keys: Keys, workflowId: string): OwnRun | null {
  const runs = [...keys.ledger.entriesOf(workflowId)].filter(([name]) => name.startsWith(RUN));
  const latest = runs.sort(([, a], [, b]) => Number.parseInt(a, 10) - Number.parseInt(b, 10)).at(-1);
  return latest ? knownRun(keys, { workflowId, runId: latest[0].slice(RUN.length) }) : null;
}

/** Null unless the run's input was sealed for this start, and has started no other run. */
export function vetStart(keys: Keys, run: RunRef, first: ProtoEvent | undefined): OwnRun | null {
  const { input, workflowType, originalExecutionRunId } = first?.workflowExecutionStartedEventAttributes ?? {};
  const opened = keys.cipher.openList(input);
  if (!opened) return null;
  const adopted = adoptedLength(opened.place, run.runId, 1);
  const isOwn =
    adopted !== undefined ||
    (opened.place === place.start(run.workflowId, workflowType?.name) &&
      // A reset copies another run's events, and so undoes all that was decided after them.
      originalExecutionRunId === run.runId &&
      keys.ledger.claim(run.workflowId, opened.id, run.runId));
  if (!isOwn) return null;
  const began = Number(first?.eventTime?.seconds) * 1000 + Math.floor((first?.eventTime?.nanos ?? 0) / 1e6);
  keys.ledger.claim(run.workflowId, RUN + run.runId, `${began},${adopted ?? 0}`);
  return knownRun(keys, run);
}

/** Whether a payload was sealed for this place, and is used in no event but this one. */
export function isFirstUse(
  { ledger }: Keys,
  opened: Opened | null,
  wanted: string,
  run: RunRef,
  eventId: number,
): boolean {
  return opened?.place === wanted && ledger.claim(run.workflowId, opened.id, `${run.runId}/${eventId}`);
}

/** Whether the event is someone else's signal or cancellation. The run can go on as if that had not come. */
function isForeignRequest(keys: Keys, run: RunRef, event: ProtoEvent): boolean {
  const { workflowExecutionSignaledEventAttributes: signal, workflowExecutionCancelRequestedEventAttributes: cancel } =
    event;
  if (cancel) return !keys.cipher.isSigned(cancel.identity, act.cancel(run.runId));
  if (!signal) return false;
  const wanted = place.signal(run.workflowId, signal.signalName);
  return !isFirstUse(keys, keys.cipher.openList(signal.input), wanted, run, Number(event.eventId));
}

/** The workflow tasks that someone else has answered, and any journal entry or marker that follows no task. */
function foreignTasks({ cipher }: Keys, { runId }: RunRef, events: readonly ProtoEvent[]): Set<ProtoEvent> {
  const foreign = new Set<ProtoEvent>();
  const tasks = new Map<ProtoEvent, object[]>();
  let records: object[] | undefined;
  for (const event of events) {
    const record = event.workflowPropertiesModifiedEventAttributes ?? event.markerRecordedEventAttributes;
    if (event.workflowTaskCompletedEventAttributes) {
      records = [];
      tasks.set(event, records);
    }
    if (record && records) records.push(record);
    else if (record) foreign.add(event);
  }
  for (const [event, own] of tasks) {
    const { identity, scheduledEventId } = event.workflowTaskCompletedEventAttributes ?? {};
    if (!cipher.isSigned(identity, act.task(runId, scheduledEventId, digestOf(own)))) foreign.add(event);
  }
  return foreign;
}

/** Whether an event still holds what an earlier Wave wrote there. */
const isAsAdopted = ({ cipher }: Keys, { runId }: RunRef, event: ProtoEvent): boolean =>
  contentsOf(event).every((payload) => adoptedLength(cipher.open(payload)?.place, runId, event.eventId) !== undefined);

/** Whether someone else has called or answered an activity, or ended the run. */
function isForeignStep(keys: Keys, run: RunRef, event: ProtoEvent): boolean {
  const [{ cipher }, { runId }] = [keys, run];
  const {
    activityTaskScheduledEventAttributes: call,
    activityTaskCompletedEventAttributes: completed,
    activityTaskFailedEventAttributes: failed,
    activityTaskCanceledEventAttributes: cancelled,
    workflowExecutionTerminatedEventAttributes: terminated,
  } = event;
  if (call) {
    // The input is claimed here too, or that of an activity which was cancelled before it began could still be used.
    const wanted = place.activity(runId, call.activityId, call.activityType?.name);
    return !isFirstUse(keys, cipher.openList(call.input), wanted, run, Number(event.eventId));
  }
  if (completed)
    return cipher.openList(completed.result)?.place !== place.outcome('completed', runId, completed.scheduledEventId);
  if (failed) {
    const sealedFor = cipher.open(failed.failure?.encodedAttributes)?.place;
    return sealedFor !== place.outcome('failed', runId, failed.scheduledEventId);
  }
  // With no start, the server itself has withdrawn the activity, at the workflow's request.
  if (cancelled && Number(cancelled.startedEventId) !== 0)
    return cipher.openList(cancelled.details)?.place !== place.outcome('cancelled', runId, cancelled.scheduledEventId);
  return Boolean(terminated) && !cipher.isSigned(terminated?.identity, act.terminate(runId));
}

/** Wave shows a failure's words to its owner, so someone else's are left out. */
function dropForeignWords({ cipher }: Keys, event: ProtoEvent): void {
  const { workflowTaskFailedEventAttributes: task, activityTaskTimedOutEventAttributes: timeout } = event;
  if (task?.failure && !openFailure(cipher, task.failure)) task.failure = null;
  if (timeout?.failure?.cause && !openFailure(cipher, timeout.failure.cause)) timeout.failure.cause = null;
}

const ignored = ({ eventId, eventTime }: ProtoEvent): ProtoEvent => ({
  eventId,
  eventTime,
  eventType: EventType.EVENT_TYPE_WORKFLOW_EXECUTION_SIGNALED,
  workflowExecutionSignaledEventAttributes: { signalName: FOREIGN_SIGNAL },
});

const interrupted = ({ eventTime }: ProtoEvent): ProtoEvent => ({
  eventTime,
  eventType: EventType.EVENT_TYPE_WORKFLOW_EXECUTION_TERMINATED,
  workflowExecutionTerminatedEventAttributes: { reason: INTERRUPTED },
});

const isOwnersWord = (event: ProtoEvent): boolean =>
  Boolean(event.workflowExecutionCancelRequestedEventAttributes) ||
  (event.workflowExecutionSignaledEventAttributes?.signalName ?? FOREIGN_SIGNAL) !== FOREIGN_SIGNAL;

export interface Vetted {
  events: ProtoEvent[];
  /** Whether the events end early, as if the run had been terminated there. */
  isCut: boolean;
}

/** Any stretch of a run's history, as far as it is the owner's. The same stretch always gives the same answer. */
export function vetEvents(keys: Keys, run: OwnRun, stored: readonly ProtoEvent[]): Vetted {
  const isNew = (event: ProtoEvent): boolean => Number(event.eventId) > run.adopted;
  const events = stored.map((event) => (isNew(event) && isForeignRequest(keys, run, event) ? ignored(event) : event));
  for (const event of events) if (isNew(event)) dropForeignWords(keys, event);
  const tasks = foreignTasks(keys, run, events.filter(isNew));
  const cut = events.findIndex((event) =>
    isNew(event) ? tasks.has(event) || isForeignStep(keys, run, event) : !isAsAdopted(keys, run, event),
  );
  if (cut < 0) return { events, isCut: false };

  const rest = events.slice(cut);
  const last = rest.at(-1) as ProtoEvent;
  const isEndedByOwner = last.workflowExecutionTerminatedEventAttributes && !isForeignStep(keys, run, last);
  // What the owner has sent since is kept for the next run.
  const ending = [...rest.filter(isNew).filter(isOwnersWord), isEndedByOwner ? last : interrupted(last)];
  const numbered = ending.map((event, index) => ({ ...event, eventId: rest[0]?.eventId?.add(index) }));
  return { events: [...events.slice(0, cut), ...numbered], isCut: true };
}
