import { setTimeout as sleep } from 'node:timers/promises';
import { waveId } from '../../domain/base/ids.js';
import type { FromRun } from '../../domain/row/orders.js';
import { dueStep } from '../../domain/row/steps.js';
import type { RowUpdate } from '../../domain/wave/row-update.js';
import { isSettled, type Spine } from '../../domain/wave/spine.js';
import type { WaveEntry } from '../../domain/wave/view.js';
import { entriesOf, type HistoryEvent, payloadsOf, signalsIn } from '../../history/events/events.js';
import { HistoryTail } from '../../history/events/tail.js';
import { isWhole, journalOf } from '../../history/journals/journal.js';
import { foldWave, readRow, readSpine } from '../../history/journals/spine.js';
import { grpcCodeOf, type Session } from '../session/service.js';

const TICK = 500;
const LONGEST_TICK = 3000;
const RESTING_TICK = 2000;
/** Failed reads in a row, while a server that was lost comes back. */
const MOST_FAILURES = 60;

/** The pause grows with the time that a reading took, so that watching does not slow the wave down. */
export const pauseAfter = (readingBegan: number, times = 10): number =>
  Math.min(LONGEST_TICK, Math.max(TICK, times * (performance.now() - readingBegan)));

/** Reads a moving wave again and again, fetching only the histories that can have changed. */
class Follower {
  private tail: HistoryTail | null = null;
  /** The rows that have sent news since the last reading. */
  private readonly moved = new Set<string>();
  /** The rows that were granted a step, and have not come to rest since. */
  private readonly busy = new Set<string>();
  private wake = (): void => {};
  private settledSince = false;
  private tick = TICK;

  constructor(
    private readonly session: Session,
    public spine: Spine,
  ) {}

  private note(events: HistoryEvent[]): void {
    for (const sealed of payloadsOf<Partial<FromRun<RowUpdate>>>(signalsIn(events), 'news'))
      if (sealed?.body?.row) this.moved.add(sealed.body.row);
    for (const entry of entriesOf<WaveEntry>(events)) {
      if (entry.type === 'granted') for (const row of entry.rows) this.busy.add(row);
      if (entry.type !== 'settled') continue;
      this.settledSince = true;
      this.wake();
    }
  }

  async pause(signal: AbortSignal): Promise<void> {
    const { project, name } = this.spine.wave;
    this.tail ??= new HistoryTail(this.session.client, { workflowId: waveId(project, name) }, (events) =>
      this.note(events),
    );
    if (this.settledSince || signal.aborted) return;
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => {
      this.wake = resolve;
      timer = setTimeout(resolve, isSettled(this.spine) ? RESTING_TICK : this.tick);
      signal.addEventListener('abort', this.wake);
    });
    clearTimeout(timer);
    signal.removeEventListener('abort', this.wake);
  }

  async refresh(): Promise<void> {
    const began = performance.now();
    await this.read();
    // A longer pause delays only the display, since the wave's settling ends it.
    this.tick = pauseAfter(began, 25);
  }

  private async read(): Promise<void> {
    this.settledSince = false;
    await this.session.revive();
    if (!this.tail?.live) this.stop();
    const { client } = this.session;
    const events = this.tail?.events ?? [];
    const wave = events.length && isWhole(events) ? foldWave(journalOf(events)) : null;
    // A run that has ended may have been replaced by the next.
    if (!wave || wave.view.settled || wave.terminated) {
      // "Settled" is believed only from a fresh reading of every history.
      this.spine = (await readSpine(client, this.spine.wave.project, this.spine.wave.name)) ?? this.spine;
      return;
    }
    const stale = new Set([...this.moved, ...this.busy]);
    this.moved.clear();
    const known = new Map(this.spine.rows.map((row) => [row.spec.id, row]));
    const rows = await Promise.all(
      wave.rows.map(async (row) =>
        stale.has(row.spec.id) ? readRow(client, wave, row.spec) : (known.get(row.spec.id) ?? row),
      ),
    );
    for (const { spec, record } of rows) if (stale.has(spec.id) && !dueStep(record)) this.busy.delete(spec.id);
    this.spine = { ...wave, rows };
  }

  stop(): void {
    this.tail?.stop();
    this.tail = null;
  }
}

export const isOutage = (error: unknown): boolean => grpcCodeOf(error) !== null;

/** Reads again while a server that was lost comes back. Undefined if the signal aborts meanwhile. */
export async function throughRestarts<T>(signal: AbortSignal, read: () => Promise<T>): Promise<T | undefined> {
  for (let failures = 1; ; failures++) {
    try {
      return await read();
    } catch (error) {
      if (!isOutage(error) || failures > MOST_FAILURES) throw error;
    }
    await sleep(TICK);
    if (signal.aborted) return undefined;
  }
}

/** Yields the spine, and again whenever it may have changed, until the signal aborts. Outlasts a service restart. */
export async function* followSpine(session: Session, first: Spine, signal: AbortSignal): AsyncGenerator<Spine> {
  const follower = new Follower(session, first);
  try {
    for (;;) {
      yield follower.spine;
      await follower.pause(signal);
      if (signal.aborted) return;
      await throughRestarts(signal, () => follower.refresh());
    }
  } finally {
    follower.stop();
  }
}
