import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { messageOf, WaveError } from '../../domain/base/errors.js';

/** Writes each file that is not there yet, with its folder. A file that exists is kept as it is. */
export async function writeNewFiles(
  root: string,
  files: Record<string, string>,
): Promise<{ written: string[]; kept: string[] }> {
  const [written, kept]: [string[], string[]] = [[], []];
  for (const [name, text] of Object.entries(files)) {
    const path = resolve(root, name);
    try {
      await mkdir(dirname(path), { recursive: true });
      await writeFile(path, text, { flag: 'wx' });
      written.push(name);
    } catch (error) {
      // From mkdir, the same code means that a file stands where the folder should.
      const { code, syscall } = error as NodeJS.ErrnoException;
      if (code !== 'EEXIST' || syscall === 'mkdir')
        throw new WaveError(`${path} cannot be written: ${messageOf(error)}`);
      kept.push(name);
    }
  }
  return { written, kept };
}
