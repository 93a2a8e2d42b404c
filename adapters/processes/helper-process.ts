import { type ChildProcess, spawn } from 'node:child_process';
import { createRequire } from 'node:module';
import { strippedEnvironment } from '../system/secrets/secrets.js';

/** After this long with nothing to answer, a helper process is let go, and exits once its work is done. */
const IDLE_MS = 3000;

/** Keeps young garbage to a few megabytes. The smaller a process is, the sooner it has started a program. */
const SMALL_HEAP = '--max-semi-space-size=1';

/** A request to a helper process, or the reply, which has the same number. */
export interface Numbered<Body> {
  number: number;
  body: Body;
}

/** A small Node process that starts programs for this one, and can outlive it. */
class HelperProcess<Request, Reply> {
  private readonly child: ChildProcess;
  private readonly waiting = new Map<number, (reply: Reply | null) => void>();
  private asked = 0;
  private idle: NodeJS.Timeout | undefined;

  constructor(
    entry: string,
    cwd: string,
    private readonly idleMs: number,
  ) {
    this.child = spawn(process.execPath, [SMALL_HEAP, createRequire(import.meta.url).resolve(entry)], {
      cwd,
      // The user's Node options are for their own programs, and would slow the helper's start.
      env: { ...strippedEnvironment(), NODE_OPTIONS: undefined, NODE_EXTRA_CA_CERTS: undefined },
      detached: true,
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    const lose = (): void => {
      for (const number of this.waiting.keys()) this.answer(number, null);
    };
    this.child.on('error', lose).on('disconnect', lose).unref();
    this.child.on('message', ({ number, body }: Numbered<Reply>) => this.answer(number, body));
  }

  get connected(): boolean {
    return this.child.connected;
  }

  ask(body: Request): Promise<Reply | null> {
    clearTimeout(this.idle);
    this.child.channel?.ref();
    const number = this.asked++;
    return new Promise((resolve) => {
      this.waiting.set(number, resolve);
      this.child.send({ number, body } satisfies Numbered<Request>);
    });
  }

  private answer(number: number, reply: Reply | null): void {
    this.waiting.get(number)?.(reply);
    this.waiting.delete(number);
    if (this.waiting.size > 0) return;
    this.child.channel?.unref();
    this.idle = setTimeout(() => this.connected && this.child.disconnect(), this.idleMs).unref();
  }
}

/** Gives a function that asks the helper in `cwd`, starting it if need be. Its answer is null if the helper died. */
export function helperProcesses<Request, Reply>(
  entry: string,
  idleMs = IDLE_MS,
): (cwd: string, request: Request) => Promise<Reply | null> {
  const living = new Map<string, HelperProcess<Request, Reply>>();
  return (cwd, request) => {
    for (const [folder, { connected }] of living) if (!connected) living.delete(folder);
    const helper = living.get(cwd) ?? new HelperProcess<Request, Reply>(entry, cwd, idleMs);
    living.set(cwd, helper);
    return helper.ask(request);
  };
}
