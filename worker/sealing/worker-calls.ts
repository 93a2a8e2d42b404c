// What a Temporal worker asks of the server: to be given tasks, and to answer them.

import type { Cipher } from './cipher.js';
import type { AnswerOf, Calls } from './client-calls.js';
import { digestOf, sealContents, sealFailure } from './contents.js';
import type { Keys } from './key.js';
import { act, place } from './places.js';
import type { Command, Payloads, RunRef, WorkflowService } from './proto.js';
import { type Runs, runOf } from './runs.js';
import { isFirstUse } from './vetting.js';
import { taskOf } from './wire.js';

/** Seals a command's input for its one place, since the server copies it to where the task's signature is not seen. */
function bindInput(cipher: Cipher, { workflowId, runId }: RunRef, command: Command): void {
  const {
    scheduleActivityTaskCommandAttributes: activity,
    startChildWorkflowExecutionCommandAttributes: child,
    continueAsNewWorkflowExecutionCommandAttributes: next,
    signalExternalWorkflowExecutionCommandAttributes: signal,
  } = command;
  const bind = (attributes: { input?: Payloads | null }, sealedFor: string): void => {
    attributes.input = cipher.sealList(attributes.input, sealedFor);
  };
  if (activity) {
    bind(activity, place.activity(runId, activity.activityId, activity.activityType?.name));
    // Without eager execution, every activity comes by a poll, where it is vetted.
    activity.requestEagerExecution = false;
  }
  if (child) bind(child, place.start(child.workflowId, child.workflowType?.name));
  if (next) bind(next, place.start(workflowId, next.workflowType?.name));
  if (signal) bind(signal, place.signal(signal.execution?.workflowId, signal.signalName));
}

/** Drops a query's error message, which would repeat its sealed failure as plain text. */
const withoutWords = <Result extends { errorMessage?: string | null }>(result: Result): Result =>
  result.errorMessage ? { ...result, errorMessage: 'The workflow did not answer this query.' } : result;

export function workerCalls(server: WorkflowService, keys: Keys, runs: Runs): Calls {
  const { cipher } = keys;

  /** Null for a task that the Temporal worker must not see. */
  async function vetted(task: AnswerOf<'pollWorkflowTaskQueue'>): Promise<AnswerOf<'pollWorkflowTaskQueue'> | null> {
    if (!task.taskToken?.length) return task;
    const first = task.history?.events?.find((event) => event.workflowExecutionStartedEventAttributes);
    const run = await runs.own(runOf(task.workflowExecution), first);
    if (!run) return null;
    const { events, isCut } = await runs.vet(run, await runs.eventsFrom(run, task));
    return isCut ? null : { ...task, history: task.history && { events }, nextPageToken: undefined };
  }

  const outcomeOf = (kind: Parameters<typeof place.outcome>[0], token: Uint8Array | null | undefined): string => {
    const { runId, scheduled } = taskOf(token);
    return place.outcome(kind, runId, scheduled);
  };

  return {
    pollWorkflowTaskQueue: async (request) => (await vetted(await server.pollWorkflowTaskQueue(request))) ?? {},

    async respondWorkflowTaskCompleted(request) {
      const task = taskOf(request.taskToken);
      for (const command of request.commands ?? []) bindInput(cipher, task, command);
      const commands = sealContents(cipher, request.commands ?? []);
      const records = commands.flatMap(
        (command) => command.modifyWorkflowPropertiesCommandAttributes ?? command.recordMarkerCommandAttributes ?? [],
      );
      const results = Object.entries(request.queryResults ?? {}).map(([id, result]) => [id, withoutWords(result)]);
      const answer = await server.respondWorkflowTaskCompleted({
        ...request,
        commands,
        identity: cipher.sign(request.identity, act.task(task.runId, task.scheduled, digestOf(records))),
        queryResults: Object.fromEntries(results),
      });
      return { ...answer, workflowTask: answer.workflowTask && (await vetted(answer.workflowTask as never)) };
    },

    respondQueryTaskCompleted: (request) => server.respondQueryTaskCompleted(withoutWords(request)),

    async pollActivityTaskQueue(request) {
      const activity = await server.pollActivityTaskQueue(request);
      if (!activity.taskToken.length) return activity;
      const task = taskOf(activity.taskToken);
      const wanted = place.activity(task.runId, activity.activityId, activity.activityType?.name);
      if (isFirstUse(keys, cipher.openList(activity.input), wanted, task, task.scheduled)) return activity;
      // Someone else has answered a workflow task of this run, or started it.
      if (task.workflowId) await runs.evict(task);
      return {};
    },

    respondActivityTaskCompleted: (request) =>
      server.respondActivityTaskCompleted({
        ...request,
        result: cipher.sealList(request.result, outcomeOf('completed', request.taskToken)),
      }),

    respondActivityTaskFailed: (request) =>
      server.respondActivityTaskFailed({
        ...request,
        failure: sealFailure(cipher, request.failure ?? {}, outcomeOf('failed', request.taskToken)),
      }),

    respondActivityTaskCanceled: (request) =>
      server.respondActivityTaskCanceled({
        ...request,
        details: cipher.sealList(request.details, outcomeOf('cancelled', request.taskToken)),
      }),
  };
}
