import { LRUCache } from 'lru-cache';
import type { Reply } from '../../../domain/row/remarks.js';
import type { PullRequest } from '../../../domain/task/evidence.js';
import { type Forge, numberOf } from './forge.js';
import { recentChanges } from './recent-changes.js';

/** Forges keep whole seconds, so a PR can change again within this time and keep its stamp. */
const STAMP_MS = 1000;

interface LastRead {
  stamp: string | undefined;
  /** When that stamp was first seen. */
  at: number;
  /** The PR was read late enough that any further change gives it a new stamp. */
  isSettled: boolean;
  replies: Reply[];
}

/** No forge lists a repository's reviews, so a PR's own are read when it has changed. An idle round is one request. */
class ReviewReader {
  private readonly reads = new Map<number, LastRead>();

  constructor(private readonly forge: Forge) {}

  /** `wanted` is called only if some PR has changed. `isComplete` is false while a row may be about to open one more PR. */
  async read(wanted: () => Promise<{ prs: PullRequest[]; isComplete: boolean }>): Promise<Reply[]> {
    const stamps = await recentChanges(this.forge);
    const now = Date.now();
    const isStale = (number: number): boolean => {
      const last = this.reads.get(number);
      return !last?.isSettled || (stamps.get(number) ?? last.stamp) !== last.stamp;
    };
    const stale = [...stamps.keys()].filter(isStale);
    if (stale.length) {
      const { prs, isComplete } = await wanted();
      const numbers = prs.map(numberOf);
      for (const number of isComplete ? stale.filter((other) => !numbers.includes(other)) : [])
        this.reads.set(number, { stamp: stamps.get(number), at: now, isSettled: true, replies: [] });
      for (const pr of prs.filter((one) => isStale(numberOf(one)))) {
        const [last, stamp] = [this.reads.get(numberOf(pr)), stamps.get(numberOf(pr))];
        const at = last && last.stamp === stamp ? last.at : now;
        const replies = (await this.forge.remarks(pr)).map((remark) => ({ ...remark, on: String(pr.number) }));
        this.reads.set(numberOf(pr), { stamp, at, isSettled: now - at >= STAMP_MS, replies });
      }
    }
    return [...this.reads.values()].flatMap(({ replies }) => replies);
  }

  /** For when a change has shown that no stamp told of, such as an edit. */
  forget(): void {
    this.reads.clear();
  }
}

/** A wave that has closed asks no more, and its reader is then dropped. A new reader only costs a few requests. */
const UNUSED_MS = 60 * 60_000;

const readers = new WeakMap<Forge, LRUCache<string, ReviewReader>>();

export function reviewReaderOf(forge: Forge, { wave, run }: { wave: string; run: string }): ReviewReader {
  const own = readers.get(forge) ?? new LRUCache({ ttl: UNUSED_MS, ttlAutopurge: true });
  const reader = own.get(`${wave} ${run}`) ?? new ReviewReader(forge);
  readers.set(forge, own.set(`${wave} ${run}`, reader));
  return reader;
}
