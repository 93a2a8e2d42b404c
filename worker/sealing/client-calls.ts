// What a client asks of the server: to start, signal, end and read workflows.

import type { Keys } from './key.js';
import { act, place } from './places.js';
import { api, GRPC, grpcError, isNotFound, type WorkflowService } from './proto.js';
import { type Runs, runOf } from './runs.js';

type Method = {
  [Name in keyof WorkflowService]: WorkflowService[Name] extends (request: never) => Promise<unknown> ? Name : never;
}[keyof WorkflowService];

type RequestOf<Name extends Method> = Parameters<WorkflowService[Name]>[0];
export type AnswerOf<Name extends Method> = Partial<Awaited<ReturnType<WorkflowService[Name]>>>;
export type Calls = { [Name in Method]?: (request: RequestOf<Name>) => Promise<AnswerOf<Name>> };

const { HistoryEventFilterType, WorkflowIdReusePolicy } = api.enums.v1;

/** Refuses a call whose events the server would write with no seal, so that Wave would take them for someone else's. */
const refuse = (): Promise<never> =>
  Promise.reject(
    grpcError(GRPC.failedPrecondition, "Wave's own server does not do this. Signal, cancel or terminate one workflow."),
  );

export function clientCalls(server: WorkflowService, { cipher }: Keys, runs: Runs): Calls {
  async function sealedStart<Start extends RequestOf<'signalWithStartWorkflowExecution'>>(
    start: Start,
  ): Promise<Start> {
    const input = cipher.sealList(start.input, place.start(start.workflowId, start.workflowType?.name));
    if (await runs.findIfAny(start.workflowId)) return { ...start, input };
    // An id that only someone else has used is still free.
    return { ...start, input, workflowIdReusePolicy: WorkflowIdReusePolicy.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE };
  }

  return {
    startWorkflowExecution: async (request) =>
      server.startWorkflowExecution({ ...(await sealedStart(request)), requestEagerExecution: false }),

    async signalWithStartWorkflowExecution(request) {
      const signalInput = cipher.sealList(request.signalInput, place.signal(request.workflowId, request.signalName));
      return server.signalWithStartWorkflowExecution({ ...(await sealedStart(request)), signalInput });
    },

    signalWorkflowExecution: (request) =>
      runs.sendTo(request.workflowExecution, (run) => {
        const input = cipher.sealList(request.input, place.signal(run.workflowId, request.signalName));
        return server.signalWorkflowExecution({ ...request, workflowExecution: run, input });
      }),

    requestCancelWorkflowExecution: (request) =>
      runs.sendTo(request.workflowExecution, (run) => {
        const identity = cipher.sign(request.identity, act.cancel(run.runId));
        return server.requestCancelWorkflowExecution({ ...request, workflowExecution: run, identity });
      }),

    terminateWorkflowExecution: (request) =>
      runs.sendTo(request.workflowExecution, (run) => {
        const identity = cipher.sign(request.identity, act.terminate(run.runId));
        return server.terminateWorkflowExecution({ ...request, workflowExecution: run, identity });
      }),

    async describeWorkflowExecution(request) {
      const described = await server.describeWorkflowExecution(request);
      if (await runs.own(runOf(described.workflowExecutionInfo?.execution))) return described;
      return server.describeWorkflowExecution({ ...request, execution: runOf(await runs.find(request.execution)) });
    },

    async listWorkflowExecutions(request) {
      const { executions, nextPageToken } = await server.listWorkflowExecutions(request);
      const own: typeof executions = [];
      for (const listed of executions) {
        // The list runs a moment behind a deletion.
        const run = await runs
          .own(runOf(listed.execution))
          .catch((error) => !isNotFound(error) && Promise.reject(error));
        if (run) own.push(listed);
      }
      return { executions: own, nextPageToken };
    },

    async getWorkflowExecutionHistory(request) {
      // A page's token starts with its run's id, so that a reader stays with the run that it began with.
      const token = Buffer.from(request.nextPageToken ?? []);
      const runId = token.toString('latin1', 0, Math.max(0, token.indexOf(' '))) || request.execution?.runId;
      const isWhole =
        !request.waitNewEvent &&
        request.historyEventFilterType !== HistoryEventFilterType.HISTORY_EVENT_FILTER_TYPE_CLOSE_EVENT;
      const latest = isWhole && !runId && (await runs.latestHistory(request.execution?.workflowId ?? ''));
      if (latest) return { history: { events: latest.events } };
      const run = await runs.find({ ...request.execution, runId });
      const nextPageToken = token.subarray(token.indexOf(' ') + 1);
      const page = await server.getWorkflowExecutionHistory({ ...request, execution: runOf(run), nextPageToken });
      const stored = isWhole ? await runs.eventsFrom(run, page) : (page.history?.events ?? []);
      const { events, isCut } = await runs.vet(run, stored);
      if (isWhole || isCut || !page.nextPageToken.length) return { history: { events } };
      return { history: { events }, nextPageToken: Buffer.concat([Buffer.from(`${run.runId} `), page.nextPageToken]) };
    },

    resetWorkflowExecution: refuse,
    startBatchOperation: refuse,
    createSchedule: refuse,
    executeMultiOperation: refuse,
    respondActivityTaskCompletedById: refuse,
    respondActivityTaskFailedById: refuse,
    respondActivityTaskCanceledById: refuse,
  };
}
