// The bridge: a program that makes an agent of the Agent Client Protocol look like any other CLI. The protocol is a
// dialogue on the agent's pipes, and Wave's runner writes stdin once and then only reads a log. So the bridge runs in
// the agent's place, under the wrapper and in the sandbox, with the agent as its child. It takes a job on stdin and the
// agent's command as its arguments, and prints events (contract.ts). It ends as the agent does, by SIGKILL too.

import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { constants } from 'node:os';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { format } from 'node:util';
import { RequestError } from '@agentclientprotocol/sdk';
import { runFile } from '../../processes/run-folder.js';
import type { BridgeJob } from './contract.js';
import { Dialogue } from './dialogue.js';
import { faultOfError } from './faults.js';
import { Printer } from './printer.js';
import { NotOpened } from './session.js';
import { linesOf, wireOf } from './wire.js';

/** How long the agent may take to save its conversation and exit, and its last output to arrive. */
const FAREWELL_MS = 2000;
const LONGEST_LOGGED = 2 ** 16;
const NOTICE_POLL_MS = 50;
const NOT_FOUND = 127;

type Exit = { code: number | null; signal: NodeJS.Signals | null };

const job = (await json(process.stdin)) as BridgeJob;
const [program = '', ...args] = process.argv.slice(2);
const printer = new Printer();
// The SDK logs each message that it does not understand.
console.error = (...parts) => printer.stray(format(...parts).replace(/\s+/g, ' '));

const agent = spawn(program, args, { cwd: job.cwd });
const exited = new Promise<Exit>((resolve) => {
  agent.on('exit', (code, signal) => resolve({ code, signal }));
  agent.on('error', (error) => {
    printer.stray(`${program} cannot be started: ${error.message}`);
    resolve({ code: NOT_FOUND, signal: null });
  });
});
/** What the agent logs after its answer is only its shutting down. */
let hasAnswered = false;
const logged = (async () => {
  for await (const { text, isCut } of linesOf(agent.stderr, LONGEST_LOGGED))
    if (!hasAnswered) printer.stray(isCut ? '…' : text);
})().catch(() => {});

/** The agent's exit, if it comes soon. */
async function farewell(): Promise<Exit | undefined> {
  const late = sleep(FAREWELL_MS, undefined);
  const exit = await Promise.race([exited, late]);
  await Promise.race([logged, late]);
  return exit;
}

/** Reports what cut the dialogue short, and returns the exit code. */
async function explain(error: unknown): Promise<number> {
  if (error instanceof NotOpened) printer.stray(error.message);
  else if (error instanceof RequestError || error instanceof RangeError)
    printer.print({ type: 'end', fault: faultOfError(error) });
  else {
    const exit = await farewell();
    if (exit?.signal === 'SIGKILL' || exit?.code === 128 + constants.signals.SIGKILL)
      process.kill(process.pid, 'SIGKILL');
    printer.stray(
      exit ? 'The agent ended before it had answered.' : `The agent no longer answers: ${faultOfError(error).message}`,
    );
    return (exit?.signal ? 128 + constants.signals[exit.signal] : exit?.code) || 1;
  }
  return 1;
}

// A process that the agent left behind may hold its output open.
const abandoned = exited.then(() => sleep(FAREWELL_MS)).then(() => Promise.reject(new Error('it has exited')));
const dialogue = new Dialogue(job, printer);
const noticing = setInterval(() => {
  if (!existsSync(runFile(process.env.WAVE_RUN ?? '/', 'notice'))) return;
  clearInterval(noticing);
  dialogue.cancel();
}, NOTICE_POLL_MS);
const held = dialogue.hold(wireOf(agent.stdout, agent.stdin, printer));
const exitCode = await Promise.race([held, abandoned]).then(async (ending) => {
  printer.print({ type: 'end', ...ending });
  hasAnswered = !ending.fault;
  agent.stdin.end();
  await farewell();
  return ending.fault ? 1 : 0;
}, explain);
agent.kill();
process.stdout.write('', () => process.exit(exitCode));
