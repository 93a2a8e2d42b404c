import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { signalProcess } from '../../adapters/processes/processes.js';
import { livingHolder } from '../../worker/home/slot.js';
import { pidsIn } from '../support/scratch.js';
import type { Arena } from './arena.js';

export const TARGETS = ['worker', 'server', 'cli', 'agent', 'all'] as const;
export type Target = (typeof TARGETS)[number];

/** Numbers from 0 up to 1, the same for the same seed. */
export function randomFrom(seed: string) {
  let drawn = 0;
  return () => createHash('sha256').update(`${seed}/${drawn++}`).digest().readUInt32BE() / 2 ** 32;
}

/** The folder of the life that this process is, if it is an agent. Linux only. */
function lifeOf(pid: number) {
  try {
    const [args, env] = ['cmdline', 'environ'].map((name) => readFileSync(`/proc/${pid}/${name}`, 'utf8').split('\0'));
    return args[1]?.endsWith('/agent.mjs') ? env.find((entry) => entry.startsWith('WAVE_RUN='))?.slice(9) : undefined;
  } catch {
    return undefined;
  }
}

/** The agents that run now, each with its pid as it is known outside any sandbox. */
function livingAgents(arena: Arena) {
  const here = pidsIn(arena.scratch);
  const outerPids = new Map(arena.sandbox ? here.map((pid) => [lifeOf(pid), pid]) : []);
  return arena
    .ledger('agents')
    .filter(({ event }) => event === 'started')
    .map((life) => (arena.sandbox ? { ...life, pid: outerPids.get(life.dir) } : life))
    .filter(({ pid }) => here.includes(pid));
}

/** An agent's program, its wrapper, or both. A third life is spared, since Wave gives up on a fifth death. */
function agentVictims(arena: Arena, choice: number) {
  const living = livingAgents(arena);
  const spared = living.filter(({ number }) => number >= 3).map(({ wrapper }) => wrapper);
  const parts = living
    .filter(({ number }) => number < 3)
    .flatMap(({ pid, wrapper }) => (spared.includes(wrapper) ? [[pid]] : [[pid], [wrapper], [pid, wrapper]]));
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
  // Wave rightly gives up on an agent that keeps dying.
  if (target === 'all') return livingAgents(arena).some(({ number }) => number >= 4) ? [] : freezeEverything(arena);
  if (target === 'agent') return agentVictims(arena, choice);
  const serverPid = async () => (await livingHolder(join(arena.home, 'server')))?.pid;
  const pid = target === 'cli' ? arena.command : await (target === 'worker' ? arena.workerPid() : serverPid());
  return pid ? [pid] : [];
}

/** False if there was nothing of the kind to kill. */
export async function strike(arena: Arena, target: Target, choice = 0) {
  const pids = await victimsOf(arena, target, choice);
  if (!pids.length) return false;
  const lives = livingAgents(arena).flatMap(({ pid, dir }) => (pids.includes(pid) ? [dir] : []));
  for (const pid of pids) signalProcess(pid, 'SIGKILL');
  const during = arena.ledger('activities').at(-1)?.type;
  arena.kills.push({ target, pids, lives, during });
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
  }, 50);
  const carryOut = async ({ target, after, delay, choice }) => {
    while (!over.aborted && progress < after) await sleep(10);
    await sleep(delay);
    while (!over.aborted && !(await strike(arena, target, choice))) await sleep(100 + delay);
  };
  await Promise.all(plan.map(carryOut)).finally(() => clearInterval(counting));
}

/** Chance seldom finds the queue's short steps, so each of these gets a kill of its own as it begins. */
export async function killInSteps(arena: Arena, seed: string, steps: string[][], over: AbortSignal) {
  const random = randomFrom(`${seed}/steps`);
  const targets = ['worker', 'server', 'all'] as const;
  const plan = steps.map((types) => ({ types, target: targets[Math.floor(random() * 3)], delay: random() * 200 }));
  while (!over.aborted && plan.length) {
    const { event, type } = arena.ledger('activities').at(-1) ?? {};
    const due = plan.find(({ types }) => event === 'started' && types.includes(type));
    await sleep(due?.delay ?? 40);
    if (due && !over.aborted && (await strike(arena, due.target))) plan.splice(plan.indexOf(due), 1);
  }
}
