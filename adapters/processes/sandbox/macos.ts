// What Seatbelt's profile needs beyond what the library gives it.

import { execFile } from 'node:child_process';
import type { Layout } from './layout.js';

/** The library's last section. A later rule outranks an earlier one. */
const LAST_SECTION = '; Pseudo-terminal (pty) support';

/** The TCP ports on which this machine's programs listen. */
export function listeningPorts(): Promise<string[]> {
  return new Promise((resolve) => {
    const env = { PATH: `${process.env.PATH}:/usr/sbin` };
    execFile('netstat', ['-an', '-p', 'tcp'], { env, maxBuffer: 2 ** 26 }, (_, table) =>
      resolve([...new Set(table.match(/(?<=\.)\d+(?= +\S+ +LISTEN)/g))]),
    );
  });
}

/**
 * Tests must listen on loopback, which macOS cannot make private, so the servers that are already there are shut out
 * one by one. And a writable folder must stay a folder, since Wave later works in it from outside.
 */
export function withDenials(wrapped: string, { write }: Layout, ports: string[]): string {
  const rules = [
    ...ports.map((port) => `(deny network-outbound (remote ip "localhost:${port}"))`),
    ...write.map((path) => `(deny file-write-unlink (literal ${JSON.stringify(path)}))`),
  ];
  // The profile stands in single quotes.
  return wrapped.replace(LAST_SECTION, (next) => [...rules, next].join('\n').replaceAll("'", `'"'"'`));
}
