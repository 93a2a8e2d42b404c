import { setTimeout as sleep } from 'node:timers/promises';
import type { Arena } from './arena.js';
import { awaitIssue } from './forge.js';

const DECISIONS = {
  'worker-question': (row) => ['answer', 'w', row, 'Up, always'],
  'public-api-approval-required': (row) => ['approve', 'w', row, '--reason', 'We want this export'],
};
const PATIENCE_MS = 10 * 60_000;

/** Types a command again if it was killed, or if it lost its server. Any other failure is a fault. */
async function insist(arena: Arena, args: string[], isDecision = false) {
  const serverKills = () => arena.kills.filter(({ target }) => target === 'server').length;
  for (let again = false; ; again = true) {
    const before = serverKills();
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
    if (exitCode === 1 && serverKills() > before && stdout.includes('cannot be reached')) arena.commandsFailed += 1;
    else if (signal !== 'SIGKILL') throw new Error(`wave ${args[0]} ended with ${signal ?? exitCode}:\n${stderr}`);
  }
}

/** Only a command brings the service back after every process was killed, so one is typed now and then. */
async function watching(arena: Arena, awaited: Promise<void>) {
  while (await Promise.race([awaited, sleep(3000, true)])) await insist(arena, ['wait', 'w']);
}

/** Takes the wave from its start to its close. It never runs `wave up`, `retry` or `clean`. */
export async function operate(arena: Arena) {
  const { github, issues } = arena;
  const source = github ? ['--issues', issues.join()] : ['PLAN.md'];
  let status = await insist(arena, [
    'start',
    ...source,
    '--name',
    'w',
    '--yes',
    ...(arena.integrate ? [] : ['--land']),
  ]);
  while (!status.finished) {
    const stopped = status.rows.filter(({ stop }) => stop);
    if (!stopped.length || stopped.some(({ stop }) => !DECISIONS[stop.reason]))
      throw new Error(`The wave is stuck: ${JSON.stringify(status.rows.map(({ stop, state }) => stop ?? state))}`);
    for (const { id, stop } of stopped) {
      if (github) await watching(arena, awaitIssue(github, id, 'its question'));
      await insist(arena, DECISIONS[stop.reason](id), true);
    }
    status = await insist(arena, ['wait', 'w']);
  }
  if (arena.integrate) {
    await insist(arena, ['land', 'w'], true);
    await insist(arena, ['wait', 'w']);
  }
  if (github) for (const id of issues) await watching(arena, awaitIssue(github, id, 'that it is done'));
  await insist(arena, ['close', 'w']);
}
