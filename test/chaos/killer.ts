import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { signalProcess } from '../../adapters/processes/processes.js';
import { livingHolder } from '../../worker/slot.js';
import { pidsIn } from '../support/scratch.js';
import type { Arena } from './arena.js';

export const TARGETS = ['worker', 'server', 'cli', 'agent', 'all'] as const;
export type Target = (typeof TARGETS)[number];

/** Numbers from 0 up to 1, the same for the same seed. */
export function randomFrom(seed: string) {
  let drawn = 0;
  return () => createHash('sha256').update(`${seed}/${drawn++}`).digest().readUInt32BE() / 2 ** 32;
}

/** An agent's program, its wrapper, or both. A third life is spared, since Wave gives up on a fifth death. */
function agentVictims(arena: Arena, choice: number) {
  const here = pidsIn(arena.scratch);
  const living = arena
    .ledger('agents')
    .filter(({ event, number, pid }) => event === 'started' && number < 3 && here.includes(pid));
  const parts = living.flatMap(({ pid, wrapper }) => [[pid], [wrapper], [pid, wrapper]]);
  return parts[Math.floor(choice * parts.length)] ?? [];
}

/** As in a power cut: git, checks and agents' children too, and none lives to see another die. Origin is elsewhere. */
function freezeEverything(arena: Arena) {
  const frozen = new Set<number>();
  for (;;) {
    const elsewhere = pidsIn(arena.origin);
    const awake = pidsIn(arena.scratch).filter((pid) => !frozen.has(pid) && !elsewhere.includes(pid));
    if (!awake.length) return [...frozen];
    for (const pid of awake) {
      signalProcess(pid, 'SIGSTOP');
      frozen.add(pid);
    }
  }
}

async function victimsOf(arena: Arena, target: Target, choice: number): Promise<number[]> {
  if (target === 'all') return freezeEverything(arena);
  if (target === 'agent') return agentVictims(arena, choice);
  const serverPid = async () => (await livingHolder(join(arena.home, 'server')))?.pid;
  const pid = target === 'cli' ? arena.command : await (target === 'worker' ? arena.workerPid() : serverPid());
  return pid ? [pid] : [];
}

/** False if there was nothing of the kind to kill. */
export async function strike(arena: Arena, target: Target, choice = 0) {
  const pids = await victimsOf(arena, target, choice);
  for (const pid of pids) signalProcess(pid, 'SIGKILL');
  if (!pids.length) return false;
  const during = arena.ledger('activities').at(-1)?.type;
  arena.kills.push({ target, pids, during });
  arena.note(`killed ${target} (${pids.join(', ')}) after ${arena.progress()} activities, the last ${during}`);
  return true;
}

/**
 * Spreads kills over a wave of about `length` activities. They go by its progress and not by the clock, or most
 * would fall into the pause after the last one. Some come before the first activity, while the service starts.
 */
export async function killAtRandom(arena: Arena, { seed, kills, length }, over: AbortSignal) {
  const random = randomFrom(seed);
  const plan = Array.from({ length: kills }, (_, index) => {
    const after = Math.floor((random() * 1.1 - 0.1) * length);
    const delay = random() * (after > 0 ? 500 : 5000);
    return { target: TARGETS[index % TARGETS.length], after, delay, choice: random() };
  });
  let progress = 0;
  const counting = setInterval(() => {
    progress = arena.progress();
  }, 25);
  const carryOut = async ({ target, after, delay, choice }) => {
    while (!over.aborted && progress < after) await sleep(10);
    await sleep(delay);
    while (!over.aborted && !(await strike(arena, target, choice))) await sleep(100 + delay);
  };
  await Promise.all(plan.map(carryOut)).finally(() => clearInterval(counting));
}
