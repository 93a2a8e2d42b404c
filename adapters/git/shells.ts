// Starts git for the Temporal worker. Node takes longer to start a program than git takes to answer, and the longer the
// larger it is. So a few shells are kept waiting, and each runs one command at a time.

import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import type { Socket } from 'node:net';
import { resolve } from 'node:path';
import type { GitCall, GitFailure, GitResult } from './call.js';
import { dividerLine, gitLine, isAnswer, splitOutput, wordsOfFailure } from './script.js';

const IDLE_MS = 10_000;

/** Null if the shell died. */
type End = GitResult | GitFailure | null;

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
  private onEnd: ((result: GitResult | null) => void) | null = null;

  constructor(private readonly env: NodeJS.ProcessEnv) {
    this.child = spawn('/bin/sh', ['-s'], { cwd: '/', env, detached: true });
    const { stdin, stdout, stderr, pid } = this.child.on('error', () => this.close()).on('exit', () => this.close());
    if (!pid) throw new Error('No shell could be started for git.');
    stdin.on('error', () => {});
    stdout.on('data', (bytes: Buffer) => this.hear(bytes));
    stderr.setEncoding('utf8').on('data', (piece: string) => {
      this.stderr += piece;
      this.endIfDone();
    });
    for (const handle of [this.child, stdin, stdout, stderr]) (handle as Socket).unref();
  }

  private hear(bytes: Buffer): void {
    if (this.onOutput) this.onOutput(bytes);
    else this.stdout.push(bytes);
    const most = 2 * this.divider.length;
    this.lastWords = (this.lastWords + bytes.subarray(-most).toString('latin1')).slice(-most);
    this.endIfDone();
  }

  private endIfDone(): void {
    const { divider, lastWords, stderr } = this;
    if (!lastWords.includes(divider) || !lastWords.endsWith('\n') || !stderr.includes(`${divider}\n`)) return;
    const stdout = this.onOutput ? lastWords.slice(lastWords.indexOf(divider)) : Buffer.concat(this.stdout).toString();
    this.stdout = [];
    this.onEnd?.(splitOutput(stdout, stderr, divider)[0] ?? null);
  }

  private close(): void {
    if (idle.includes(this)) idle.splice(idle.indexOf(this), 1);
    // A shell that could not be started has no pipes.
    for (const stream of this.child.stdio ?? []) stream?.destroy();
    this.onEnd?.(null);
  }

  private lineOf(call: GitCall): string {
    const names = Object.keys({ ...this.env, ...call.env }).filter((name) => call.env[name] !== this.env[name]);
    const env = Object.fromEntries(names.map((name) => [name, call.env[name]]));
    const line = gitLine(resolve(call.dir), { ...call, env });
    // If this process died, git would die of printing to it.
    return call.uninterruptible ? `said=$({ ${line}; } 2>&1); code=$?; printf %s "$said"; (exit $code)` : line;
  }

  run(call: GitCall): Promise<End> {
    const script = `${this.lineOf(call)}; ${dividerLine(this.divider)}\n`;
    [this.stdout, this.stderr, this.lastWords, this.onOutput] = [[], '', '', call.onOutput];
    clearTimeout(this.timer);
    return new Promise((answer) => {
      this.timer = setTimeout(() => {
        answer({ said: '', timedOut: true });
        this.close();
      }, call.minutes * 60_000);
      this.onEnd = (result) => {
        this.onEnd = null;
        clearTimeout(this.timer);
        if (!result) return answer(null);
        this.timer = setTimeout(() => this.close(), IDLE_MS).unref();
        idle.push(this);
        answer(isAnswer(result, call) ? result : { said: wordsOfFailure(result), timedOut: false });
      };
      this.child.stdin.write(script);
    });
  }
}

/** The call's marker is left out of a new shell's own variables, or a time-out of that call could end a later one. */
export const callInShell = async (call: GitCall): Promise<End> =>
  (idle.pop() ?? new GitShell({ ...call.env, WAVE_RUN: undefined })).run(call);
