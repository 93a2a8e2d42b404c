import { OutageError, WaveError } from '../../../domain/base/errors.js';
import type { PullRequestState } from '../../../domain/row/forge-events.js';
import type { Remark } from '../../../domain/row/remarks.js';
import type { PullRequest } from '../../../domain/task/evidence.js';
import type { Conversations } from '../forge/conversations.js';
import { type CiReport, linesOf, NO_FEEDBACK, summariseCi } from '../forge/feedback.js';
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
import { Gitea, type GiteaRepository } from './api.js';
import { giteaConversations, giteaDiscussion } from './remarks.js';

interface Pull {
  number: number;
  html_url: string;
  state: 'open' | 'closed';
  title: string;
  body: string;
  comments: number;
  review_comments?: number;
  /** Whether the title has one of the server's prefixes for work in progress. Older servers do not say. */
  draft?: boolean;
  requested_reviewers?: unknown[] | null;
  merged: boolean;
  merge_commit_sha: string | null;
  updated_at: string;
  head: { ref: string; sha: string; repo_id: number };
  base: { ref: string; repo_id: number };
}

interface Status {
  id: number;
  context: string;
  status: string;
  description: string;
  target_url: string;
}

interface Asset {
  id: number;
  name: string;
  browser_download_url: string;
}

/** Tells Wave's attachments from people's. */
const OWN_ASSET = 'wave-proof-by-';

const RESULTS: Record<string, CiReport['result']> = { success: 'passed', skipped: 'skipped', pending: 'pending' };

/** Gitea's drafts are PRs whose titles start like this, unless the server has set other prefixes. */
const WIP = /^((WIP:|\[WIP\])\s*)+/i;

function titleFor(title: string, { draft }: PullRequestProposal, found: Pull | null): string {
  if (draft !== undefined) return `${draft ? 'WIP: ' : ''}${title.replace(WIP, '')}`;
  const prefix = WIP.exec(found?.title ?? '')?.[0];
  if (prefix) return prefix + title.replace(WIP, '');
  // A prefix of the server's own cannot be told from the rest of the title.
  return found?.draft ? found.title : title;
}

const methodsOf = (repository: GiteaRepository): Record<MergeMethod, boolean> => ({
  merge: repository.allow_merge_commits,
  squash: repository.allow_squash_merge,
  rebase: repository.allow_rebase,
});

export class GiteaForge implements Forge {
  /** Gitea sets no limit, but a PR is for reading. */
  readonly bodyLimit = 65_536;
  readonly foldsDetails = true;
  readonly conversations: Conversations;
  private readonly gitea: Gitea;

  constructor(
    readonly address: ForgeAddress,
    private readonly options: ForgeOptions,
  ) {
    this.gitea = new Gitea(address);
    this.conversations = giteaConversations(this.gitea);
  }

  async preflight(base: string, method?: MergeMethod): Promise<string[]> {
    const repository = await this.gitea.writableRepository();
    if (!repository.has_pull_requests) throw new WaveError(`${this.address.repo} has pull requests switched off.`);
    chooseMethod(this.address, methodsOf(repository), method);
    const branch = await this.gitea.call<{ protected: boolean; user_can_merge: boolean }>(
      'GET',
      `/branches/${encodeURIComponent(base)}`,
    );
    const notes = [(await this.gitea.rights()).doubt ?? []].flat();
    if (!branch.user_can_merge) notes.push(`GITEA_TOKEN may not merge into ${base}. Someone else must merge the PRs.`);
    else if (branch.protected) notes.push(`${base} is protected. A row waits for whatever that asks for.`);
    return notes;
  }

  async usualMethod(): Promise<MergeMethod> {
    return chooseMethod(this.address, methodsOf(await this.gitea.repository()));
  }

  async gitEnvironment(): Promise<Record<string, string>> {
    return gitLogin(this.options.webUrl, 'x-access-token', await this.gitea.api.token());
  }

  compareUrl(from: string, to: string): string {
    return `${this.options.webUrl}/${this.address.repo}/compare/${from}...${to}`;
  }

  private async find(proposal: PullRequestProposal): Promise<Pull | null> {
    const { branch, base, head, known } = proposal;
    const get = (path: string): Promise<Pull | null> => this.gitea.call<Pull>('GET', path).catch(nullOn(404));
    const first = await get(`/pulls/${encodeURIComponent(base)}/${encodeURIComponent(branch)}`);
    if (first?.state === 'open') return first;
    // The address above gives only one of a branch's PRs into that base, and the list cannot be filtered by branch.
    const open = await this.gitea.everyPage<Pull>('/pulls', { state: 'open' });
    const last = known ? await get(`/pulls/${known}`) : null;
    const unmerged = [...open, ...(last ? [last] : [])].filter(
      (pull) => !pull.merged && pull.head.ref === branch && pull.head.repo_id === pull.base.repo_id,
    );
    const own = ownAmong(unmerged, proposal);
    if (own || !first?.merged) return own ?? first;
    // A merged PR shows its branch's present tip as its head, so only its own ref says what was merged.
    const refs = await this.gitea.call<{ object: { sha: string } }[]>('GET', `/git/refs/pull/${first.number}/head`);
    return refs[0]?.object.sha === head ? first : null;
  }

