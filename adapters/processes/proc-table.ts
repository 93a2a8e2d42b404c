import { readdirSync, readFileSync } from 'node:fs';
import type { LiveProcess, ProcessTable } from './process-table.js';

let boot: string | undefined;

/** Linux, where `ps` may not be installed. /proc is memory, so synchronous reads are the quick ones. */
export const procTable: ProcessTable = {
  identityOf: async (pid) => describe(pid)?.identity ?? null,
  list: async (entry) =>
    readdirSync('/proc')
      .filter((name) => /^\d+$/.test(name))
      .flatMap((name) => describe(Number(name)) ?? [])
      .map((live) => ({ ...live, marked: read(`${live.pid}/environ`).split('\0').includes(entry) })),
};

function describe(pid: number): LiveProcess | null {
  const stat = read(`${pid}/stat`);
  // The program's name comes before these fields, and may hold spaces and brackets.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  if (!stat || fields[0] === 'Z' || fields[0] === 'X') return null;
  boot ??= read('sys/kernel/random/boot_id').trim();
  return { pid, parent: Number(fields[1]), group: Number(fields[2]), identity: `${boot}+${fields[19]}` };
}

/** Empty for a process that has gone, or is another user's. */
function read(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, 'utf8');
  } catch (error) {
    if (['ENOENT', 'ESRCH', 'EACCES', 'EPERM'].includes((error as NodeJS.ErrnoException).code ?? '')) return '';
    throw error;
  }
}
