/** A process that is neither gone nor a zombie. */
export interface LiveProcess {
  pid: number;
  parent: number;
  group: number;
  /** The start time, which tells the process from a later one with the same pid. */
  identity: string;
}

export interface ProcessTable {
  identityOf(pid: number): Promise<string | null>;
  /** `marked` says whether the process's environment holds `entry`, a `NAME=value`. */
  list(entry: string): Promise<(LiveProcess & { marked: boolean })[]>;
}

import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { hasCode } from '../system/records.js';

let boot: string | undefined;

/** For Linux, where `ps` may not be installed. /proc is in memory, so synchronous reads are the quick ones. */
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
    if (hasCode(error, 'ENOENT', 'ESRCH', 'EACCES', 'EPERM')) return '';
    throw error;
  }
}

const COLUMNS = ['pid', 'ppid', 'pgid', 'stat', 'lstart', 'command'].flatMap((column) => ['-o', `${column}=`]);
const ROW = /^\s*(\d+)\s+(\d+)\s+(\d+)\s+([^Z\s]\S*)\s+(\w+ \w+ +\d+ [\d:]+ \d+)\s(.*)$/gm;

/** For macOS and the BSDs. With `e`, ps prints the environment after the command. */
export const psTable: ProcessTable = {
  identityOf: async (pid) => (await ps(['-p', String(pid)]))[0]?.identity ?? null,
  list: async (entry) =>
    (await ps(['axeww'])).map(({ command, ...live }) => ({
      ...live,
      marked: command
        .split(` ${entry}`)
        .slice(1)
        .some((rest) => /^\s*$|^ [^\s=/]+=/.test(rest)),
    })),
};

function ps(selection: string[]): Promise<(LiveProcess & { command: string })[]> {
  // The start time must read the same for every caller, and a path must come back unescaped.
  const env = { TZ: 'UTC', LC_TIME: 'C', LC_CTYPE: process.platform === 'darwin' ? 'UTF-8' : 'C.UTF-8' };
  return new Promise((resolve, reject) => {
    execFile('/bin/ps', [...selection, ...COLUMNS], { env, maxBuffer: 2 ** 28 }, (error, stdout) => {
      // Exit 1 means that no process matched.
      if (error && error.code !== 1) return reject(error);
      resolve(
        [...stdout.matchAll(ROW)].map(([, pid, parent, group, , identity = '', command = '']) => ({
          pid: Number(pid),
          parent: Number(parent),
          group: Number(group),
          identity,
          command,
        })),
      );
    });
  });
}
