import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { WaveError } from '../../domain/base/errors.js';
import { tail } from '../../domain/base/text.js';
import { claim, type Holder } from './slot.js';

export type Progress = (text: string) => void;

/** For a start that nobody watches. */
export const noProgress: Progress = () => {};

interface Launch<Details> {
  slot: string;
  previous: Holder | null;
  details: Details;
  /** Whether the process is on record as ready from the start. */
  ready?: boolean;
  command: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Called once the slot is taken. If it throws, the program never runs. */
  onClaimed?: (holder: Holder) => void;
  /** Called after `onClaimed`, to give one more argument, which must hold no white space. */
  lastArgument?: () => Promise<string>;
}

export const logOf = (slot: string): string => `${slot}.log`;

// The shell becomes the program only when told that its pid is on record. If the launcher loses the race or is
// killed before that, the pipe closes and the shell exits: no process ever runs that the next command cannot find.
const GATE = 'log=$1; shift; read -r last && exec "$@" $last </dev/null >>"$log" 2>&1';

/** Starts a program that outlives the terminal, as the slot's next holder. Null if another process was first. */
export async function launch<Details>(request: Launch<Details>): Promise<Holder<Details> | null> {
  const { slot, previous, details, command, cwd, env, onClaimed, lastArgument } = request;
  const log = logOf(slot);
  await mkdir(slot, { recursive: true, mode: 0o700 });
  const gate = spawn('/bin/sh', ['-c', GATE, 'sh', log, ...command], {
    cwd,
    env,
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  await once(gate, 'spawn');
  gate.unref();
  // If the shell has been ended meanwhile, the caller finds a dead holder.
  gate.stdin.on('error', () => {});
  try {
    const holder = await claim(slot, previous, gate.pid as number, details, request.ready);
    if (holder) {
      onClaimed?.(holder);
      const last = (await lastArgument?.()) ?? '';
      await rename(log, `${log}.1`).catch(() => {});
      await writeFile(log, '', { flag: 'a', mode: 0o600 }).catch(() => {});
      gate.stdin.write(`${last}\n`);
    }
    return holder;
  } finally {
    gate.stdin.end();
  }
}

export async function startFailure(what: string, slot: string): Promise<WaveError> {
  const said = tail((await readFile(logOf(slot), 'utf8').catch(() => '')).trim(), 1500);
  return new WaveError(`${what} did not start. Its log, ${logOf(slot)}, ${said ? `ends:\n${said}` : 'is empty.'}`);
}
