import picomatch from 'picomatch';
import { nullOn } from '../http/refusal.js';
import type { Account, Bitbucket, BitbucketPull } from './api.js';
import { bitbucketDiscussion } from './remarks.js';

interface Restriction {
  kind: string;
  value?: number | null;
  branch_match_kind: 'glob' | 'branching_model';
  pattern: string;
  branch_type?: string;
}

/** The branch's merge checks. Null where the token may not read them, which takes an administrator. */
export async function restrictionsOn(bitbucket: Bitbucket, branch: string): Promise<Restriction[] | null> {
  const all = await bitbucket.everyPage<Restriction>('/branch-restrictions?pagelen=100').catch(nullOn(401, 403));
  if (!all) return null;
  const model = all.some(({ branch_match_kind }) => branch_match_kind === 'branching_model')
    ? await bitbucket.call<Record<string, { name?: string } | undefined>>('GET', '/effective-branching-model')
    : {};
  return all.filter(({ branch_match_kind, pattern, branch_type = '' }) =>
    branch_match_kind === 'glob'
      ? picomatch.isMatch(branch, pattern, { bash: true })
      : model[branch_type]?.name === branch,
  );
}

/** The default reviewers of the repository and its project. The web page adds them to a new PR, and the API does not. */
export async function defaultReviewers(bitbucket: Bitbucket): Promise<Account[]> {
  const found = await bitbucket
    .everyPage<{ user: Account }>('/effective-default-reviewers?pagelen=100')
    .catch(nullOn(401, 403, 404));
  return (found ?? []).map(({ user }) => user);
}

/** What the merge checks still want. Without Premium, Bitbucket only warns of them, and its API merges regardless. */
export async function unmetChecks(bitbucket: Bitbucket, pull: BitbucketPull, head: string): Promise<string[]> {
  const { participants = [] } = pull;
  const approvers = participants.filter(({ state, user }) => state === 'approved' && user.uuid !== pull.author?.uuid);
  const wants: Record<string, (count: number) => Promise<string | false> | string | false> = {
    require_approvals_to_merge: (count) => approvers.length < count && `${count} of the reviewers to approve`,
    async require_default_reviewer_approvals_to_merge(count) {
      const defaults = (await defaultReviewers(bitbucket)).map(({ uuid }) => uuid);
      return (
        approvers.filter(({ user }) => defaults.includes(user.uuid)).length < count &&
        `${count} of the default reviewers to approve`
      );
    },
    async require_passing_builds_to_merge(count) {
      const builds = await bitbucket.builds(head);
      return (
        (builds.length < count || builds.some(({ state }) => state !== 'SUCCESSFUL')) &&
        `passing builds, at least ${count}`
      );
    },
    require_no_changes_requested: () =>
      participants.some(({ state }) => state === 'changes_requested') && 'no request for changes',
    require_tasks_to_be_completed: () => pull.task_count > 0 && 'every task done',
    async require_all_comments_resolved() {
      const { remarks } = await bitbucketDiscussion(bitbucket, pull.id, []);
      return remarks.some(({ place }) => place && !place.resolved) && 'every comment resolved';
    },
  };
  const restrictions = (await restrictionsOn(bitbucket, pull.destination.branch.name)) ?? [];
  const unmet = await Promise.all(restrictions.map(({ kind, value }) => wants[kind]?.(value ?? 1)));
  return unmet.flatMap((text) => text || []);
}
