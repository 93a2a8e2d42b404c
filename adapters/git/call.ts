import { readFileSync } from 'node:fs';
import { messageOf } from '../../domain/base/errors.js';

export interface GitCommand {
  args: string[];
  /** Exit codes that are an answer, not a failure. */
  expect?: number[];
  input?: string;
  inputFile?: string;
  env?: NodeJS.ProcessEnv;
}

export interface GitCall extends GitCommand {
  dir: string;
  env: NodeJS.ProcessEnv;
  minutes: number;
  /** For a command that changes the user's files, and so must finish even if this process dies. */
  uninterruptible?: boolean;
  /** Takes the output as it comes. A few bytes that are not git's follow its last. */
  onOutput?(bytes: Buffer): void;
}

export interface GitResult {
  exitCode: number;
  stdout: string;
  /** Only to be relied on if git exited with one of the expected codes. */
  stderr: string;
}

export interface GitFailure {
  said: string;
  timedOut: boolean;
}

/** Starts git from this process. */
export async function callGit(call: GitCall): Promise<GitResult | GitFailure> {
  const { dir, args, env, input, inputFile, expect = [], minutes } = call;
  const { GitError, simpleGit } = await import('simple-git');
  const deadline = AbortSignal.timeout(Math.ceil(minutes * 60_000));
  let [exitCode, stderr] = [0, ''];
  try {
    const stdout = await simpleGit({
      baseDir: dir,
      abort: deadline,
      // The environment is the user's own, and holds their way to sign and to reach their remote.
      allowEnvironment: Object.keys(env),
      allowConfig: ['*'],
      unsafe: { allowAbbreviatedOptions: true },
      // Given an empty string, simple-git would leave git waiting for more.
      input: () => (inputFile ? readFileSync(inputFile) : input === undefined ? input : Buffer.from(input)),
      // ssh's shared connection keeps git's pipes open long after git has exited.
      completion: { onExit: 1000 },
      // Left alone, simple-git calls a non-zero exit with an empty stderr a success.
      errors: (error, result) => {
        exitCode = result.exitCode;
        if (exitCode === 0) return error;
        stderr = Buffer.concat(result.stdErr).toString();
        if (expect.includes(exitCode)) return undefined;
        const said = Buffer.concat([...result.stdErr, ...result.stdOut]).toString();
        return new GitError(undefined, said.trim() || `it exited with ${exitCode}`);
      },
    })
      .env(env)
      // simple-git sleeps 50 ms after a command that printed nothing. An empty chunk spares that.
      .outputHandler((_command, out) => queueMicrotask(() => out.emit('data', Buffer.alloc(0))))
      .raw(args);
    return { exitCode, stdout, stderr };
  } catch (error) {
    return { said: messageOf(error), timedOut: deadline.aborted };
  }
}
