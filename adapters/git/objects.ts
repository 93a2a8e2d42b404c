import { createReadStream, existsSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from 'es-toolkit';
import { WaveError } from '../../domain/base/errors.js';
import { runGit } from './git.js';
import { lfsFolder, readRepository } from './settings.js';

/** A push sends the objects as they are, whatever `git replace` shows in their place. */
export const AS_STORED = { GIT_NO_REPLACE_OBJECTS: '1' };

const PIECE = 2 ** 20;
const OVERLAP = 2 ** 16;
/** Enough to search many gigabytes. */
const MOST_MINUTES = 60;
const LFS_POINTER = /^version https:\/\/git-lfs\S+\n(?:.*\n)*?oid sha256:((\w\w)(\w\w)\w{60})\n/;

type OnPiece = (id: string, piece: Buffer) => void;

/** Gathers one object's bytes into pieces that overlap, so that a text up to `OVERLAP` long is whole in one. */
function piecesOf(id: string, onPiece: OnPiece): { add(bytes: Buffer): void; end(): Buffer } {
  let [parts, size]: [Buffer[], number] = [[], 0];
  const end = (): Buffer => {
    const piece = Buffer.concat(parts);
    onPiece(id, piece);
    return piece;
  };
  const add = (bytes: Buffer): void => {
    if (size >= PIECE) [parts, size] = [[end().subarray(-OVERLAP)], OVERLAP];
    parts.push(bytes);
    size += bytes.length;
  };
  return { add, end };
}

/** Streams the objects, which may be larger than memory. Returns the path in the LFS store for each LFS pointer. */
async function readStored(root: string, ids: string[], onPiece: OnPiece): Promise<Map<string, string>> {
  const pointers = new Map<string, string>();
  let [header, left, read] = ['', 0, 0];
  let pieces: ReturnType<typeof piecesOf> | null = null;
  function take(bytes: Buffer): void {
    for (let chunk = bytes; chunk.length && read < ids.length; ) {
      const id = ids[read] ?? '';
      const taken = pieces ? Math.min(left, chunk.length) : chunk.indexOf('\n') + 1 || chunk.length;
      if (pieces) {
        pieces.add(chunk.subarray(0, taken));
        left -= taken;
      } else header += chunk.toString('latin1', 0, taken);
      chunk = chunk.subarray(taken);
      if (header.endsWith('\n')) {
        // A line break follows each object.
        [left, pieces, header] = [Number(header.split(' ')[2]) + 1, piecesOf(id, onPiece), ''];
        if (Number.isNaN(left)) throw new WaveError(`The repository lacks the object ${id}. Run git fsck there.`);
      } else if (pieces && left === 0) {
        const [, oid, first = '', second = ''] = LFS_POINTER.exec(pieces.end().toString('latin1', 0, 1024)) ?? [];
        if (oid) pointers.set(id, join('objects', first, second, oid));
        [pieces, read] = [null, read + 1];
      }
    }
  }
  let fault: unknown;
  const onOutput = (bytes: Buffer): void => {
    fault ??= attempt(() => take(bytes))[0];
  };
  const options = { input: `${ids.join('\n')}\n`, env: AS_STORED, onOutput, minutes: MOST_MINUTES };
  await runGit(root, ['cat-file', '--batch'], options);
  if (fault) throw fault;
  if (read < ids.length) throw new Error(`git cat-file ended after ${read} of ${ids.length} objects`);
  return pointers;
}

/**
 * Passes on each object's bytes in overlapping pieces, and for an LFS pointer also its file, if this machine has it.
 */
export async function readObjects(root: string, ids: string[], onPiece: OnPiece): Promise<void> {
  const pointers = ids.length ? await readStored(root, ids, onPiece) : new Map<string, string>();
  if (!pointers.size) return;
  const store = lfsFolder(await readRepository(root));
  for (const [id, path] of pointers) {
    if (!existsSync(join(store, path))) continue;
    const pieces = piecesOf(id, onPiece);
    for await (const bytes of createReadStream(join(store, path))) pieces.add(bytes);
    pieces.end();
  }
}
