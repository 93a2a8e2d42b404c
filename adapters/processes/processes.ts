import { setTimeout as sleep } from 'node:timers/promises';
import { writeOnce } from '../system/records.js';
import type { LiveProcess } from './process-table.js';
import { procTable, psTable } from './process-table.js';

export interface KnownProcess {
  pid: number;
  identity: string | null;
}

const table = process.platform === 'linux' ? procTable : psTable;
// Long enough for git to remove its locks, and for an agent to save its conversation.
const GRACE_MS = 1000;
// A process in uninterruptible sleep, or one started by sudo, outlasts SIGKILL.
const GIVE_UP_MS = 2000;

/** The process's start time, or null if it is gone or a zombie. */
export const processIdentity = (pid: number): Promise<string | null> => table.identityOf(pid);

/** Records a process in a file. False if another was recorded there first. */
export async function register(path: string, pid: number): Promise<boolean> {
  return writeOnce(path, JSON.stringify({ pid, identity: await processIdentity(pid) } satisfies KnownProcess));
}

export async function isAlive({ pid, identity }: KnownProcess): Promise<boolean> {
  return identity !== null && (await processIdentity(pid)) === identity;
}

/**
 * Ends the processes whose environment has `WAVE_RUN=marker`, and their descendants.
 * `group` adds a process group that the caller knows to be the run's.
 */
export async function endMarked(marker: string, group?: number): Promise<void> {
  const started = performance.now();
  // Processes are remembered between rounds, because a parent's death hides which children were its own.
  const signalled = new Map<number, string>();
  for (let waited = 0; waited < GIVE_UP_MS; waited = performance.now() - started) {
    const all = (await table.list(`WAVE_RUN=${marker}`)).filter(({ pid }) => pid !== process.pid);
    const roots = all.filter(
      (live) => live.marked || live.group === group || signalled.get(live.pid) === live.identity,
    );
    if (roots.length === 0) return;
    const isOverdue = waited >= GRACE_MS;
    const due = [...withDescendants(roots, all)].filter(({ pid }) => isOverdue || !signalled.has(pid));
    // All are stopped first. An agent that saw the sandbox's proxy end would report an outage, and be waited for.
    const signals: NodeJS.Signals[] = isOverdue ? ['SIGKILL'] : ['SIGSTOP', 'SIGTERM', 'SIGCONT'];
    for (const signal of signals) for (const { pid } of due) signalProcess(pid, signal);
    for (const { pid, identity } of due) signalled.set(pid, identity);
    await sleep(10);
  }
}

export function signalProcess(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // The process has gone, or is another user's.
  }
}

function withDescendants(roots: LiveProcess[], all: LiveProcess[]): Set<LiveProcess> {
  const family = new Set(roots);
  // A Set's iterator also visits what is added on the way.
  for (const { pid } of family) {
    for (const live of all) if (live.parent === pid || live.group === pid) family.add(live);
  }
  return family;
}
