import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, readlinkSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export function makeScratch(parent = tmpdir()) {
  return realpathSync(mkdtempSync(join(parent, 'wave-test-')));
}

function workingFolders(): [number, string][] {
  if (process.platform !== 'linux') {
    const { stdout } = spawnSync('lsof', ['-d', 'cwd', '-Fpn'], { encoding: 'utf8' });
    return [...stdout.matchAll(/^p(\d+)\n(?:f.*\n)?n(.*)$/gm)].map(([, pid, folder]) => [Number(pid), folder]);
  }
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        return [[Number(pid), readlinkSync(`/proc/${pid}/cwd`)]];
      } catch {
        return [];
      }
    });
}

/** The processes that work in a folder made for a test: its commands, server, Temporal worker and agents. */
export function pidsIn(scratch: string) {
  return workingFolders()
    .filter(([pid, folder]) => pid !== process.pid && `${folder}/`.startsWith(`${scratch}/`))
    .map(([pid]) => pid);
}

function commandOf(pid: number) {
  if (process.platform !== 'linux') return spawnSync('ps', ['-ww', '-p', String(pid)], { encoding: 'utf8' }).stdout;
  try {
    return readFileSync(`/proc/${pid}/cmdline`, 'utf8');
  } catch {
    return '';
  }
}

/** The shell that would restart a Temporal worker. */
export const isWatchdog = (pid: number) => commandOf(pid).includes('wave-watchdog');

/** Ends what the tests started in the folder, and removes it. */
export function removeScratch(scratch: string) {
  for (let pids = pidsIn(scratch); pids.length > 0; pids = pidsIn(scratch)) {
    // Watchdogs first, or each would start a restart only to have it killed.
    for (const pid of new Set([...pids.filter(isWatchdog), ...pids])) {
      try {
        process.kill(pid, 'SIGKILL');
      } catch (error) {
        if (error.code !== 'ESRCH') throw error;
      }
    }
  }
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
}
