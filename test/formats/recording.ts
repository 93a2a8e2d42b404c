import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { gunzipSync, gzipSync } from 'node:zlib';
import { JOURNAL_VERSION } from '../../domain/journal.js';
import type { StoredHistory } from '../../worker/replay.js';

/** Format 1 lies at the top, and each later one in a folder of its own. A released one is never recorded again. */
export const folderOf = (format: number) =>
  fileURLToPath(new URL(`../replay/fixtures/${format === 1 ? '' : `format-${format}/`}`, import.meta.url));

export function saveRecording(name: string, histories: StoredHistory[]) {
  mkdirSync(folderOf(JOURNAL_VERSION), { recursive: true });
  writeFileSync(`${folderOf(JOURNAL_VERSION)}${name}.json.gz`, gzipSync(JSON.stringify(histories), { level: 9 }));
}

export const loadRecording = (format: number, name: string): StoredHistory[] =>
  JSON.parse(gunzipSync(readFileSync(`${folderOf(format)}${name}.json.gz`)).toString());

export const isPayload = (key: string, value: unknown) => key === 'data' && typeof value === 'string';

/** All that a recording says, with its payloads decoded. */
export const textOf = (histories: StoredHistory[]) =>
  JSON.stringify(histories, (key, value) => (isPayload(key, value) ? Buffer.from(value, 'base64').toString() : value));
