// How a wave and its children, the rows and merge queues, start and signal each other. A signal fails only if its
// receiver has ended. That needs no answer: a wave starts a child again, and a child ends with its wave.

import { getExternalWorkflowHandle, workflowInfo } from '@temporalio/workflow';
import { bodyFrom } from '../../domain/row/orders.js';

export const fromParent = <Body>(payload: unknown): Body | undefined => bodyFrom(payload, workflowInfo().parent?.runId);
export const fromChild = <Body>(payload: unknown): Body | undefined => bodyFrom(payload, workflowInfo().runId);

export async function tellParent(signal: string, body: unknown): Promise<void> {
  const { workflowId = '', runId: run = '' } = workflowInfo().parent ?? {};
  await Promise.allSettled([getExternalWorkflowHandle(workflowId, run).signal(signal, { run, body })]);
}

export async function tellChild(workflowId: string, signal: string, body: unknown): Promise<void> {
  await Promise.allSettled([getExternalWorkflowHandle(workflowId).signal(signal, { run: workflowInfo().runId, body })]);
}

export const isAlreadyStarted = (error: unknown): boolean =>
  (error as Error).name === 'WorkflowExecutionAlreadyStartedError';
