import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { closeSync, constants, existsSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { maskValues } from '../../domain/base/redaction.js';
import { runFile } from './run-folder.js';
import type { Policy } from './sandbox/policy.js';

/** What the runner hands to the wrapper. The request goes through a pipe, because it holds secrets. */
export interface WrapperRequest {
  /** The run's folder, which is also its key. */
  dir: string;
  command: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  stdin?: string;
  minutes: number;
  stallMinutes?: number;
  /** The program looks for the run's `notice` file, and has last words to print. */
  takesNotice?: boolean;
  /** For an agent with a budget: what the wrapper needs to follow its cost. */
  meter?: object;
  /** The run ends if the process that asked for it does. */
  tethered?: boolean;
  secrets: string[];
  sandbox?: Policy;
}

/** Starts the program as the leader of a new process group. */
export function startProgram(request: WrapperRequest): { child: ChildProcess; outputs: Readable[] } {
  const { dir, command, cwd, env, stdin, secrets } = request;
  if (!existsSync(cwd)) throw new Error(`the folder ${cwd} does not exist`);
  if (stdin !== undefined) writeFileSync(runFile(dir, 'stdin'), maskValues(stdin, secrets), { mode: 0o600 });
  const input = stdin === undefined ? 'ignore' : openSync(runFile(dir, 'stdin'), 'r');
  // Node's own pipes are sockets, on which Linux refuses a script's `> /dev/stderr`.
  const pipes = process.platform === 'linux' ? openPipes([join(dir, 'out.fifo'), join(dir, 'err.fifo')]) : null;
  const stdio = pipes?.map(({ writer }) => writer) ?? (['pipe', 'pipe'] as const);

  const child = spawn(command[0] ?? '', command.slice(1), { cwd, env, detached: true, stdio: [input, ...stdio] });
  for (const { writer } of pipes ?? []) closeSync(writer);
  const outputs = pipes?.map(({ reader }) => reader) ?? [child.stdout, child.stderr];
  return { child, outputs: outputs.filter((output) => output !== null) };
}

function openPipes(paths: string[]): { reader: Readable; writer: number }[] {
  execFileSync('mkfifo', paths, { env: { PATH: `${process.env.PATH}:/usr/bin:/bin` } });
  return paths.map((path) => {
    const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const writer = openSync(path, 'w');
    rmSync(path);
    return { reader: new Socket({ fd, writable: false }), writer };
  });
}
