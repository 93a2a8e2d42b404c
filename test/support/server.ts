// The Temporal server that a run's tests share. One that tests the embedded server has Wave start its own.

import { join } from 'node:path';
import { inject } from 'vitest';
import { launch } from '../../worker/home/launch.js';
import { choosePort } from '../../worker/home/ports.js';
import { holdsWithin, livingHolder, markReady } from '../../worker/home/slot.js';
import { prepareNamespace } from '../../worker/server/namespace.js';
import { type TemporalTarget, withClient } from '../../worker/server/target.js';
import { ensureTemporal } from '../../worker/server/temporal-binary.js';
import { TUNING_FLAGS } from '../../worker/server/tuning.js';
import { THRIFTY_GO } from './go.js';
import { exclusively } from './tools.js';

/** Each test has task queues of its own, which the server would otherwise load four times over. */
const UNPARTITIONED = ['matching.numTaskqueueReadPartitions=1', 'matching.numTaskqueueWritePartitions=1'];

/** With no key: nothing is sealed or vetted. */
export const plainTarget = (address: string): TemporalTarget => ({
  address,
  namespace: 'default',
  embedded: false,
  options: {},
});

let binary: Promise<string> | undefined;

export function temporalBinary() {
  binary ??= ensureTemporal(console.error);
  return binary;
}

async function start(slot: string) {
  const port = await choosePort();
  const address = `127.0.0.1:${port}`;
  const flags = [
    ...TUNING_FLAGS,
    '--ip=127.0.0.1',
    `--port=${port}`,
    '--headless',
    '--log-level=error',
    ...UNPARTITIONED.map((setting) => `--dynamic-config-value=${setting}`),
  ];
  const server = await launch({
    slot,
    previous: null,
    details: { address },
    command: [await temporalBinary(), 'server', 'start-dev', ...flags],
    cwd: inject('scratch'),
    env: THRIFTY_GO,
  });
  const prepare = () =>
    withClient(plainTarget(address), prepareNamespace).then(
      () => true,
      () => false,
    );
  if (!server || !(await holdsWithin(60, prepare, 200))) throw new Error(`The server did not start: see ${slot}.log`);
  await markReady(slot, server);
  return server;
}

/** Started on first use, with its database in memory. */
export async function sharedServer() {
  const slot = join(inject('scratch'), 'server');
  const running = () => livingHolder<{ address: string }>(slot);
  const found = await running();
  const { pid, details } = found?.ready ? found : await exclusively(slot, async () => (await running()) ?? start(slot));
  return { pid, address: details.address, binary: await temporalBinary() };
}
