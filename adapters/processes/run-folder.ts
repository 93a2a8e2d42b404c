import { join } from 'node:path';
import type { Denial } from '../../domain/config/sandbox/denials.js';
import { readRecord, writeOnce } from '../system/records.js';

export type RunEnd =
  | { kind: 'exited'; exitCode: number }
  | { kind: 'stalled' }
  | { kind: 'timed-out' }
  /** The wrapper is gone with no status, or the program was killed from outside. */
  | { kind: 'died' }
  | { kind: 'unstartable'; cause: string }
  /** `endRuns` ended the program. */
  | { kind: 'ended' };

/** What a run's folder holds. */
export const RUN_FILES = {
  /** The command, for people to read. The file also marks the folder as a run's. */
  spec: 'wave-run.json',
  /** The wrapper that won the right to start the program. */
  wrapper: 'wrapper.json',
  program: 'program.json',
  stdin: 'stdin.txt',
  output: 'output.log',
  /** Present once someone has asked for the run's end. */
  endRequest: 'end-requested',
  /** Present once the wrapper is about to end a program that `takesNotice`. A sandbox sees no new file but in out/. */
  notice: 'out/notice',
  /** What the sandbox kept the program from. */
  blocked: 'blocked.json',
  status: 'status.json',
} as const;

/** How long such a program then has to end by itself. */
export const NOTICE_MS = 1500;

export function runFile(dir: string, file: keyof typeof RUN_FILES): string {
  return join(dir, RUN_FILES[file]);
}

/** Records how the run ended. The first record stands, and is returned. */
export function settle(dir: string, end: RunEnd): RunEnd {
  writeOnce(runFile(dir, 'status'), JSON.stringify(end));
  return readRecord<RunEnd>(runFile(dir, 'status')) ?? end;
}

export const blockedIn = (dir: string): Denial[] => readRecord<Denial[]>(runFile(dir, 'blocked')) ?? [];
