import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { builtFile } from '../home/files.js';

// The watchdog is a shell that sleeps on a pipe, which closes however this process ends. The out-of-memory killer
// passes over a shell. It has this process's environment, so no credential has to be stored for the restart.
const SCRIPT = 'wanted=$1; shift; read -r how; [ -e "$wanted" ] && exec "$@" "$how"';

/** The restart's last argument, if the Temporal worker ended in order to be started anew. */
export const PLANNED = 'planned';

/** Starts a new Temporal worker once this one has ended, unless the file `wanted` is gone by then. */
export class Watchdog {
  private pipe: Socket | undefined;

  constructor(
    private readonly root: string,
    private readonly project: string,
    private readonly turn: number,
    private readonly wanted: string,
  ) {}

  /** Does nothing while the watchdog lives. */
  ensure(): void {
    if (this.pipe) return;
    const restart = [process.execPath, builtFile('worker/restart.js'), this.project, String(this.turn)];
    // A working folder follows a rename, and so tells the restart where the checkout is.
    const shell = spawn('/bin/sh', ['-c', SCRIPT, 'wave-watchdog', this.wanted, ...restart], {
      cwd: this.root,
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    const forget = (): void => {
      this.pipe = undefined;
    };
    shell.on('error', forget).on('exit', forget).unref();
    this.pipe = (shell.stdin as Socket | null)?.on('error', () => {}).unref();
  }

  /** Says that the coming exit is no crash. No newline is sent, so that the shell still waits for the exit. */
  expectExit(): void {
    this.pipe?.write(PLANNED);
  }
}
