import type { Reply } from '../../../domain/row/remarks.js';

/** The conversations of a repository's PRs or a tracker's issues. */
export interface Conversations {
  /** The comments made or edited since then, oldest first. Asking again with the same time costs next to nothing. */
  replies(since: number): Promise<Reply[]>;
  /** Comments on the PR or issue `on`. */
  say(on: string, body: string): Promise<void>;
  /** Gives the reply a thumbs-up or, where the service has no reactions, a one-word answer that begins with `marker`. */
  acknowledge(reply: Reply, marker: string): Promise<void>;
}

/** The number that ends a URL or a remark's id. */
export const numberIn = (text: string): string => /\d*$/.exec(text)?.[0] ?? '';
