import { sleep, startChild } from '@temporalio/workflow';
import { rowId } from '../../domain/base/ids.js';
import { summaryLine } from '../../domain/views/documents/web-ui.js';
import { projectAttribute, taskTimeout } from '../../domain/wave/input.js';
import { awaitsLanding } from '../../domain/wave/landing/candidates.js';
import type {
  Difference,
  QueueInput,
  QueueReport,
  QueueSnapshot,
  SnapshotChange,
} from '../../domain/wave/landing/messages.js';
import { changeBetween, mayInterrupt, onlyGrows } from '../../domain/wave/landing/messages.js';
import { snapshotOf, type WaveNow } from '../../domain/wave/landing/snapshot.js';
import { isLanding } from '../../domain/wave/row-update.js';
import { isAlreadyStarted, tellChild } from '../common/family.js';
import type { queue } from '../landing/queue.js';
import type { WaveRun } from './wave-run.js';

/** How long new entries wait, so that the next rows start first, and rows that end together share a pass. */
const GATHERING_MS = 3000;

/** A snapshot, and how it differs from the last that the queue was sent. */
export interface News {
  snapshot: QueueSnapshot;
  change: Difference;
}

/** A wave's link to one merge queue. The queue is started when it is first needed, and again if it ends. */
export class QueueLink {
  private child: Promise<unknown> | null = null;
  private sent: QueueSnapshot | null = null;
  private number = 0;
  private answered = 0;
  private heard = 0;
  private owesAnswer = false;
  private gathering: { isOver: boolean } | null = null;
  /** The rows that are acting on the queue's turns. The queue is told nothing until all have done so. */
  private acting: string[] = [];

  constructor(
    private readonly run: WaveRun,
    readonly input: QueueInput,
  ) {}

  private get id(): string {
    const { wave, name } = this.input;
    return rowId(wave.project, wave.name, name);
  }

  get isBusy(): boolean {
    return this.owesAnswer || this.answered < this.number;
  }

  /** What the queue must be told now, if anything. */
  news(now: () => WaveNow): News | null {
    this.acting = this.acting.filter((row) => this.run.updates.get(row)?.phase === 'working');
    if (this.acting.length) return null;
    const snapshot = snapshotOf(this.input.repo, now());
    const change = changeBetween(this.sent, snapshot);
    if (this.owesAnswer) return { snapshot, change };
    const isShown = this.input.repo in this.run.view.trains;
    if (!snapshot.entries.length && !(this.sent ? this.sent.entries.length : isShown)) return null;
    // If two workflows signal each other at once, the server locks both for three seconds. So they take turns.
    if (this.isBusy && this.sent && !mayInterrupt(this.sent, change)) return null;
    const { terms, entries, left } = change;
    return Object.keys(terms).length + entries.length + left.length > 0 ? { snapshot, change } : null;
  }

  /** Whether the news can wait for more of its kind. If so, the wave is woken when it has waited long enough. */
  putsOff({ change }: News): boolean {
    if (this.owesAnswer || !onlyGrows(this.sent, change)) return false;
    if (this.gathering) return !this.gathering.isOver;
    const gathering = { isOver: false };
    this.gathering = gathering;
    void sleep(GATHERING_MS).then(() => {
      gathering.isOver = true;
      this.run.changed ||= this.gathering === gathering;
    });
    return true;
  }

  async send(snapshot: QueueSnapshot): Promise<void> {
    this.gathering = null;
    if (!this.child) await this.start();
    this.number += 1;
    const change = { ...changeBetween(this.sent, snapshot), number: this.number, heard: this.heard };
    this.sent = snapshot;
    this.owesAnswer = false;
    await this.signal(change);
  }

  hear({ repo, done, train, notice }: QueueReport): void {
    const { run } = this;
    if (notice) run.write({ type: 'noticed', text: notice });
    if (train !== undefined && (train || repo in run.view.trains)) run.write({ type: 'train', repo, train });
    if (!done) return;
    this.answered = done.number;
    run.changed = true;
    if (!done.grants.length) return;

    const valid = done.grants.filter(({ row, head }) => {
      const own = run.updates.get(row);
      return own?.delivery?.head === head && (awaitsLanding(own) || isLanding(own));
    });
    run.grant(valid.map(({ row, turn }) => ({ row, turn })));
    this.acting = valid.map(({ row }) => row);
    this.heard += 1;
    this.owesAnswer = true;
  }

  async close(): Promise<void> {
    if (this.child) await Promise.all([this.signal('close'), this.child]);
  }

  private signal(body: SnapshotChange | 'close'): Promise<void> {
    return tellChild(this.id, 'snapshot', body);
  }

  private async start(): Promise<void> {
    const { input } = this;
    const options = {
      workflowId: this.id,
      workflowTaskTimeout: taskTimeout(),
      staticSummary: summaryLine(`Merge queue ${input.repo}`),
      typedSearchAttributes: projectAttribute(input.wave),
    };
    for (;;) {
      try {
        const child = await startChild<typeof queue>('queue', { ...options, args: [input] });
        this.child = Promise.allSettled([child.result()]).then(() => this.ended());
        return;
      } catch (error) {
        // The server is still ending the queue of this wave's earlier run.
        if (!isAlreadyStarted(error)) throw error;
        await sleep(200);
      }
    }
  }

  private ended(): void {
    this.owesAnswer = this.isBusy;
    this.child = null;
    this.sent = null;
    this.number = this.answered = this.heard = 0;
    this.run.changed = true;
  }
}
