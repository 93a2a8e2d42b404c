// Temporal's CLI serves its Web UI only together with a server. So a second, empty one runs while the UI is shown,
// and gives nothing but the UI's files and settings.

import { spawn } from 'node:child_process';
import { strippedEnvironment } from '../../adapters/system/secrets/secrets.js';
import { WaveError } from '../../domain/base/errors.js';
import { tail } from '../../domain/base/text.js';
import type { Progress } from '../../worker/home/launch.js';
import { choosePort, LOOPBACK } from '../../worker/home/ports.js';
import { holdsWithin } from '../../worker/home/slot.js';
import { isListening } from '../../worker/server/server.js';
import { ensureTemporal } from '../../worker/server/temporal-binary.js';

export interface Assets {
  port: number;
  /** Once the server has ended, another program may take its port. */
  isRunning(): boolean;
  stop(): void;
}

// The shell becomes the server. A background job ends the server when the pipe closes, which
// also happens if this process is killed.
const TETHERED = 'exec 3<&0; (read -r _ <&3; kill $$) >/dev/null 2>&1 & exec "$@" 3<&- </dev/null';

export async function startAssets(progress: Progress): Promise<Assets> {
  const binary = await ensureTemporal(progress);
  const [grpcPort, port] = [await choosePort(undefined), await choosePort(undefined)];
  const flags = [`--ip=${LOOPBACK}`, `--port=${grpcPort}`, `--ui-port=${port}`, '--log-level=error'];
  const server = spawn('/bin/sh', ['-c', TETHERED, 'sh', binary, 'server', 'start-dev', ...flags], {
    env: strippedEnvironment(),
    detached: true,
  });
  let [said, complaints] = ['', ''];
  server.stdout.on('data', (text) => (said += text));
  server.stderr.on('data', (text) => (complaints = tail(complaints + text, 1500)));
  const isRunning = (): boolean => server.exitCode === null && server.signalCode === null;
  const stop = (): void => void server.stdin.destroy();
  // The server prints the port only if that was free.
  await holdsWithin(60, async () => !isRunning() || (said.includes(`:${port}`) && isListening(port)));
  if (isRunning() && said.includes(`:${port}`)) return { port, isRunning, stop };
  stop();
  throw new WaveError(`Temporal's Web UI did not start. ${complaints.trim() || 'It gave no reason.'}\nTry again.`);
}
