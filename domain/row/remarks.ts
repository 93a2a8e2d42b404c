/** Something that a person wrote on a PR or an issue: a comment, a review's own text, or a comment on a line. */
export interface Remark {
  /** Stays the same, and no other remark on that service has it. */
  id: string;
  author: string;
  /** May push to the repository. On Linear: is a member of the team. */
  canWrite: boolean;
  isBot: boolean;
  /** Its author owns Wave's credential, so it may be Wave's own, or an agent's. */
  isSelf: boolean;
  body: string;
  /** When it was written, in epoch milliseconds. */
  at: number;
  edited: boolean;
  /** For a comment on a line. `hunk` is the diff that leads up to it. */
  place?: { path: string; line: number | null; hunk: string; resolved: boolean };
}

/** A comment in the conversation of a PR or an issue. `on` is the PR's number or the id. */
export type Reply = Remark & { on: string };
