import { messageOf, OutageError, WaveError } from '../../domain/errors.js';
import type { PullRequestState } from '../../domain/row/delivery.js';
import type { PullRequest } from '../../domain/row/evidence.js';
import { type ForgeAddress, webUrlOf } from './address.js';
import { isRefusal, nullOn } from './api.js';
import type { Conversations } from './conversations.js';
import { NO_FEEDBACK, summariseCi } from './feedback.js';
import {
  closedError,
  closeIfOpen,
  type Forge,
  held,
  type MergeAnswer,
  type MergeRequest,
  numberOf,
  requireMethod,
} from './forge.js';
import { gitLogin } from './git-login.js';
import { GitHub } from './github-api.js';
import { ciReports, seesOnlyActions } from './github-ci.js';
import { githubConversations, githubDiscussion } from './github-remarks.js';
import type { Proposal } from './pull-request-store.js';
import { amended } from './pull-request-store.js';

type Pull = Awaited<ReturnType<GitHub['octokit']['pulls']['get']>>['data'];

// Auto-merge has no REST form, and neither has a change between draft and ready.
const ARM =
  'mutation($input: EnablePullRequestAutoMergeInput!) { enablePullRequestAutoMerge(input: $input) { clientMutationId } }';
const DISARM =
  'mutation($input: DisablePullRequestAutoMergeInput!) { disablePullRequestAutoMerge(input: $input) { clientMutationId } }';
const TO_DRAFT =
  'mutation($input: ConvertPullRequestToDraftInput!) { convertPullRequestToDraft(input: $input) { clientMutationId } }';
const TO_READY =
  'mutation($input: MarkPullRequestReadyForReviewInput!) { markPullRequestReadyForReview(input: $input) { clientMutationId } }';
/** What GitHub says, of a new PR and of an open one, where the account's plan has no drafts. */
const NO_DRAFTS = /draft pull requests are not supported|permission to convert the pull request/i;

const RULES: Record<string, string> = {
  pull_request: 'has rules for reviews. A row that needs an approval waits for it',
  merge_queue: 'has a merge queue. Rows land through it',
};

export class GitHubForge implements Forge {
  readonly bodyLimit = 65_536;
  readonly conversations: Conversations;
  private readonly github: GitHub;

  constructor(readonly address: ForgeAddress) {
    this.github = new GitHub(address);
    this.conversations = githubConversations(this.github);
  }

  async preflight(base: string, method: MergeRequest['method']): Promise<string[]> {
    const { octokit, at } = this.github;
    const repository = await this.github.writableRepository();
    const { data: branch } = await octokit.repos.getBranch({ ...at, branch: base });
    // Rulesets are missing from older servers, and from private repositories on the free plan.
    const rules = await octokit
      .paginate(octokit.repos.getBranchRules, { ...at, branch: base, per_page: 100 })
      .catch(nullOn(403, 404));
    const types = new Set<string>(rules?.map(({ type }) => type));
    const merge = repository.allow_merge_commit !== false && !types.has('required_linear_history');
    requireMethod(this.address, method, { merge, squash: repository.allow_squash_merge !== false });
    await ciReports(this.github, branch.commit.sha);

    const notes = [...types].flatMap((type) => (RULES[type] ? `${base} ${RULES[type]}.` : []));
    if (branch.protected && notes.length === 0)
      notes.push(`${base} is protected. A row waits for whatever that asks for.`);
    if (seesOnlyActions(this.github))
      notes.push(
        "GITHUB_TOKEN cannot read check runs. Wave sees Actions and commit statuses, but no other app's checks.",
      );
    return notes;
  }

  async gitEnvironment(): Promise<Record<string, string>> {
    return gitLogin(this.address, 'x-access-token', await this.github.api.token());
  }

  compareUrl(from: string, to: string): string {
    return `${webUrlOf(this.address)}/${this.address.repo}/compare/${from}...${to}`;
  }

  async open(proposal: Proposal): Promise<PullRequest> {
    const { branch, head, base, text, draft } = proposal;
    const { octokit, at } = this.github;
    // The filter is ignored in silence unless it has the owner's present name, which origin's URL may not.
    const { id, owner } = await this.github.repository();
    const listed = await octokit.paginate(octokit.pulls.list, {
      ...at,
      head: `${owner.login}:${branch}`,
      state: 'all',
      per_page: 100,
    });
    const own = listed.filter((pull) => pull.head.ref === branch && pull.head.repo?.id === id);
    // A merged PR with another head is earlier work on a branch of the same name.
    const found =
      own.find(({ state }) => state === 'open') ??
      own.find((pull) => pull.merged_at && pull.head.sha === head) ??
      own.find((pull) => !pull.merged_at);
    if (found?.merged_at) return { url: found.html_url, number: found.number, head };

    const update =
      found &&
      octokit.pulls.update({
        ...at,
        ...amended(proposal, found.title, found.body),
        pull_number: found.number,
        state: 'open',
      });
    // A closed PR whose branch has been rewritten cannot be opened again.
    const updated = await (found?.state === 'closed' ? update?.catch(nullOn(422)) : update);
    if (updated && draft !== undefined) await this.setDraft(updated.data, draft);
    const { data } = updated ?? (await this.create(branch, base, text, draft));
    return { url: data.html_url, number: data.number, head };
  }

