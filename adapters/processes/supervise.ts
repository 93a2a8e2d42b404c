import type { ChildProcess } from 'node:child_process';
import { existsSync } from 'node:fs';
import { constants } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { attempt } from 'es-toolkit';
import { messageOf } from '../../domain/base/errors.js';
import { mask } from '../../domain/base/redaction.js';
import { writeBelow } from '../system/untrusted-files.js';
import { OutputLog } from './output-log.js';
import { endMarked, register } from './processes.js';
import { startProgram, type WrapperRequest } from './program.js';
import { NOTICE_MS, RUN_FILES, type RunEnd, runFile } from './run-folder.js';
import { guard } from './sandboxed-run.js';

const TICK_MS = 100;
// A longer gap between two ticks means that the machine slept.
const LONGEST_TICK_MS = 1000;
// A process that could not be found may hold the output open for ever.
const DRAIN_MS = 500;

/** Resolves when the program must be ended early. `over` aborts once the program has ended anyway. */
type Interruption = (over: AbortSignal) => Promise<RunEnd>;

/** Runs the program until it exits, is out of time or is asked to end, and then ends whatever it left behind. */
export async function supervise(request: WrapperRequest, interrupted: Interruption): Promise<RunEnd> {
  if (!request.sandbox) return run(request, interrupted);
  const guarded = await guard(request, request.sandbox).catch(messageOf);
  if (typeof guarded === 'string') return { kind: 'unstartable', cause: guarded };
  const env = { ...request.env, ...guarded.env };
  const contained = { ...request, command: guarded.command, env, secrets: [...guarded.tokens(), ...request.secrets] };
  // The run may have been asked to end while it waited for its turn to renew a login.
  if (existsSync(runFile(request.dir, 'endRequest'))) return guarded.close({ kind: 'ended' });
  return guarded.close(await run(contained, interrupted, guarded.tokens).catch(() => abandon(request.dir)));
}

export async function abandon(dir: string): Promise<RunEnd> {
  await endMarked(dir);
  return { kind: 'died' };
}

async function run(request: WrapperRequest, interrupted: Interruption, lent = (): string[] => []): Promise<RunEnd> {
  let program: ReturnType<typeof startProgram>;
  try {
    program = startProgram(request);
  } catch (error) {
    return unstartable(request, error);
  }
  const { child, outputs } = program;
  const exited = exitOf(request, child);
  const clock = startClock(request);
  const over = new AbortController();
  try {
    const log = new OutputLog(runFile(request.dir, 'output'), () => [...lent(), ...request.secrets]);
    const drained = Promise.all(outputs.map((output) => log.record(output, clock.noteOutput)));
    const ending = Promise.race([exited, clock.expired, interrupted(over.signal)]);
    // Without this record, the program is still found by its environment.
    if (child.pid) await register(runFile(request.dir, 'program'), child.pid).catch(() => {});

    const end = await ending;
    if (request.takesNotice && ['ended', 'stalled', 'timed-out'].includes(end.kind)) {
      attempt(() => writeBelow(request.dir, RUN_FILES.notice, ''));
      await Promise.race([exited, sleep(NOTICE_MS, null, { ref: false })]);
    }
    // By the time that bubblewrap exits by itself, the kernel has ended all that ran in it.
    const isCleared = request.sandbox && process.platform === 'linux' && end.kind === 'exited' && end.exitCode === 0;
    if (!isCleared) await endMarked(request.dir, child.pid);
    await Promise.race([drained, sleep(DRAIN_MS, null, { ref: false })]);
    await log.finish();
    return end;
  } finally {
    clock.stop();
    over.abort();
    for (const output of outputs) output.destroy();
    child.unref();
  }
}

function exitOf(request: WrapperRequest, child: ChildProcess): Promise<RunEnd> {
  return new Promise((resolve) => {
    child.on('error', (error) => resolve(unstartable(request, error)));
    child.on('exit', (code, signal) => {
      if (signal === 'SIGKILL') resolve({ kind: 'died' });
      else resolve({ kind: 'exited', exitCode: signal ? 128 + constants.signals[signal] : (code ?? 1) });
    });
  });
}

function startClock(request: WrapperRequest): { expired: Promise<RunEnd>; noteOutput(): void; stop(): void } {
  let ticking: NodeJS.Timeout;
  let lastTick = performance.now();
  let awake = 0;
  let lastOutput = 0;
  const expired = new Promise<RunEnd>((resolve) => {
    ticking = setInterval(() => {
      awake += Math.min(performance.now() - lastTick, LONGEST_TICK_MS);
      lastTick = performance.now();
      if (existsSync(runFile(request.dir, 'endRequest'))) resolve({ kind: 'ended' });
      if (awake >= request.minutes * 60_000) resolve({ kind: 'timed-out' });
      if (request.stallMinutes && awake - lastOutput >= request.stallMinutes * 60_000) resolve({ kind: 'stalled' });
    }, TICK_MS);
  });
  const noteOutput = (): void => {
    lastOutput = awake;
  };
  return { expired, noteOutput, stop: () => clearInterval(ticking) };
}

function unstartable(request: WrapperRequest, error: unknown): RunEnd {
  const known: Record<string, string> = { ENOENT: 'it was not found', EACCES: 'it is not executable' };
  const reason = known[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error);
  return { kind: 'unstartable', cause: mask(`cannot start ${request.command[0]}: ${reason}`, request.secrets) };
}
