import { messageOf, OutageError, WaveError } from '../../../domain/base/errors.js';
import type { PullRequestState } from '../../../domain/row/forge-events.js';
import type { Remark } from '../../../domain/row/remarks.js';
import type { PullRequest } from '../../../domain/task/evidence.js';
import { remembered } from '../../system/remembered.js';
import type { Conversations } from '../forge/conversations.js';
import { NO_FEEDBACK, summariseCi } from '../forge/feedback.js';
import type { ForgeAddress, ForgeOptions, MergeMethod, OpenPullRequest } from '../forge/forge.js';
import {
  chooseMethod,
  closedError,
  closeIfOpen,
  type Forge,
  held,
  type MergeAnswer,
  type MergeRequest,
  numberOf,
} from '../forge/forge.js';
import { outlineOf } from '../forge/github-style.js';
import { amended, ownAmong, type PullRequestProposal } from '../forge/pull-request-store.js';
import { gitLogin } from '../forge/repository.js';
import { isRefusal, nullOn } from '../http/refusal.js';
import { GitHub, parametersOf } from './api.js';
import { ciReports } from './ci.js';
import { dequeue, enqueue, placeInQueue } from './queue.js';
import { githubConversations, githubDiscussion } from './remarks.js';
import { readRules } from './rules.js';

type Pull = Awaited<ReturnType<GitHub['octokit']['pulls']['get']>>['data'];

// Auto-merge has no REST form, and neither has a change between draft and ready.
const DISARM =
  'mutation($input: DisablePullRequestAutoMergeInput!) { disablePullRequestAutoMerge(input: $input) { clientMutationId } }';
const TO_DRAFT =
  'mutation($input: ConvertPullRequestToDraftInput!) { convertPullRequestToDraft(input: $input) { clientMutationId } }';
const TO_READY =
  'mutation($input: MarkPullRequestReadyForReviewInput!) { markPullRequestReadyForReview(input: $input) { clientMutationId } }';
/** What GitHub says, of a new PR and of an open one, where the account's plan has no drafts. */
const NO_DRAFTS = /draft pull requests are not supported|permission to convert the pull request/i;

const QUEUED: MergeAnswer = { kind: 'held', why: 'It is in the merge queue.', queued: true };
const MERGEABLE = ['clean', 'unstable', 'has_hooks'];
const RULES_FRESH_MS = 5 * 60_000;

export class GitHubForge implements Forge {
  readonly bodyLimit = 65_536;
  readonly foldsDetails = true;
  readonly conversations: Conversations;
  private readonly github: GitHub;
  private readonly rules = remembered((base: string) => readRules(this.github, base), RULES_FRESH_MS);

  constructor(
    readonly address: ForgeAddress,
    private readonly options: ForgeOptions,
  ) {
    this.github = new GitHub(address);
    this.conversations = githubConversations(this.github);
  }

  async usualMethod(base: string): Promise<MergeMethod> {
    return chooseMethod(this.address, (await this.rules(base)).methods);
  }

  readonly fork = remembered(async (): Promise<string | null> => {
    const { originRepo } = this.options;
    if (!originRepo || originRepo.toLowerCase() === this.address.repo.toLowerCase()) return null;
    const origin = (await this.github.octokit.repos.get(parametersOf(originRepo)).catch(nullOn(404)))?.data;
    const { id } = await this.github.repository();
    return origin && [origin.parent?.id, origin.source?.id].includes(id) ? origin.full_name : null;
  });

  /** Throws unless the repository can take PRs. Returns a note on where they go, if a fork makes that a question. */
  private async checkRepository(): Promise<string[]> {
    const fork = await this.fork();
    const repository = await (fork ? this.github.repository() : this.github.writableRepository());
    const { full_name, parent } = repository;
    if (fork) {
      const who = (await this.github.mayOnlyRead(repository)) ? ' Its maintainers must merge them.' : '';
      return [`Branches go to the fork ${fork}, and PRs to ${full_name}.${who}`];
    }
    return parent
      ? [
          `${full_name} is a fork, and PRs open inside it. For PRs to its parent, set host.repo to "${parent.full_name}".`,
        ]
      : [];
  }

