// This folder holds what an operator does to work that is under way. A request travels as a Temporal signal, because a
// signal is stored even while no Temporal worker runs. A signal has no answer, so a command takes three steps: it
// judges the request against the history, to refuse early; it sends the signal; and it reads the history until the
// workflow has journalled a receipt for the request's id.

import type { Project } from '../../adapters/project/project.js';
import { waveId } from '../../domain/base/ids.js';
import type { WaveOrSeries } from '../read/wave-or-series.js';
import { awaitReceipt } from '../session/requests.js';
import { withSession } from '../session/service.js';

export interface Sent {
  wave: string;
  action: string;
  /** False if the request is stored, and no Temporal worker has judged it yet. */
  applied: boolean;
}

/** Sends a request to a wave or a series, and reads back what became of it. A refusal is a UsageError. */
export function sendRequest(
  project: Project,
  target: WaveOrSeries,
  signal: 'control' | 'decide' | 'pivot',
  request: { action: string; requestId?: string },
): Promise<Sent> {
  const { action, requestId } = request;
  return withSession(project, { need: 'worker' }, async ({ client }) => {
    await client.workflow.getHandle(waveId(project.name, target.name)).signal(signal, request);
    const { receipt } = await awaitReceipt(
      requestId,
      () => target.readReceipts(client),
      ({ isStill }) => action !== 'cancel' || isStill,
    );
    return { wave: target.name, action, applied: receipt !== undefined };
  });
}
