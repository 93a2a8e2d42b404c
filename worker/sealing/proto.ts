// Temporal's messages, as the SDK has them.
import proto, { type temporal } from '@temporalio/proto';

export const api = proto.temporal.api;

export type Payload = temporal.api.common.v1.IPayload;
export type Payloads = temporal.api.common.v1.IPayloads;
export type Failure = temporal.api.failure.v1.IFailure;
export type ProtoEvent = temporal.api.history.v1.IHistoryEvent;
export type Command = temporal.api.command.v1.ICommand;
export type WorkflowService = temporal.api.workflowservice.v1.WorkflowService;

export interface RunRef {
  workflowId: string;
  runId: string;
}

export const GRPC = { notFound: 5, failedPrecondition: 9, unimplemented: 12, internal: 13, unauthenticated: 16 };

/** An error that the SDK takes for the server's own. */
export function grpcError(code: number, details: string): Error {
  return Object.assign(new Error(details), { code, details, metadata: { get: () => [] } });
}

export const isNotFound = (error: unknown): boolean => (error as { code?: number }).code === GRPC.notFound;
