import { join } from 'node:path';
import { strippedEnvironment } from '../../adapters/system/secrets/secrets.js';

export const INSTALL_TIMEOUT_MS = 10 * 60_000;

/** Runs one step of an installation. */
export async function runInstaller(program: string, args: string[], input?: Uint8Array): Promise<void> {
  const { execa } = await import('execa');
  await execa(program, args, {
    input: input ?? '',
    env: strippedEnvironment(),
    extendEnv: false,
    timeout: INSTALL_TIMEOUT_MS,
  });
}

/** Has micromamba install the packages below `scratch`. Returns the folder that holds their `bin`. */
export async function fromCondaForge(scratch: string, packages: string[]): Promise<string> {
  const places = ['--root-prefix', join(scratch, 'root'), '--prefix', join(scratch, 'env')];
  await runInstaller('micromamba', ['create', '--yes', '--quiet', ...places, '--channel', 'conda-forge', ...packages]);
  return join(scratch, 'env');
}
