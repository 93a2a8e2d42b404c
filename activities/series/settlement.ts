import { setTimeout as sleep } from 'node:timers/promises';
import { waveId } from '../../domain/base/ids.js';
import { settlementOf } from '../../domain/wave/settlement.js';
import type { Settlement } from '../../domain/wave/signals.js';
import { boardOf } from '../../domain/wave/spine.js';
import { describeRun, fetchEvents, wasInterrupted } from '../../history/events/events.js';
import { readWave } from '../../history/journals/spine.js';
import { lookUpSpine } from '../../history/waves/registry.js';
import type { HostContext } from '../common/context.js';
import { activityWatch } from '../common/guard.js';

/** Null for a wave that was terminated, or that is gone. */
export async function readSettlement({ root, client, project }: HostContext, name: string): Promise<Settlement | null> {
  const spine = await lookUpSpine(client, { root, name: project }, name);
  return spine && !spine.terminated ? settlementOf(spine.wave, spine.view, boardOf(spine)) : null;
}

/** Follows the wave through all its runs. A wave that the series did not start counts as lost. */
export async function awaitWaveEnd(context: HostContext, name: string, series: string): Promise<Settlement | null> {
  const { client, project } = context;
  if ((await readWave(client, project, name))?.wave.parent !== series) return null;
  const { signal } = activityWatch();
  const workflowId = waveId(project, name);
  const goesOn = async (): Promise<boolean> => {
    if ((await describeRun(client, workflowId))?.status.name === 'RUNNING') return true;
    const events = (await fetchEvents(client, workflowId)) ?? [];
    // An interrupted run is about to be replaced, or just has been.
    return wasInterrupted(events) || (await describeRun(client, workflowId))?.status.name === 'RUNNING';
  };
  while (await goesOn()) {
    await client.withAbortSignal(signal, () => client.workflow.getHandle(workflowId).result()).catch(() => {});
    await sleep(200, undefined, { signal });
  }
  return readSettlement(context, name);
}
