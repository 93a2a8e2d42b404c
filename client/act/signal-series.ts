import type { Project } from '../../adapters/project/project.js';
import { UsageError } from '../../domain/base/errors.js';
import { waveId } from '../../domain/base/ids.js';
import type { SeriesRecord } from '../../domain/series/state.js';
import { readSeries } from '../../history/journals/series.js';
import { awaitReceipt, envelope } from '../session/requests.js';
import { withSession } from '../session/service.js';

/** Sends a request to a series, and reads back what became of it. Returns whether it has been judged. */
export function signalSeries(
  project: Project,
  { identity: { name }, state, terminated }: SeriesRecord,
  signal: 'control' | 'decide' | 'pivot',
  request: { action: string },
): Promise<boolean> {
  if (state.ended || terminated) throw new UsageError(`${name} has ended, and takes no more decisions.`);
  const payload = { ...envelope(), ...request };
  return withSession(project, { need: 'worker' }, async ({ client }) => {
    await client.workflow.getHandle(waveId(project.name, name)).signal(signal, payload);
    const { receipt } = await awaitReceipt(
      payload.requestId,
      async () => (await readSeries(client, project.name, name))?.state,
      ({ ended }) => request.action !== 'cancel' || ended !== null,
    );
    return receipt !== undefined;
  });
}
