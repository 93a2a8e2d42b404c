import { randomUUID } from 'node:crypto';
import { chmod, link, mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { hasCode } from '../../adapters/system/records.js';
import { messageOf, WaveError } from '../../domain/base/errors.js';

/** A file of this package, whether this code runs from its source, from dist/ or from a bundle. */
export function packageFile(path: string): string {
  return join(dirname(createRequire(import.meta.url).resolve('wave-runner/package.json')), path);
}

export const builtFile = (path: string): string => packageFile(join('dist', path));

/** Transcripts and worktrees lie under the home, so only its owner may enter it. */
export async function secureHome(home: string): Promise<void> {
  try {
    await mkdir(home, { recursive: true, mode: 0o700 });
    await chmod(home, 0o700);
  } catch (error) {
    throw new WaveError(
      `Wave cannot keep its state in ${home}: ${messageOf(error)}\nSet WAVE_HOME to a folder of yours.`,
    );
  }
}

async function publish(path: string, text: string, move: (from: string, to: string) => Promise<void>): Promise<void> {
  const draft = `${path}.${randomUUID()}.draft`;
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  try {
    await writeFile(draft, text, { flush: true, mode: 0o600 });
    await move(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}

/** Replaces a file at one stroke, so that no reader sees half of the text. */
export function replaceFile(path: string, text: string): Promise<void> {
  return publish(path, text, rename);
}

/** Creates a file unless it exists. Of all the processes that race to do so, one gets true. */
export async function createOnce(path: string, text: string): Promise<boolean> {
  try {
    await publish(path, text, link);
    return true;
  } catch (error) {
    if (hasCode(error, 'EEXIST')) return false;
    throw error;
  }
}