  async preflight(base: string, method?: MergeMethod): Promise<string[]> {
    const notes = await this.checkRepository();
    const rules = await this.rules(base, 0);
    // A merge queue merges in its own way.
    const chosen = rules.hasMergeQueue ? null : chooseMethod(this.address, rules.methods, method);
    await ciReports(this.github, rules.tip);

    if (chosen && !method && chosen !== 'merge')
      notes.push(`${base} takes no merge commits, so PRs land by ${chosen}.`);
    if (rules.hasReviewRules) notes.push(`${base} has rules for reviews. A row that needs an approval waits for it.`);
    if (rules.hasMergeQueue) notes.push(`${base} has a merge queue. Rows land through it.`);
    if (rules.isProtected && !rules.hasReviewRules && !rules.hasMergeQueue)
      notes.push(`${base} is protected. A row waits for whatever that asks for.`);
    if (this.github.seesOnlyActions)
      notes.push(
        "GITHUB_TOKEN cannot read check runs. Wave sees Actions and commit statuses, but no other app's checks.",
      );
    return notes;
  }

  async gitEnvironment(): Promise<Record<string, string>> {
    return gitLogin(this.options.webUrl, 'x-access-token', await this.github.api.token());
  }

  compareUrl(from: string, to: string): string {
    return `${this.options.webUrl}/${this.address.repo}/compare/${from}...${to}`;
  }

  async open(proposal: PullRequestProposal): Promise<PullRequest | null> {
    const { branch, head, base, draft, onlyAsDraft } = proposal;
    const { octokit, at } = this.github;
    // The filter is ignored in silence unless it has the owner's present name, which origin's URL may not.
    const { id, owner } = await this.github.repository();
    const fork = await this.fork();
    const qualified = `${fork?.split('/')[0] ?? owner.login}:${branch}`;
    const listed = await octokit.paginate(octokit.pulls.list, { ...at, head: qualified, state: 'all', per_page: 100 });
    const own = listed.filter(
      (pull) => pull.head.ref === branch && (fork ? pull.head.repo?.full_name === fork : pull.head.repo?.id === id),
    );
    // A merged PR with another head is earlier work on a branch of the same name.
    const unmerged = own.filter((pull) => !pull.merged_at);
    const merged = own.find((pull) => pull.merged_at && pull.head.sha === head && pull.base.ref === base);
    const found = ownAmong(unmerged, proposal) ?? merged ?? unmerged[0];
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
    // Only an open PR's base can be changed.
    if (updated && updated.data.base.ref !== base)
      await octokit.pulls.update({ ...at, pull_number: updated.data.number, base });
    if (updated && draft !== undefined && !(await this.setDraft(updated.data, draft)) && onlyAsDraft) {
      await this.close({ url: updated.data.html_url, number: updated.data.number, head });
      return null;
    }
    const pull = updated?.data ?? (await this.create(fork ? qualified : branch, proposal));
    return pull && { url: pull.html_url, number: pull.number, head };
  }

  private async create(head: string, proposal: PullRequestProposal): Promise<Pull | null> {
    const { base, text, draft, onlyAsDraft } = proposal;
    try {
      return (await this.github.octokit.pulls.create({ ...this.github.at, ...text, head, base, draft })).data;
    } catch (error) {
      if (draft && isRefusal(error, 422) && NO_DRAFTS.test(error.said))
        return onlyAsDraft ? null : this.create(head, { ...proposal, draft: undefined });
      // An earlier try made the PR, and the list does not show it yet.
      throw isRefusal(error, 422) && /already exists/.test(error.said) ? new OutageError(error.message) : error;
    }
  }

  async makeDraft(pr: PullRequest): Promise<boolean> {
    const pull = await this.read(pr);
    return pull.state !== 'open' || this.setDraft(pull, true);
  }

