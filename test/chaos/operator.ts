import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { vi } from 'vitest';
import type { Arena } from './arena.js';
import { awaitIssue } from './forge.js';

const DECISIONS = {
  'worker-question': (row) => ['answer', 'w', row, 'Up, always'],
  'public-api-approval-required': (row) => ['approve', 'w', row, '--reason', 'We want this export'],
};
export const ADDED_ROWS = 2;
/** By one command, for each of the service's processes. */
const STARTS_TRIED = 3;
const PATIENCE_MS = 10 * 60_000;

/** A command that is killed is typed again, and so is one that the kills since it began have rightly made fail. */
function isExcused(output: string, kills: Arena['kills']) {
  const count = (wanted: string) => kills.filter(({ target }) => target === wanted).length;
  if (output.includes('The Temporal worker did not start')) return count('worker') >= STARTS_TRIED;
  if (output.includes('The Temporal server did not start')) return count('server') >= STARTS_TRIED;
  return output.includes('cannot be reached') && count('server') > 0;
}

async function insist(arena: Arena, args: string[], isDecision = false) {
  for (let again = false; ; again = true) {
    const before = arena.kills.length;
    const running = arena.spawn([...args, '--json']);
    arena.command = running.pid;
    const timer = setTimeout(() => running.kill('SIGTERM'), PATIENCE_MS);
    const { exitCode, signal, stdout, stderr } = await running;
    clearTimeout(timer);
    arena.command = undefined;
    arena.note(`wave ${args[0]}: ${signal ?? exitCode}${exitCode === 1 || exitCode === 2 ? ` ${stdout}` : ''}`);

    if (exitCode === 0 || exitCode === 3) return JSON.parse(stdout);
    // The try that was cut off had got through.
    if (isDecision && again && exitCode === 2) return null;
    if (exitCode === 1 && isExcused(stdout, arena.kills.slice(before))) arena.commandsFailed += 1;
    else if (signal !== 'SIGKILL') throw new Error(`wave ${args[0]} ended with ${signal ?? exitCode}:\n${stderr}`);
  }
}

/** Only a command brings the service back after every process was killed, so one is typed after each kill. */
async function watching(arena: Arena, awaited: Promise<unknown>, command = ['wait', 'w']) {
  const happened = awaited.then(() => false);
  for (let answered = -1; await Promise.race([happened, sleep(1000, true)]); ) {
    if (answered === arena.kills.length) continue;
    answered = arena.kills.length;
    await insist(arena, command);
  }
}

/** The Worker that hears the word stays at work until the command has returned, as a real one would. */
async function tell(arena: Arena, id: string, word: string) {
  await insist(arena, ['tell', 'w', id, `Mind the ${word}.`], true);
  writeFileSync(join(arena.stage, `told-${word}`), '');
}

const add = (arena: Arena, ...task: string[]) => insist(arena, ['add', ...task, '--name', 'w', '--yes']);

/** While F's Worker runs, and so the wave cannot settle: adds a row, and interrupts that Worker. */
async function steerAtWork(arena: Arena, start: string[]) {
  const id = arena.idOf('F');
  const isAtWork = () => arena.ledger('agents').some(({ event, row }) => event === 'edited' && row === id);
  await watching(arena, vi.waitUntil(isAtWork, { timeout: PATIENCE_MS, interval: 200 }), [...start, '--detach']);
  await add(arena, 'Write a first added file');
  await tell(arena, id, 'cents');
}

/** Once the wave has settled: adds a row on top of a delivered one, and sends back one whose PR is open. */
async function steerAtRest(arena: Arena) {
  await add(arena, 'Write a second added file', '--after', arena.idOf('B'));
  if (arena.together) await tell(arena, arena.idOf('F'), 'rounding');
}

/** Takes the wave from its start to its close. It never runs `wave up`, `retry` or `clean`. */
export async function operate(arena: Arena) {
  const { github, issues, steered } = arena;
  const source = github ? ['--issues', issues.join()] : ['PLAN.md'];
  const start = ['start', ...source, '--name', 'w', '--yes', ...(arena.together ? [] : ['--land'])];
  if (steered) await steerAtWork(arena, start);
  let status = await insist(arena, steered ? ['wait', 'w'] : start);
  arena.note(`At rest: ${status.rows.map(({ id, state }) => `${id} ${state}`).join(', ')}`);
  if (steered) await steerAtRest(arena);
  while (!status.finished) {
    const stopped = status.rows.filter(({ stop }) => stop);
    if (!stopped.length || stopped.some(({ stop }) => !DECISIONS[stop.reason]))
      throw new Error(`The wave is stuck: ${JSON.stringify(status.rows.map(({ stop, state }) => stop ?? state))}`);
    for (const { id, stop } of stopped) {
      if (github) await watching(arena, awaitIssue(github, id, 'its question'));
      if (steered && stop.reason === 'worker-question') await tell(arena, id, 'direction');
      else await insist(arena, DECISIONS[stop.reason](id), true);
    }
    status = await insist(arena, ['wait', 'w']);
  }
  if (arena.together) {
    await insist(arena, ['land', 'w'], true);
    await insist(arena, ['wait', 'w']);
  }
  if (github) for (const id of issues) await watching(arena, awaitIssue(github, id, 'that it is done'));
  await insist(arena, ['close', 'w']);
}
