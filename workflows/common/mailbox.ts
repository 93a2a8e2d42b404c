import { CancellationScope, defineSignal, setHandler } from '@temporalio/workflow';
import { CANCELLED, type Signal, type TERMINATED } from '../../domain/wave/carry.js';

/** Anyone can send a signal, so each handler parses its own payload. */
type Handlers<Name extends string> = Record<Name, (payload: unknown) => void> &
  Partial<Record<typeof CANCELLED | typeof TERMINATED, () => void>>;

/** Keeps a workflow's signals, in order, until its state has been restored and can judge them. */
export class Mailbox<Name extends string> {
  private readonly waiting: Signal[] = [];
  private handlers: Partial<Record<string, (payload: unknown) => void>> | null = null;

  constructor(...names: Name[]) {
    for (const name of names) setHandler(defineSignal<[unknown]>(name), (payload) => this.receive({ name, payload }));
    CancellationScope.current().cancelRequested.catch(() => this.receive({ name: CANCELLED, payload: null }));
  }

  /** `earlier` are the signals that an earlier run left unhandled. */
  open(handlers: Handlers<Name>, earlier: readonly Signal[] = []): void {
    this.handlers = handlers;
    for (const signal of [...earlier, ...this.waiting.splice(0)]) this.receive(signal);
  }

  private receive(signal: Signal): void {
    if (this.handlers) this.handlers[signal.name]?.(signal.payload);
    else this.waiting.push(signal);
  }
}
