// The one way to run git. Every call has a deadline, an environment without Wave's credentials, and a marker by which
// its hooks can be found and ended. A failure that another try may cure is a plain Error, and any other a WaveError.
// This folder knows repositories but no rows: for git in a row's worktree, use `gitIn`.

import { randomUUID } from 'node:crypto';
import { dirname } from 'node:path';
import { WaveError } from '../../domain/base/errors.js';
import { tail } from '../../domain/base/text.js';
import { endMarked } from '../processes/processes.js';
import { askSandboxWrapper } from '../processes/sandbox-wrapper.js';
import { redact, strippedEnvironment } from '../system/secrets/secrets.js';
import { callGitAlone } from './alone.js';
import type { BatchEnd, GitBatch } from './batch.js';
import { callGit, type GitCall, type GitFailure, type GitResult } from './call.js';
import { listGitCall, removeStaleLock } from './crash-leftovers.js';
import { callInShell } from './shells.js';

export type GitOptions = Partial<Omit<GitCall, 'dir' | 'args'>>;

export const LITERAL = { env: { GIT_LITERAL_PATHSPECS: '1' } };

// Variables that would point git at another repository, or wait for a person who is not there.
const NOT_INHERITED =
  /^(GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|CONFIG_PARAMETERS|EDITOR|PAGER)|EDITOR|VISUAL|PAGER)$/;

// Failures that are worth another try: another git holds a lock or has half made a worktree, or git was killed.
const TRANSIENT =
  /\.lock': File exists|cannot lock ref|could not lock|commondir|bad object worktrees\/|exited with (null|-1)|^it was ended/;

// Commands that change nothing and ask nothing. They need no terminal, and cannot race a retry if a crash leaves them
// running.
const ONLY_READS =
  /^(cat-file|config --list|diff|diff-tree|for-each-ref|grep|log|ls-files|ls-tree|merge-base|rev-list|rev-parse|var|worktree list)( |$)/;

let call: (request: GitCall) => Promise<GitResult | GitFailure | null> = callGit;

/** From here on, all git is started by shells that are kept waiting, and that can outlive this process. */
export function startGitApart(): void {
  call = callInShell;
}

function gitEnvironment(dir: string, inherited: NodeJS.ProcessEnv = strippedEnvironment()): NodeJS.ProcessEnv {
  return {
    ...Object.fromEntries(Object.entries(inherited).filter(([name]) => !NOT_INHERITED.test(name))),
    GIT_CEILING_DIRECTORIES: dirname(dir),
    GIT_TERMINAL_PROMPT: '0',
    // Wave matches git's errors by their English text.
    LANGUAGE: 'en',
  };
}

/** Runs `start`, with a marker that hooks and signing programs inherit, so that a time-out can find them. */
async function marked<T>(isListed: boolean, start: (marker: string) => Promise<T>): Promise<T> {
  const marker = `git-${randomUUID()}`;
  const unlist = isListed ? listGitCall(marker) : null;
  return start(marker).finally(unlist);
}

/** A null failure means that the process which started git was killed. `within` is where a sandbox may write. */
async function errorOf(
  { dir, args, minutes }: Pick<GitCall, 'dir' | 'args' | 'minutes'>,
  failure: GitFailure | null,
  within?: string[],
): Promise<Error> {
  const command = args.find((arg, index) => arg !== '-c' && args[index - 1] !== '-c');
  if (!failure) return new Error(`git ${command} failed: the process that started it was killed`);
  await removeStaleLock(dir, failure.said, within);
  const cause = failure.timedOut
    ? `it did not finish in ${minutes} min. A hook, commit signing or a password prompt may be waiting for input`
    : tail(redact(failure.said), 2000);
  return new (TRANSIENT.test(cause) ? Error : WaveError)(`git ${command} failed: ${cause}`);
}

/** Runs git at the top of a checkout or worktree. Git never looks further up for a repository. */
export function runGit(dir: string, args: string[], options: GitOptions = {}): Promise<GitResult> {
  const { minutes = 5, uninterruptible } = options;
  const onlyReads = ONLY_READS.test(args.join(' '));
  return marked(!uninterruptible && !onlyReads, async (marker) => {
    const env = { ...gitEnvironment(dir), WAVE_RUN: marker, ...options.env };
    const end = await (onlyReads || options.onOutput ? callInShell : call)({ ...options, dir, args, env, minutes });
    if (end && 'stdout' in end) return end;
    if (end ? end.timedOut : !uninterruptible) await endMarked(marker);
    throw await errorOf({ dir, args, minutes }, end);
  });
}

/** Runs the commands in turn, in one sandbox of a worktree of this checkout. The first that fails ends them. */
export function runContainedGit(checkout: string, request: Omit<GitBatch, 'env'>): Promise<GitResult[]> {
  const { dir, commands, sandbox, minutes } = request;
  return marked(true, async (marker) => {
    const batch: GitBatch = { ...request, env: { ...gitEnvironment(dir, sandbox.env), WAVE_RUN: marker } };
    const end = await (sandbox.isGitAlone ? callGitAlone(batch) : askSandboxWrapper<BatchEnd>(batch, checkout));
    const { results = [], failure = null } = end ?? {};
    const failed = commands[results.length];
    if (!failed) return results;
    // With no result at all, it may have been given up on while it still ran.
    if (!failure || failure.timedOut || !results.length) await endMarked(marker);
    throw await errorOf({ dir, args: failed.args, minutes }, failure, sandbox.write);
  });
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
