import type { Reply } from '../agents/outbox.js';

/** The conversations of a repository's PRs or a tracker's issues. */
export interface Conversations {
  /** The comments made or edited since then, oldest first. Asked again with the same time, it costs next to nothing. */
  replies(since: number): Promise<Reply[]>;
  say(on: string, body: string): Promise<void>;
  /** Gives it a thumbs-up or, where the service has no reactions, a one-word answer that holds `marker`. */
  acknowledge(reply: Reply, marker: string): Promise<void>;
}
