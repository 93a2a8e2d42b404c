// The one way to run git. Every call has a deadline, an environment without Wave's credentials, and a marker by which
// its hooks can be found and ended. A failure that another try may cure is a plain Error, and any other a WaveError.
// This folder knows repositories but no rows: for git in a row's worktree, use `gitIn`.

import { randomUUID } from 'node:crypto';
import { dirname } from 'node:path';
import { WaveError } from '../../domain/base/errors.js';
import { tail } from '../../domain/base/text.js';
import { helperProcesses } from '../processes/helper-process.js';
import { endMarked } from '../processes/processes.js';
import type { Policy } from '../processes/sandbox/policy.js';
import { askSandboxWrapper } from '../processes/sandbox-wrapper.js';
import { redact, strippedEnvironment } from '../system/secrets/secrets.js';
import { callGit, type GitCall, type GitFailure, type GitResult } from './call.js';
import { listGitCall, removeStaleLock } from './crash-leftovers.js';

export interface GitOptions {
  /** Exit codes that are an answer, not a failure. */
  expect?: number[];
  input?: string;
  inputFile?: string;
  env?: Record<string, string>;
  minutes?: number;
  /** Runs git in the sandbox of one of this checkout's worktrees. */
  contained?: { sandbox: Policy; checkout: string };
  /** For a command that changes the user's files, and so must finish even if this process dies. */
  uninterruptible?: boolean;
}

export const LITERAL = { env: { GIT_LITERAL_PATHSPECS: '1' } };

// Variables that would point git at another repository, or wait for a person who is not there.
const NOT_INHERITED =
  /^(GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|CONFIG_PARAMETERS|EDITOR|PAGER)|EDITOR|VISUAL|PAGER)$/;

// Failures that are worth another try: another git holds a lock or has half made a worktree, or git was killed.
const TRANSIENT =
  /\.lock': File exists|cannot lock ref|could not lock|commondir|bad object worktrees\/|exited with (null|-1)/;

let call: (request: GitCall) => Promise<GitResult | GitFailure | null> = callGit;

/** From here on, git is started by a small process of its own, which waits in `cwd`. */
export function startGitApart(cwd: string): void {
  const ask = helperProcesses<GitCall, GitResult | GitFailure>('#git-starter');
  call = (request) => ask(cwd, request);
}

export function gitEnvironment(dir: string, inherited: NodeJS.ProcessEnv = strippedEnvironment()): NodeJS.ProcessEnv {
  return {
    ...Object.fromEntries(Object.entries(inherited).filter(([name]) => !NOT_INHERITED.test(name))),
    GIT_CEILING_DIRECTORIES: dirname(dir),
    GIT_TERMINAL_PROMPT: '0',
    // Wave matches git's errors by their English text.
    LANGUAGE: 'en',
  };
}

/** Runs git at the top of a checkout or worktree. Git never looks further up for a repository. */
export async function runGit(dir: string, args: string[], options: GitOptions = {}): Promise<GitResult> {
  const { expect = [], minutes = 5, input, inputFile, uninterruptible, contained } = options;
  const command = args.find((arg, index) => arg !== '-c' && args[index - 1] !== '-c');
  const marker = `git-${randomUUID()}`;
  const env = {
    ...gitEnvironment(dir, contained?.sandbox.env),
    // Inherited by hooks and signing programs, so that a time-out can find them.
    WAVE_RUN: marker,
    ...options.env,
  };
  const unlist = uninterruptible ? null : listGitCall(marker);
  try {
    const request = { dir, args, env, input, inputFile, expect, minutes };
    const end = await (contained
      ? askSandboxWrapper<GitResult | GitFailure>({ ...request, sandbox: contained.sandbox }, contained.checkout)
      : call(request));
    if (end && 'stdout' in end) return end;
    if (end ? end.timedOut : !uninterruptible) await endMarked(marker);
    if (!end) throw new Error(`git ${command} failed: the process that started it was killed`);
    await removeStaleLock(dir, end.said, contained?.sandbox.write);
    const cause = end.timedOut
      ? `it did not finish in ${minutes} min. A hook, commit signing or a password prompt may be waiting for input`
      : tail(redact(end.said), 2000);
    throw new (TRANSIENT.test(cause) ? Error : WaveError)(`git ${command} failed: ${cause}`);
  } finally {
    unlist?.();
  }
}

/** Git's output, without the last newline. */
export async function git(dir: string, args: string[], options?: GitOptions): Promise<string> {
  return (await runGit(dir, args, options)).stdout.replace(/\n$/, '');
}

/** The paths that a command with `-z` printed. */
export async function gitPaths(dir: string, args: string[], options?: GitOptions): Promise<string[]> {
  return (await runGit(dir, args, options)).stdout.split('\0').filter(Boolean);
}

/** The lines that a command printed, less the empty ones. */
export async function gitLines(dir: string, args: string[], options?: GitOptions): Promise<string[]> {
  return (await runGit(dir, args, options)).stdout.split('\n').filter(Boolean);
}