  async open(proposal: PullRequestProposal): Promise<PullRequest | null> {
    const { branch, head, base } = proposal;
    const found = await this.find(proposal);
    const { title, body } =
      found && !found.merged ? amended(proposal, found.title.replace(WIP, ''), found.body) : proposal.text;
    const text = { title: titleFor(title, proposal, found), body };
    try {
      const { html_url, number, draft, merged } = found?.merged
        ? found
        : found
          ? await this.gitea.call<Pull>('PATCH', `/pulls/${found.number}`, { ...text, state: 'open', base })
          : await this.gitea.call<Pull>('POST', '/pulls', { ...text, head: branch, base });
      const pr = { url: html_url, number, head };
      if (!proposal.onlyAsDraft || merged || draft !== false) return pr;
      // The server has other prefixes for a draft, and does not say which.
      await this.gitea.call('PATCH', `/pulls/${number}`, { title, state: 'closed' });
      return null;
    } catch (error) {
      // An earlier try made the PR after this try had looked.
      throw isRefusal(error, 409) ? new OutageError(error.message) : error;
    }
  }

  private read(pr: PullRequest): Promise<Pull> {
    return this.gitea.call('GET', `/pulls/${numberOf(pr)}`);
  }

  close(pr: PullRequest): Promise<void> {
    return closeIfOpen(
      async () => (await this.read(pr)).state === 'open',
      async () => {
        await this.disarm(pr);
        await this.gitea.call('PATCH', `/pulls/${pr.number}`, { state: 'closed' });
      },
    );
  }

  async recentChanges(): Promise<Map<number, string>> {
    const pulls = await this.gitea.call<Pull[]>('GET', '/pulls?state=all&sort=recentupdate&limit=50');
    return new Map(
      pulls.map(({ number, state, head, base, updated_at, comments, review_comments }) => [
        number,
        `${state} ${head.sha} ${base.ref} ${updated_at} ${comments} ${review_comments}`,
      ]),
    );
  }

  async openPullRequests(): Promise<OpenPullRequest[]> {
    const pulls = await this.gitea.everyPage<Pull>('/pulls', { state: 'open' });
    return pulls.map(({ number, html_url: url, title, body, head, base }) => ({
      ...{ number, url, title, body, branch: head.ref, base: base.ref },
      // Anyone may push a PR straight to the repository, and such a PR has a ref in place of a branch.
      isFromFork: head.repo_id !== base.repo_id || head.ref.startsWith('refs/'),
    }));
  }

  async look(pr: PullRequest): Promise<PullRequestState> {
    const pull = await this.read(pr);
    const outline = outlineOf(pull);
    if (outline.state !== 'open') return { ...outline, ...NO_FEEDBACK };
    const reports = await this.ciReports(outline.head);
    const ci = await summariseCi(reports, this.options.ignoreChecks);
    const passed = reports.filter(({ result }) => result === 'passed');
    const readiness = `${pull.draft} ${passed.length} ${pull.requested_reviewers?.length ?? 0}`;
    return { ...outline, ...ci, readiness, ...(await giteaDiscussion(this.gitea, pull.number)) };
  }

  async remarks(pr: PullRequest): Promise<Remark[]> {
    return (await giteaDiscussion(this.gitea, numberOf(pr))).remarks;
  }

  private async ciReports(commit: string): Promise<CiReport[]> {
    const statuses = await this.gitea.everyPage<Status>(`/commits/${commit}/statuses`);
    const latest = new Map(statuses.sort((a, b) => a.id - b.id).map((status) => [status.context, status]));
    return [...latest.values()].map(({ context, status, description, target_url }) => ({
      name: context,
      result: RESULTS[status] ?? 'failed',
      explain: () => linesOf(target_url, description),
    }));
  }

  async merge(pr: PullRequest, { head, method, title, message }: MergeRequest): Promise<MergeAnswer> {
    const path = `/pulls/${numberOf(pr)}/merge`;
    const form = { Do: method, head_commit_id: head, MergeTitleField: title, MergeMessageField: message };
    const refusal = await this.gitea.call('POST', path, form).then(
      () => null,
      (error: unknown) => (isRefusal(error, 404, 405, 409) ? error : Promise.reject(error)),
    );
    const pull = await this.read(pr);
    if (pull.merged) return { kind: 'merged', commit: pull.merge_commit_sha ?? head };
    if (pull.state !== 'open') throw closedError(pr);
    if (pull.head.sha !== head) return { kind: 'head-moved', head: pull.head.sha };
    const why = refusal?.said.replace(/^.*\[reason: (.*)\]$/, '$1') ?? 'it does not show the merge';
    if (refusal?.status !== 405 || /try again later/i.test(why)) return { kind: 'stale', why };
    if (/behind the base/i.test(why)) return { kind: 'behind' };
    if (!/user not allowed|work in progress|approvals|status checks|requested changes|review requests/i.test(why))
      throw refusal;
    // 403 says that the auto-merge is another person's own.
    await this.disarm(pr).catch(nullOn(403));
    return held(why);
  }

  async attach(pr: PullRequest, files: ReadonlyMap<string, Buffer>): Promise<Map<string, string>> {
    const path = `/issues/${numberOf(pr)}/assets`;
    const addresses = new Map<string, string>();
    for (const { id, name, browser_download_url: url } of await this.gitea.call<Asset[]>('GET', path)) {
      if (!name.startsWith(OWN_ASSET)) continue;
      if (files.has(name.slice(OWN_ASSET.length))) addresses.set(name.slice(OWN_ASSET.length), url);
      else await this.gitea.call('DELETE', `${path}/${id}`).catch(nullOn(404));
    }
    for (const [name, bytes] of files) {
      if (addresses.has(name)) continue;
      const asset = await this.gitea.api.upload<Asset>(
        `/repos/${this.address.repo}${path}`,
        'attachment',
        OWN_ASSET + name,
        bytes,
      );
      addresses.set(name, asset.browser_download_url);
    }
    return addresses;
  }

  async disarm(pr: PullRequest): Promise<void> {
    await this.gitea.call('DELETE', `/pulls/${numberOf(pr)}/merge`).catch(nullOn(404));
  }
}
