import type { Reply } from '../../../domain/row/remarks.js';
import type { PullRequest } from '../../../domain/task/evidence.js';
import { type Forge, numberOf } from './forge.js';

/** Forges keep whole seconds, so a PR can change again within this time and keep its stamp. */
const STAMP_MS = 1000;

interface Sighting {
  stamp: string | undefined;
  at: number;
  /** It was read late enough that any further change gives it a new stamp. */
  isSettled: boolean;
  replies: Reply[];
}

/** No forge lists a repository's reviews, so a PR's own are read when it has changed. An idle round is one request. */
class ReviewReader {
  private readonly sightings = new Map<number, Sighting>();

  constructor(private readonly forge: Forge) {}

  /** `wanted` is called only if some PR has changed. `isComplete` is false while one more may be about to join. */
  async read(wanted: () => Promise<{ prs: PullRequest[]; isComplete: boolean }>): Promise<Reply[]> {
    const stamps = await this.forge.recentChanges();
    const now = Date.now();
    const isStale = (number: number): boolean => {
      const last = this.sightings.get(number);
      return !last?.isSettled || (stamps.get(number) ?? last.stamp) !== last.stamp;
    };
    const stale = [...stamps.keys()].filter(isStale);
    if (stale.length) {
      const { prs, isComplete } = await wanted();
      const numbers = prs.map(numberOf);
      for (const number of isComplete ? stale.filter((other) => !numbers.includes(other)) : [])
        this.sightings.set(number, { stamp: stamps.get(number), at: now, isSettled: true, replies: [] });
      for (const pr of prs.filter((one) => isStale(numberOf(one)))) {
        const [last, stamp] = [this.sightings.get(numberOf(pr)), stamps.get(numberOf(pr))];
        const at = last && last.stamp === stamp ? last.at : now;
        const replies = (await this.forge.remarks(pr)).map((remark) => ({ ...remark, on: String(pr.number) }));
        this.sightings.set(numberOf(pr), { stamp, at, isSettled: now - at >= STAMP_MS, replies });
      }
    }
    return [...this.sightings.values()].flatMap(({ replies }) => replies);
  }

  /** For when a change has shown that no stamp told of, such as an edit. */
  forget(): void {
    this.sightings.clear();
  }
}

const readers = new WeakMap<Forge, Map<string, ReviewReader>>();

export function reviewReaderOf(forge: Forge, { wave, run }: { wave: string; run: string }): ReviewReader {
  const own = readers.get(forge) ?? new Map<string, ReviewReader>();
  const reader = own.get(`${wave} ${run}`) ?? new ReviewReader(forge);
  readers.set(forge, own.set(`${wave} ${run}`, reader));
  return reader;
}
