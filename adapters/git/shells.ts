// Starts git for the Temporal worker. Node takes longer to start a program than git takes to answer, and the longer the
// larger it is. So a few shells are kept waiting, and each runs one command at a time.

import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import type { Socket } from 'node:net';
import { resolve } from 'node:path';
import { strippedEnvironment } from '../system/secrets/secrets.js';
import type { GitCall, GitFailure, GitResult } from './call.js';
import { dividerLine, gitLine, isAnswer, splitOutput, wordsOfFailure } from './script.js';

const IDLE_MS = 10_000;

/** Null if the shell died. */
type End = GitResult | GitFailure | null;

/** Writes a command line for a shell that has these variables. */
type LineFor = (env: NodeJS.ProcessEnv) => string;
type Limits = Pick<GitCall, 'minutes' | 'onOutput'> & { mostBytes?: number };

const idle: GitShell[] = [];

/** It exits when its input closes, so it outlives this process only to finish a command. */
class GitShell {
  private readonly child;
  private readonly divider = `${randomUUID()}:`;
  private stdout: Buffer[] = [];
  private stderr = '';
  /** The end of the standard output, which may be too long to search again for each piece, or to keep. */
  private lastWords = '';
  private onOutput: GitCall['onOutput'];
  private timer: NodeJS.Timeout | undefined;
  private room = 0;
  private onEnd: ((end: End) => void) | null = null;

  constructor(private readonly env: NodeJS.ProcessEnv) {
    this.child = spawn('/bin/sh', ['-s'], { cwd: '/', env, detached: true });
    const { stdin, stdout, stderr, pid } = this.child.on('error', () => this.close()).on('exit', () => this.close());
    if (!pid) throw new Error('No shell could be started for git.');
    stdin.on('error', () => {});
    stdout.on('data', (bytes: Buffer) => this.hear(bytes));
    stderr.setEncoding('utf8').on('data', (piece: string) => {
      this.stderr += piece;
      this.endIfDone(piece.length);
    });
    for (const handle of [this.child, stdin, stdout, stderr]) (handle as Socket).unref();
  }

  private hear(bytes: Buffer): void {
    if (this.onOutput) this.onOutput(bytes);
    else this.stdout.push(bytes);
    const most = 2 * this.divider.length;
    this.lastWords = (this.lastWords + bytes.subarray(-most).toString('latin1')).slice(-most);
    this.endIfDone(bytes.length);
  }

  private endIfDone(heard: number): void {
    this.room -= heard;
    if (this.room < 0) this.close({ said: 'it printed too much', timedOut: false });
    const { divider, lastWords, stderr } = this;
    if (!lastWords.includes(divider) || !lastWords.endsWith('\n') || !stderr.includes(`${divider}\n`)) return;
    const stdout = this.onOutput ? lastWords.slice(lastWords.indexOf(divider)) : Buffer.concat(this.stdout).toString();
    this.stdout = [];
    this.onEnd?.(splitOutput(stdout, stderr, divider)[0] ?? null);
  }

  private close(failure: GitFailure | null = null): void {
    if (idle.includes(this)) idle.splice(idle.indexOf(this), 1);
    // A shell that could not be started has no pipes.
    for (const stream of this.child.stdio ?? []) stream?.destroy();
    this.onEnd?.(failure);
  }

  run(lineFor: LineFor, { minutes, onOutput, mostBytes = Number.POSITIVE_INFINITY }: Limits): Promise<End> {
    const script = `${lineFor(this.env)}; ${dividerLine(this.divider)}\n`;
    [this.stdout, this.stderr, this.lastWords, this.onOutput, this.room] = [[], '', '', onOutput, mostBytes];
    clearTimeout(this.timer);
    return new Promise((answer) => {
      this.timer = setTimeout(() => this.close({ said: '', timedOut: true }), minutes * 60_000);
      this.onEnd = (end) => {
        this.onEnd = null;
        clearTimeout(this.timer);
        if (end && 'stdout' in end) {
          this.timer = setTimeout(() => this.close(), IDLE_MS).unref();
          idle.push(this);
        }
        answer(end);
      };
      this.child.stdin.write(script);
    });
  }
}

/** A call's marker is left out of a new shell's own variables, or a time-out of that call could end a later one. */
export const runInShell = async (lineFor: LineFor, limits: Limits): Promise<End> =>
  (idle.pop() ?? new GitShell({ ...strippedEnvironment(), WAVE_RUN: undefined })).run(lineFor, limits);

function lineOf(call: GitCall, given: NodeJS.ProcessEnv): string {
  const names = Object.keys({ ...given, ...call.env }).filter((name) => call.env[name] !== given[name]);
  const env = Object.fromEntries(names.map((name) => [name, call.env[name]]));
  const line = gitLine(resolve(call.dir), { ...call, env });
  // If this process died, git would die of printing to it.
  return call.uninterruptible ? `said=$({ ${line}; } 2>&1); code=$?; printf %s "$said"; (exit $code)` : line;
}

export async function callInShell(call: GitCall): Promise<End> {
  const end = await runInShell((given) => lineOf(call, given), call);
  return end && 'stdout' in end && !isAnswer(end, call) ? { said: wordsOfFailure(end), timedOut: false } : end;
}
