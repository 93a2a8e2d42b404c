import { LRUCache } from 'lru-cache';

export interface HttpAnswer {
  status: number;
  headers: Headers;
  text: string;
}

/** The cache refuses a size of 0. */
const sizeOf = (text: string): number => text.length || 1;

/** An ETag covers only the body, so a full last page keeps its own when a page comes to follow it. */
function isFullLastPage(url: string, { headers, text }: HttpAnswer): boolean {
  const size = Number(new URL(url).searchParams.get('per_page'));
  if (!size || !text.startsWith('[') || headers.get('link')?.includes('rel="next"')) return false;
  return JSON.parse(text).length >= size;
}

/** Answers to ask for again by their ETag. An unchanged answer costs nothing of GitHub's hourly limit. */
export class AnswerCache {
  private readonly answers = new LRUCache<string, HttpAnswer>({
    max: 2000,
    maxSize: 32_000_000,
    sizeCalculation: ({ text }) => sizeOf(text),
  });

  get(url: string): HttpAnswer | undefined {
    return this.answers.get(url);
  }

  keep(url: string, answer: HttpAnswer): void {
    if (answer.headers.has('etag') && !isFullLastPage(url, answer)) this.answers.set(url, answer);
    else this.answers.delete(url);
  }
}

const RECENT_CHARACTERS = 2_000_000;

/** The texts that a service has lately sent. Text that goes back to it unchanged need not be searched for secrets. */
export class RecentAnswers {
  private readonly texts = new LRUCache<number, string>({
    maxSize: 2 * RECENT_CHARACTERS,
    // A text of any length is kept, and so are the latest before it.
    sizeCalculation: (text) => Math.min(sizeOf(text), RECENT_CHARACTERS),
  });
  private added = 0;

  add({ text }: HttpAnswer): void {
    if (text) this.texts.set(this.added++, text);
  }

  hold(part: string): boolean {
    const quoted = JSON.stringify(part).slice(1, -1);
    return [...this.texts.values()].some((text) => text.includes(quoted));
  }
}
