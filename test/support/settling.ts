import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import { waveId } from '../../domain/base/ids.js';
import { isSettled } from '../../domain/wave/spine.js';
import { entriesOf } from '../../history/events/events.js';
import { HistoryTail } from '../../history/events/tail.js';
import { readWave, withRows } from '../../history/journals/spine.js';

/** In case the run ends while it is followed. */
const LONGEST_PAUSE_MS = 2000;
const PATIENCE_SECONDS = 300;

/** The spine, once the wave has settled. It is read again when the wave says so, since each reading slows the wave. */
export async function settledSpine(client: Client, project: string, name: string) {
  const deadline = performance.now() + PATIENCE_SECONDS * 1000;
  let wake = () => {};
  let tail: HistoryTail | undefined;
  try {
    while (performance.now() < deadline) {
      const news = new Promise<void>((resolve) => {
        wake = resolve;
      });
      const asked = performance.now();
      const wave = await readWave(client, project, name);
      const spine = wave?.view.settled && (await withRows(client, wave));
      if (spine && isSettled(spine)) return spine;
      if (!tail?.live)
        tail = new HistoryTail(client, { workflowId: waveId(project, name) }, (events) => {
          if (entriesOf(events).some(({ type }) => type === 'settled')) wake();
        });
      // A wave that says so already need not say it again once its rows are done.
      const pause = wave && !spine ? LONGEST_PAUSE_MS : 50 + 4 * (performance.now() - asked);
      await Promise.race([news, sleep(pause, null, { ref: false })]);
    }
    throw new Error(`Wave ${name} did not settle within ${PATIENCE_SECONDS} s.`);
  } finally {
    tail?.stop();
  }
}
