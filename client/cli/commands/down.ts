import { findRoot } from '../../../adapters/project/project.js';
import { blocks } from '../../../domain/base/markdown.js';
import { count, listed, shellWord } from '../../../domain/base/text.js';
import { removeAtLogin } from '../../session/at-login.js';
import { type HaltedWave, type Stopped, stopService } from '../../session/stopping.js';
import type { Call, Outcome } from '../command.js';
import { hints } from '../render/columns.js';
import { confirm, isInteractive } from '../terminal.js';

const named = (waves: HaltedWave[]): string =>
  listed(waves.map(({ wave, repository }) => `${wave === null ? 'any wave' : `wave ${wave}`} in ${repository}`));

function describe({ serverPid, workerPids, halted }: Stopped): string {
  const parts = [
    ...(serverPid ? ['the Temporal server'] : []),
    ...(workerPids.length > 0 ? [count(workerPids.length, 'Temporal worker')] : []),
  ];
  if (parts.length === 0) return 'Nothing was running.';
  const restarts = new Set(halted.map(({ repository }) => `cd ${shellWord(repository)} && wave up`));
  return blocks(
    `Stopped ${listed(parts)}. Running agents go on, and a checkout's open waves continue after \`wave up\` in it.`,
    halted.length > 0 && `This also halted ${named(halted)}. \`wave down --here\` leaves other checkouts running.`,
    hints([...restarts]),
  );
}

export async function run({
  options: { here, yes, atLogin },
}: Call<{ here?: boolean; yes?: boolean; atLogin?: boolean }>): Promise<Outcome> {
  // It needs no configuration and no repository, so that the service can always be stopped.
  const root = await findRoot().catch(() => process.cwd());
  const ask = (waves: HaltedWave[]): Promise<boolean> =>
    confirm(`Stopping the server halts ${named(waves)}. Stop it? With no, only this checkout's Temporal worker stops.`);
  const removed = atLogin ? await removeAtLogin({ root }) : undefined;
  const stopped = await stopService({ root }, { here, confirm: isInteractive() && !yes ? ask : undefined });
  const login = atLogin && (removed ? `Removed ${removed}.` : 'This checkout was not started at login.');
  return { json: { ...stopped, removed }, text: blocks(login, describe(stopped)) };
}
