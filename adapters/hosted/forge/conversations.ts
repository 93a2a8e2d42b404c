import type { Reply } from '../../../domain/row/remarks.js';

/** The conversations of a repository's PRs or a tracker's issues. */
export interface Conversations {
  /** The comments made or edited since then, oldest first. Asked again with the same time, it costs next to nothing. */
  replies(since: number): Promise<Reply[]>;
  say(on: string, body: string): Promise<void>;
  /** Gives it a thumbs-up or, where the service has no reactions, a one-word answer that begins with `marker`. */
  acknowledge(reply: Reply, marker: string): Promise<void>;
}

/** The number that ends a URL or a remark's id. */
export const numberIn = (text: string): string => /\d*$/.exec(text)?.[0] ?? '';

/** A second early, since forges keep whole seconds and some leave out the very one that they are given. */
export const wholeSeconds = (time: number): string =>
  new Date(Math.max(0, time - 1000)).toISOString().replace(/\.\d+/, '');
