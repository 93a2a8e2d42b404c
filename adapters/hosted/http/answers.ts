export interface Answer {
  status: number;
  headers: Headers;
  text: string;
}

const MOST_ANSWERS = 2000;
const MOST_CHARACTERS = 32_000_000;

/** An ETag covers only the body, so a full last page keeps its own when a page comes to follow it. */
function isFullLastPage(url: string, { headers, text }: Answer): boolean {
  const size = Number(new URL(url).searchParams.get('per_page'));
  if (!size || !text.startsWith('[') || headers.get('link')?.includes('rel="next"')) return false;
  return JSON.parse(text).length >= size;
}

/** Answers to ask for again by their ETag. One that has not changed costs nothing of GitHub's hourly limit. */
export class AnswerCache {
  private readonly answers = new Map<string, Answer>();
  private characters = 0;

  get(url: string): Answer | undefined {
    return this.answers.get(url);
  }

  keep(url: string, answer: Answer): void {
    this.forget(url);
    if (!answer.headers.has('etag') || isFullLastPage(url, answer)) return;
    this.answers.set(url, answer);
    this.characters += answer.text.length;
    for (const oldest of this.answers.keys()) {
      if (this.answers.size <= MOST_ANSWERS && this.characters <= MOST_CHARACTERS) break;
      this.forget(oldest);
    }
  }

  private forget(url: string): void {
    this.characters -= this.answers.get(url)?.text.length ?? 0;
    this.answers.delete(url);
  }
}

const RECENT_CHARACTERS = 2_000_000;

/** What a service has lately said itself. */
export class RecentAnswers {
  private readonly texts: string[] = [];
  private characters = 0;

  add({ text }: Answer): void {
    while (this.characters > RECENT_CHARACTERS) this.characters -= this.texts.shift()?.length ?? 0;
    if (text) this.texts.push(text);
    this.characters += text.length;
  }

  hold(part: string): boolean {
    const quoted = JSON.stringify(part).slice(1, -1);
    return this.texts.some((text) => text.includes(quoted));
  }
}
