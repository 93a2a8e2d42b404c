import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { vi } from 'vitest';
import { processIdentity } from '../../adapters/processes/processes.js';
import { until } from '../support/sandbox.js';
import { createWaveBox, gate, kill } from '../support/waves.js';
import { randomFrom } from './killer.js';

const HELD = ['A', 'B'];
// Its child has a session of its own, and ignores SIGTERM.
const STUBBORN = `perl -MPOSIX -e 'setsid; exec @ARGV' sh -c 'trap "" TERM; echo $$ > "$STAGE/$WAVE_ROW.pid"; exec sleep 999' & ${gate('never')}`;

async function secondsUntil(condition: () => Promise<boolean>) {
  const began = performance.now();
  // Seldom, since reading every history takes the processor from what is being timed.
  await vi.waitUntil(condition, { timeout: 60_000, interval: 200 });
  return (performance.now() - began) / 1000;
}

/** Seconds from typing `wave up` until every row has moved on, and from typing `wave cancel` until no agent is left. */
export async function timeRecovery(seed: string) {
  const held = { worker: [{ sh: gate('go') }], reviewer: [{ sh: STUBBORN }] };
  const box = await createWaveBox({ A: held, B: held, C: {}, D: {} });
  await box.start('--detach');
  await until(() => HELD.every((id) => box.calls(id).length));
  // C and D are meanwhile in one step or another, or between two.
  await sleep(randomFrom(seed)() * 1000);
  await kill((await box.workerPid()) as number);
  box.open('go');

  const restartedAt = Date.now();
  const up = box.must('up');
  const recovery = await secondsUntil(async () =>
    (await box.status()).rows.every(
      ({ state, changedAt }) => state === 'pr-created' || Number(changedAt) > restartedAt,
    ),
  );
  await up;

  const childOf = (id: string) => {
    const file = join(box.stage, `${id}.pid`);
    return existsSync(file) && Number(readFileSync(file, 'utf8'));
  };
  await until(() => HELD.every(childOf));
  const pids = HELD.flatMap((id) => [childOf(id), box.calls(id, 'reviewer')[0].pid]);
  const cancelling = box.must('cancel');
  const cancel = await secondsUntil(async () => !(await Promise.all(pids.map(processIdentity))).some(Boolean));
  await cancelling;
  await box.dispose();
  return { recovery, cancel };
}
