import { isUtf8 } from 'node:buffer';
import { mkdir, readFile, readlink, realpath, rm, stat, symlink } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { lock } from 'proper-lockfile';
import writeFileAtomic from 'write-file-atomic';
import { InputError, messageOf } from '../../domain/base/errors.js';
import { MAX_FILE_BYTES } from '../../domain/sources/common/source-row.js';
import { sha256 } from './digest.js';
import { waveHome } from './home.js';
import { oneAtATime } from './one-at-a-time.js';

const BOM = '\ufeff';

async function readBytes(root: string, file: string): Promise<Buffer> {
  const refuse = (cause: string, line: number | null = null): never => {
    throw new InputError([{ file, line, cause }]);
  };
  const unreadable = (error: NodeJS.ErrnoException): never =>
    refuse(error.code === 'ENOENT' ? 'there is no such file.' : `it cannot be read: ${messageOf(error)}`);
  const stats = await stat(resolve(root, file)).catch(unreadable);
  if (!stats.isFile()) refuse('it is not a file.');
  if (stats.size > MAX_FILE_BYTES) refuse(`it is larger than the limit of ${MAX_FILE_BYTES / 1e6} MB. Split it.`);
  const bytes = await readFile(resolve(root, file)).catch(unreadable);
  if (isUtf8(bytes) && !bytes.includes(0)) return bytes;
  const line = bytes
    .toString()
    .split(/[\ufffd\0]/, 1)[0]
    ?.split('\n').length;
  return refuse('it is not UTF-8 text. Save it as UTF-8.', line);
}

/** A user's file, without its byte-order mark. `file` is relative to `root`, or absolute. */
export async function readTextFile(root: string, file: string): Promise<string> {
  return new TextDecoder().decode(await readBytes(root, file));
}

/** Edits a file's text behind its byte-order mark, if it has one. */
export function keepingByteOrderMark(text: string, edit: (rest: string) => string): string {
  const mark = text.startsWith(BOM) ? BOM : '';
  return mark + edit(text.slice(mark.length));
}

/** `note` is a link to the draft, by which the next edit removes a draft that a kill left in the user's checkout. */
async function replace(path: string, text: string, note: string): Promise<void> {
  await rm(await readlink(note).catch(() => note), { force: true });
  await rm(note, { force: true });
  await writeFileAtomic(path, text, { tmpfileCreated: (draft) => symlink(draft, note) });
  await rm(note, { force: true });
}

async function editLocked(root: string, file: string, edit: (text: string) => string, note: string): Promise<void> {
  for (let tries = 0; tries < 5; tries++) {
    const bytes = await readBytes(root, file);
    const before = bytes.toString();
    const after = keepingByteOrderMark(before, edit);
    if (after === before) return;
    // The user's editor takes no lock, and may have saved while the text was being parsed.
    if (bytes.equals(await readBytes(root, file))) return replace(resolve(root, file), after, note);
  }
  throw new Error('something else keeps changing it');
}

/** Changes a file in one step, one edit at a time across processes. The lock lies outside the checkout. */
export function editTextFile(root: string, file: string, edit: (text: string) => string): Promise<void> {
  const path = resolve(root, file);
  // Waiting in this process's own queue is fairer than polling for the lock.
  return oneAtATime(`edit:${path}`, async () => {
    const locks = join(waveHome(), 'locks');
    await mkdir(locks, { recursive: true, mode: 0o700 });
    const real = await realpath(path).catch(() => path);
    const key = join(locks, sha256(real).slice(0, 32));
    const release = await lock(key, {
      realpath: false,
      // A killed holder's lock must not hold the retry back.
      stale: 4000,
      retries: { retries: 600, minTimeout: 10, maxTimeout: 100, randomize: true },
      // The default handler ends the process. An edit that lost its lock still sees a changed file, and starts over.
      onCompromised: () => undefined,
    });
    await editLocked(root, file, edit, `${key}.draft`).finally(() => release().catch(() => undefined));
  });
}
