import { execFile } from 'node:child_process';
import type { LiveProcess, ProcessTable } from './process-table.js';

const COLUMNS = ['pid', 'ppid', 'pgid', 'stat', 'lstart', 'command'].flatMap((column) => ['-o', `${column}=`]);
const ROW = /^\s*(\d+)\s+(\d+)\s+(\d+)\s+([^Z\s]\S*)\s+(\w+ \w+ +\d+ [\d:]+ \d+)\s(.*)$/gm;

/** macOS and the BSDs. With `e`, ps prints the environment after the command. */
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
