import { findRoot } from '../../../adapters/project/project.js';
import { count, listed } from '../../../domain/text.js';
import { stopService } from '../../service.js';
import type { Outcome } from '../command.js';

export async function run(): Promise<Outcome> {
  // It needs no configuration and no repository, so that the service can always be stopped.
  const root = await findRoot().catch(() => process.cwd());
  const stopped = await stopService({ root });
  const parts = [
    ...(stopped.serverPid ? ['the Temporal server'] : []),
    ...(stopped.workerPids.length > 0 ? [count(stopped.workerPids.length, 'Temporal worker')] : []),
  ];
  const text =
    parts.length > 0
      ? `Stopped ${listed(parts)}. Running agents go on, and open waves continue after \`wave up\`.`
      : 'Nothing was running.';
  return { json: stopped, text };
}
