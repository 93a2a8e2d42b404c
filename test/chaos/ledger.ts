import { readFileSync, statSync } from 'node:fs';

/** Reads a growing file of JSON lines. It parses each once, since the killer looks many times a second. */
export function ledgerAt(path: string) {
  const entries = [];
  let read = 0;
  return () => {
    if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) === read) return entries;
    const fresh = readFileSync(path).subarray(read);
    const whole = fresh.subarray(0, fresh.lastIndexOf('\n') + 1);
    read += whole.length;
    for (const line of whole.toString().split('\n').slice(0, -1)) entries.push(JSON.parse(line));
    return entries;
  };
}
