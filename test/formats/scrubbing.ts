// Takes the names of the recording machine out of histories and files.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { homedir, hostname, tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { expect } from 'vitest';
import type { Files } from './recording.js';

/** Replay reads none of these, and they name the machine. */
const UNREAD = ['identity', 'stackTrace', 'workerVersion', 'binaryChecksum', 'userMetadata', 'taskId'];
const CHECKOUT = join(import.meta.dirname, '../..');

function plain(root: string, text: string) {
  const scrubbed = text
    .replaceAll(dirname(root), '/sandbox')
    .replaceAll(process.execPath, 'node')
    .replaceAll(CHECKOUT, '/wave')
    .replace(/\/wave\/\.cache\/wave-[\d.]+/g, '/wave')
    .replace(new RegExp(`(?<=\\d@)${hostname()}\\b`, 'g'), 'host-a');
  for (const local of [`@${hostname()}`, `${homedir()}/`, `${tmpdir()}/`]) expect(scrubbed).not.toContain(local);
  return scrubbed;
}

function plainField(root: string, key: string, value: unknown) {
  if (typeof value !== 'string') return value;
  if (key !== 'data') return plain(root, value);
  return Buffer.from(plain(root, Buffer.from(value, 'base64').toString())).toString('base64');
}

export const scrubbedHistory = (root: string, format: number, json: string) =>
  JSON.parse(json, (key, value) => {
    if (UNREAD.includes(key)) return undefined;
    // An activity's input is most of a history's size, and no journal of format 2 or later needs it.
    if (key === 'activityTaskScheduledEventAttributes' && format > 1) return { ...value, input: undefined };
    // A sticky queue is named after its process.
    if (key === 'workflowTaskScheduledEventAttributes') return { ...value, taskQueue: undefined };
    return plainField(root, key, value);
  });

/** Every file in those folders of the repository, with nothing left out. A trace's hashes follow the scrubbed text. */
export function scrubbedFiles(root: string, folders: string[]): Files {
  const files: Files = {};
  for (const folder of folders) {
    for (const entry of readdirSync(join(root, folder), { recursive: true, withFileTypes: true })) {
      if (!entry.isFile()) continue;
      const path = join(entry.parentPath, entry.name);
      const text = readFileSync(path, 'utf8');
      files[relative(root, path)] = path.includes('/histories/')
        ? JSON.stringify(JSON.parse(text, (key, value) => plainField(root, key, value)))
        : plain(root, text);
    }
  }
  for (const path of Object.keys(files).filter((path) => path.endsWith('/SHA256SUMS'))) {
    const hashOf = (file: string) =>
      createHash('sha256')
        .update(files[join(dirname(path), file)])
        .digest('hex');
    files[path] = files[path].replace(/^\w+ {2}(.+)$/gm, (_, file) => `${hashOf(file)}  ${file}`);
  }
  return files;
}