  private async create(head: string, base: string, text: Proposal['text'], draft?: boolean): Promise<{ data: Pull }> {
    try {
      return await this.github.octokit.pulls.create({ ...this.github.at, ...text, head, base, draft });
    } catch (error) {
      if (draft && isRefusal(error, 422) && NO_DRAFTS.test(error.said)) return this.create(head, base, text);
      // An earlier try made it, and the list does not show it yet.
      throw isRefusal(error, 422) && /already exists/.test(error.said) ? new OutageError(error.message) : error;
    }
  }

  private async setDraft(pull: Pull, draft: boolean): Promise<void> {
    if (Boolean(pull.draft) === draft) return;
    try {
      await this.github.graphql(draft ? TO_DRAFT : TO_READY, { input: { pullRequestId: pull.node_id } });
    } catch (error) {
      if (draft && NO_DRAFTS.test(messageOf(error))) return;
      if (!isRefusal(error, 200)) throw error;
      const wanted = draft ? 'a draft' : 'ready for review';
      throw new WaveError(`GitHub would not make ${pull.html_url} ${wanted}: ${error.said}`);
    }
  }

  private async read(pr: PullRequest): Promise<Pull> {
    return (await this.github.octokit.pulls.get({ ...this.github.at, pull_number: numberOf(pr) })).data;
  }

  close(pr: PullRequest): Promise<void> {
    return closeIfOpen(
      async () => (await this.read(pr)).state === 'open',
      () => this.github.octokit.pulls.update({ ...this.github.at, pull_number: numberOf(pr), state: 'closed' }),
    );
  }

  async recentChanges(): Promise<Map<number, string>> {
    const { octokit, at } = this.github;
    const { data } = await octokit.pulls.list({
      ...at,
      state: 'all',
      sort: 'updated',
      direction: 'desc',
      per_page: 100,
    });
    return new Map(data.map(({ number, state, head, updated_at }) => [number, `${state} ${head.sha} ${updated_at}`]));
  }

  async look(pr: PullRequest): Promise<PullRequestState> {
    const { number, state, merged, merge_commit_sha, head } = await this.read(pr);
    // Until the merge, `merge_commit_sha` is a trial.
    const known = { number, head: head.sha, mergeCommit: merged ? merge_commit_sha : null };
    if (state !== 'open') return { ...known, ...NO_FEEDBACK, state: merged ? 'merged' : 'closed' };
    const ci = await summariseCi(await ciReports(this.github, head.sha));
    return { ...known, ...ci, state, ...(await githubDiscussion(this.github, number)) };
  }

  async merge(pr: PullRequest, request: MergeRequest): Promise<MergeAnswer> {
    const pull = await this.read(pr);
    if (pull.merged) return { kind: 'merged', commit: pull.merge_commit_sha ?? pull.head.sha };
    if (pull.state !== 'open') throw closedError(pr);
    if (pull.head.sha !== request.head) return { kind: 'head-moved', head: pull.head.sha };
    if (pull.draft) return held('Its PR is a draft', false);
    if (!pull.mergeable)
      return { kind: 'stale', why: pull.mergeable === null ? 'it is still checking the PR' : 'it sees a conflict' };
    // Asked first, because an administrator's token would merge straight past the protection.
    if (pull.mergeable_state === 'behind') return { kind: 'behind' };
    if (pull.mergeable_state === 'blocked')
      return this.arm(pull, request, 'Branch protection wants an approval or a check');

    try {
      const { data } = await this.github.octokit.pulls.merge({
        ...this.github.at,
        pull_number: pull.number,
        sha: request.head,
        merge_method: request.method,
        commit_title: request.title,
        commit_message: request.message,
      });
      return { kind: 'merged', commit: data.sha };
    } catch (error) {
      if (!isRefusal(error, 405, 409)) throw error;
      if (error.status === 409 || /was modified|not mergeable|in progress/i.test(error.said))
        return { kind: 'stale', why: error.said };
      if (/review|status check|merge queue|conversation|deployment/i.test(error.said))
        return this.arm(pull, request, error.said);
      throw error;
    }
  }

  private async arm(pull: Pull, { head, method, title, message }: MergeRequest, why: string): Promise<MergeAnswer> {
    if (pull.auto_merge) return held(why, true);
    const input = {
      pullRequestId: pull.node_id,
      expectedHeadOid: head,
      mergeMethod: method.toUpperCase(),
      commitHeadline: title,
      commitBody: message,
    };
    try {
      await this.github.graphql(ARM, { input });
      return held(why, true);
    } catch (error) {
      if (error instanceof OutageError) throw error;
      // Whatever blocked it has cleared in the meantime.
      return /clean status/i.test(messageOf(error)) ? { kind: 'stale', why } : held(why, false);
    }
  }

  async disarm(pr: PullRequest): Promise<void> {
    const { auto_merge, node_id, state } = await this.read(pr);
    if (auto_merge && state === 'open') await this.github.graphql(DISARM, { input: { pullRequestId: node_id } });
  }
}
