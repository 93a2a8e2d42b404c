import { CancellationScope, CancelledFailure, condition, workflowInfo } from '@temporalio/workflow';
import { isEqual } from 'es-toolkit';
import type { Activities, Joined, QueueJob } from '../../activities/types.js';
import type { Obstacle } from '../../domain/row/delivery.js';
import type { QueueTurn } from '../../domain/row/orders.js';
import { runKey } from '../../domain/wave/input.js';
import type {
  QueueGrant,
  QueueInput,
  QueueReport,
  QueueTerms,
  SnapshotChange,
} from '../../domain/wave/landing/messages.js';
import { isAsItWas } from '../../domain/wave/landing/messages.js';
import type { BatchMember, QueueEntry, TrainState } from '../../domain/wave/landing/train.js';
import { activitiesOn, throughOutages } from '../common/activities.js';
import { fromParent, tellParent } from '../common/family.js';

export const grant = ({ row, head }: QueueEntry, turn: QueueTurn): QueueGrant => ({ row, head, turn });

export const obstruct = (entry: QueueEntry, obstacle: Obstacle): QueueGrant =>
  grant(entry, { for: 'obstacle', obstacle });

/** Releases the entries that are locked. */
export const release = (entries: readonly QueueEntry[]): QueueGrant[] =>
  entries.filter(({ locked }) => locked).map((entry) => grant(entry, { for: 'release', held: null }));

export const joinKey = (onto: string, { head, subject }: Pick<QueueEntry, 'head' | 'subject'>): string =>
  `${onto} ${head} ${subject}`;

/** What the queue remembers until a person asks again. All of it can be found out anew. */
class Memory {
  /** The result of each merge onto the train, by `joinKey`. */
  readonly joins = new Map<string, Joined>();
  /** The last commit that was joined. A ref keeps it, and so the train beneath it. */
  lastJoined = '';
  /** The rows that cannot land. Each is stuck until the default branch leaves that commit, or with null for good. */
  readonly stuck = new Map<string, string | null>();
  /** How often the default branch has moved under each row's landing. */
  readonly tries = new Map<string, number>();
  /** The batch that has passed its checks and CI, and whose rows have been told to hold still for the merge. */
  cleared: BatchMember[] = [];
  /** Keeps the state "blocked" on show while nothing else happens. */
  staysBlocked = false;
  /** The heads that are known to hold none of these dropped commits. */
  clean = { dropped: '', heads: new Set<string>() };

  /** A new memory that knows only how the last train was joined. */
  ofLastTrain(): Memory {
    const memory = new Memory();
    memory.lastJoined = this.lastJoined;
    let commit = this.lastJoined;
    for (const [key, joined] of [...this.joins].reverse()) {
      if (joined.kind !== 'joined' || joined.commit !== commit) continue;
      memory.joins.set(key, joined);
      commit = key.slice(0, key.indexOf(' '));
    }
    return memory;
  }
}

/** One merge queue's state, and its ways to call activities and to talk to its wave. */
export class QueueRun {
  /** The terms and the list of entries are fixed throughout a pass. Newer ones wait in `latest`. */
  terms!: QueueTerms;
  entries: QueueEntry[] = [];
  /** The default branch, as this pass found it. */
  tip = '';
  /** The latest commit of the default branch that has been searched for merges by hand. */
  explained = '';
  memory = new Memory();
  /** Why the default branch now holds a tree that has not been checked. */
  unchecked: string | null = null;
  private readonly latest = { number: 0, heard: 0, terms: {} as QueueTerms, entries: new Map<string, QueueEntry>() };
  private answered = 0;
  private reportsWithTurns = 0;
  private closing = false;
  private calls = 0;
  /** Undefined until this run has shown anything, since the wave may hold what an earlier run showed. */
  private shown: TrainState | null | undefined;
  private telling: Promise<unknown> = Promise.resolve();
  private interrupt: (() => void) | null = null;

  constructor(private readonly input: QueueInput) {}

