// Several forges copy GitHub's REST API for issues, comments and pulls. Their adapters share what is the same.

import type { PullRequestState } from '../../../domain/row/forge-events.js';
import type { Remark, Reply } from '../../../domain/row/remarks.js';
import { nullOn } from '../http/refusal.js';
import { type Conversations, numberIn } from './conversations.js';

/** Makes a request about one repository. `path` follows the repository's own. */
export interface RepositoryCalls {
  call<T>(method: string, path: string, body?: object): Promise<T>;
}

/** A comment, a review's own text, or a comment on a line. */
export interface Written {
  id: number;
  body?: string;
  created_at: string;
  updated_at: string;
}

/** Comments, reviews and line comments may be numbered apart, so `kind` is part of the id. */
export const textOf = (
  kind: string,
  { id, body, created_at, updated_at }: Written,
): Pick<Remark, 'id' | 'body' | 'at' | 'edited'> => ({
  id: `${kind}-${id}`,
  body: body ?? '',
  at: Date.parse(created_at),
  edited: updated_at !== created_at,
});

/** A PR counts as an issue, so one list of comments serves both. `list` gives those made or edited since a time. */
export function issueConversations(
  repository: RepositoryCalls,
  list: (since: string) => Promise<Reply[]>,
): Conversations {
  return {
    // A second early, since forges keep whole seconds and some leave out the very one that they are given.
    replies: (since) => list(new Date(Math.max(0, since - 1000)).toISOString().replace(/\.\d+/, '')),
    async say(on, body) {
      await repository.call('POST', `/issues/${on}/comments`, { body });
    },
    async acknowledge({ id }) {
      // 404 says that the comment has been deleted.
      await repository.call('POST', `/issues/comments/${numberIn(id)}/reactions`, { content: '+1' }).catch(nullOn(404));
    },
  };
}

interface Pull {
  number: number;
  state: string;
  merged: boolean;
  merge_commit_sha: string | null;
  head: { sha: string };
  base: { ref: string };
}

/** What a PR's own record says, without its CI and its discussion. */
export const outlineOf = (
  pull: Pull,
): Pick<PullRequestState, 'number' | 'state' | 'head' | 'base' | 'mergeCommit'> => ({
  number: pull.number,
  state: pull.state === 'open' ? 'open' : pull.merged ? 'merged' : 'closed',
  head: pull.head.sha,
  base: pull.base.ref,
  // Until the merge, `merge_commit_sha` may be a trial.
  mergeCommit: pull.merged ? pull.merge_commit_sha : null,
});
