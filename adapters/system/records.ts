import { linkSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';

/** Whether a system call failed with one of these codes, such as `ENOENT`. */
export const hasCode = (error: unknown, ...codes: string[]): boolean =>
  codes.includes((error as NodeJS.ErrnoException).code ?? '');

/** Writes a whole file or nothing, and never over another. False if it was there already. */
export function writeOnce(path: string, text: string): boolean {
  const draft = `${path}.${process.pid}.tmp`;
  try {
    writeFileSync(draft, text);
    linkSync(draft, path);
    return true;
  } catch (error) {
    if (hasCode(error, 'EEXIST')) return false;
    throw error;
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Null if the file is missing, or a power cut left it empty. */
export function readRecord<Value>(path: string): Value | null {
  try {
    // Most are asked for before they are written, and an error takes long to make.
    return statSync(path, { throwIfNoEntry: false }) ? (JSON.parse(readFileSync(path, 'utf8')) as Value) : null;
  } catch (error) {
    if (error instanceof SyntaxError || hasCode(error, 'ENOENT')) return null;
    throw error;
  }
}