  /** Returns false if the repository has no drafts. */
  private async setDraft(pull: Pull, draft: boolean): Promise<boolean> {
    if (Boolean(pull.draft) === draft) return true;
    try {
      await this.github.graphql(draft ? TO_DRAFT : TO_READY, { input: { pullRequestId: pull.node_id } });
      return true;
    } catch (error) {
      if (draft && NO_DRAFTS.test(messageOf(error))) return false;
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

  async openPullRequests(): Promise<OpenPullRequest[]> {
    const { octokit, at } = this.github;
    const pulls = await octokit.paginate(octokit.pulls.list, { ...at, state: 'open', per_page: 100 });
    // Where origin is itself a fork, the parent's branches are not at hand either.
    const fork = await this.fork();
    return pulls.map(({ number, html_url: url, title, body, head, base }) => ({
      ...{ number, url, title, body: body ?? '', branch: head.ref, base: base.ref },
      isFromFork: fork ? head.repo?.full_name !== fork : head.repo?.id !== base.repo.id,
    }));
  }

  async recentChanges(): Promise<Map<number, string>> {
    const query = { state: 'all', sort: 'updated', direction: 'desc', per_page: 100 } as const;
    const { data } = await this.github.octokit.pulls.list({ ...this.github.at, ...query });
    return new Map(
      data.map(({ number, state, head, base, updated_at }) => [
        number,
        `${state} ${head.sha} ${base.ref} ${updated_at}`,
      ]),
    );
  }

  async look(pr: PullRequest): Promise<PullRequestState> {
    const pull = await this.read(pr);
    const outline = outlineOf(pull);
    if (outline.state !== 'open') return { ...outline, ...NO_FEEDBACK };
    const { requiredChecks, hasMergeQueue } = await this.rules(pull.base.ref);
    const reports = await ciReports(this.github, outline.head);
    // A rule names jobs, and such a token sees only whole workflows.
    const required = this.github.seesOnlyActions ? [] : requiredChecks;
    const { ejection } = hasMergeQueue ? await placeInQueue(this.github, pull) : {};
    return {
      ...outline,
      ...(await summariseCi(reports, this.options.ignoreChecks, required)),
      ...(await githubDiscussion(this.github, pull.number)),
      ...(ejection && { ejection }),
      // A fork's PR waits for a maintainer, however clean it is.
      readiness: `${pull.draft} ${MERGEABLE.includes(pull.mergeable_state) && !(await this.fork())}`,
    };
  }

  async remarks(pr: PullRequest): Promise<Remark[]> {
    return (await githubDiscussion(this.github, numberOf(pr))).remarks;
  }

  async merge(pr: PullRequest, request: MergeRequest): Promise<MergeAnswer> {
    const pull = await this.read(pr);
    if (pull.merged) return { kind: 'merged', commit: pull.merge_commit_sha ?? pull.head.sha };
    if (pull.state !== 'open') throw closedError(pr);
    if (pull.head.sha !== request.head) return { kind: 'head-moved', head: pull.head.sha };
    if (pull.draft) return held('Its PR is a draft');
    if ((await this.fork()) && (await this.github.mayOnlyRead(await this.github.repository())))
      return held(`A maintainer of ${this.address.repo} must merge it`);
    const { hasMergeQueue } = await this.rules(pull.base.ref, 0);
    if (hasMergeQueue && (await placeInQueue(this.github, pull)).isQueued) return QUEUED;
    if (!pull.mergeable)
      return { kind: 'stale', why: pull.mergeable === null ? 'it is still checking the PR' : 'it sees a conflict' };
    // Asked first, because an administrator's token would merge straight past the protection.
    if (pull.mergeable_state === 'behind') return { kind: 'behind' };
    if (hasMergeQueue) return this.queue(pull, request);
    if (pull.mergeable_state === 'blocked') return this.hold(pull, 'Branch protection wants an approval or a check');
    if (request.method === 'rebase' && pull.rebaseable === false) return { kind: 'behind', isTangled: true };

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
        return this.hold(pull, error.said);
      throw error;
    }
  }

  private async queue(pull: Pull, request: MergeRequest): Promise<MergeAnswer> {
    try {
      await enqueue(this.github, pull, request.head);
      return QUEUED;
    } catch (error) {
      if (!isRefusal(error, 200)) throw error;
      return this.hold(pull, `The merge queue will not take it yet: ${error.said}`);
    }
  }

  private async hold(pull: Pull, why: string): Promise<MergeAnswer> {
    await this.stopAutoMerge(pull);
    return held(why);
  }

  private async stopAutoMerge(pull: Pull): Promise<void> {
    if (pull.auto_merge) await this.github.graphql(DISARM, { input: { pullRequestId: pull.node_id } });
  }

  async disarm(pr: PullRequest): Promise<void> {
    const pull = await this.read(pr);
    if (pull.state !== 'open') return;
    await this.stopAutoMerge(pull);
    if ((await this.rules(pull.base.ref)).hasMergeQueue) await dequeue(this.github, pull);
  }
}