  hear(payload: unknown): void {
    const change = fromParent<SnapshotChange | 'close'>(payload);
    if (change === 'close') this.closing = true;
    else if (change) {
      const { latest } = this;
      latest.number = change.number;
      latest.heard = change.heard;
      latest.terms = { ...latest.terms, ...change.terms };
      for (const row of change.left) latest.entries.delete(row);
      for (const entry of change.entries) latest.entries.set(entry.row, entry);
    }
    this.interrupt?.();
  }

  /** Waits for a snapshot that takes the queue's last turns into account. Null if the wave is closing. */
  async nextSnapshot(): Promise<number | null> {
    const { latest } = this;
    await condition(() => this.closing || (latest.number > this.answered && latest.heard === this.reportsWithTurns));
    if (this.closing) return null;
    if (this.terms?.attempt !== latest.terms.attempt) {
      // A train that has passed lands as it was joined.
      const isSame = isEqual(this.terms?.config, latest.terms.config);
      this.memory = this.shown?.state === 'passed' && isSame ? this.memory.ofLastTrain() : new Memory();
    }
    this.terms = latest.terms;
    this.entries = [...latest.entries.values()];
    return latest.number;
  }

  async finishPass(number: number, grants: QueueGrant[]): Promise<void> {
    this.answered = number;
    if (grants.length) this.reportsWithTurns += 1;
    await this.tell({ done: { number, grants } });
  }

  /** Sends reports one at a time, since signals in flight together can overtake each other. */
  private tell(report: Omit<QueueReport, 'repo'>): Promise<unknown> {
    const send = (): Promise<void> => tellParent('queue', { ...report, repo: this.input.repo });
    this.telling = this.telling.then(() => CancellationScope.nonCancellable(send));
    return this.telling;
  }

  show(train: TrainState | null): void {
    if (isEqual(train, this.shown)) return;
    this.shown = train;
    void this.tell({ train });
  }

  showNothing(): void {
    if (this.shown?.state !== 'blocked' || !this.memory.staysBlocked) this.show(null);
  }

  notice(notice: string): void {
    void this.tell({ notice });
  }

  /** The entry as the wave last described it, which may be later than this pass began. */
  latestOf({ row }: QueueEntry): QueueEntry | undefined {
    return this.latest.entries.get(row);
  }

  isStuck({ row }: QueueEntry): boolean {
    const until = this.memory.stuck.get(row);
    return until === null || until === this.tip;
  }

  /** `row` is what a check sees as `$WAVE_ROW`. */
  job(row = this.input.name): QueueJob {
    const { wave, run, repo, name } = this.input;
    const { config, base } = this.terms;
    return { ref: { wave: wave.name, run, row }, name, repo, config, base };
  }

  /** A new key for one try at a step. Temporal's retries of that try share the key. */
  nextKey(): { run: string; key: string } {
    const run = runKey(workflowInfo().runId);
    this.calls += 1;
    return { run, key: `${run}-${this.calls}` };
  }

  call<T>(summary: string, call: (activities: Activities) => Promise<T>): Promise<T> {
    const before = this.shown ?? null;
    const rows = this.entries.filter(({ wanted }) => wanted).map(({ row }) => row);
    return throughOutages(
      () => call(activitiesOn(this.input.wave.home, summary)),
      (outage) => this.show(outage ? { state: 'waiting', rows, why: outage.cause } : before),
    );
  }

  /**
   * Runs long work on these entries, and cancels it if the landing is called off or an entry changes. Meanwhile the
   * wave sends only what `mayInterrupt` lets through, so add any new cause there too.
   */
  async whileUnchanged<T>(entries: readonly QueueEntry[], work: () => Promise<T>): Promise<T> {
    const scope = new CancellationScope();
    const isUnchanged = (entry: QueueEntry): boolean => isAsItWas(entry, this.latestOf(entry));
    this.interrupt = () => {
      const { calledOff, held, config } = this.latest.terms;
      // A `resume` may have changed what the landing waits for.
      const isOutdated = !isEqual(config.host, this.terms.config.host);
      if (this.closing || calledOff || held || isOutdated || !entries.every(isUnchanged)) scope.cancel();
    };
    this.interrupt();
    try {
      const result = await scope.run(work);
      // An activity may end with a result although it was cancelled.
      if (scope.consideredCancelled) throw new CancelledFailure('The train has changed.');
      return result;
    } finally {
      this.interrupt = null;
    }
  }
}
