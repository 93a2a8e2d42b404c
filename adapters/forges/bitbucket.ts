import { WaveError } from '../../domain/errors.js';
import type { ChangeRequest, PullRequestState } from '../../domain/row/delivery.js';
import type { PullRequest } from '../../domain/row/evidence.js';
import { type ForgeAddress, webUrlOf } from './address.js';
import { Api, isRefusal, nullOn, requireRepository } from './api.js';
import { type CiReport, linesOf, NO_FEEDBACK, reviewText, summariseCi } from './feedback.js';
import { closeIfOpen, type Forge, held, type MergeAnswer, type MergeRequest, numberOf } from './forge.js';
import { gitLogin } from './git-login.js';
import type { Proposal } from './pull-request-store.js';

interface Account {
  uuid: string;
  display_name: string;
}

/** Its commits' hashes are cut short. */
interface Pull {
  id: number;
  state: 'OPEN' | 'MERGED' | 'DECLINED' | 'SUPERSEDED';
  draft?: boolean;
  updated_on: string;
  links: { html: { href: string } };
  source: { branch: { name: string }; commit: { hash: string }; repository: { uuid: string } | null };
  destination: { repository: { uuid: string } };
  merge_commit: { hash: string } | null;
  /** These two are left out of lists. */
  reviewers?: Account[];
  participants?: { user: Account; state: string | null; participated_on: string }[];
}

interface Comment {
  user: Account | null;
  content: { raw: string };
  inline?: { path: string; to: number | null };
  deleted?: boolean;
  pending?: boolean;
  resolution?: object | null;
}

const EVERY_STATE = 'state=OPEN&state=MERGED&state=DECLINED&state=SUPERSEDED';
const RESULTS: Record<string, CiReport['result']> = { SUCCESSFUL: 'passed', INPROGRESS: 'pending' };

/** An API token goes with its owner's address. An access token goes alone. */
const email = (): string | undefined => process.env.BITBUCKET_EMAIL?.trim();

const filter = (field: string, value: string): string => `q=${encodeURIComponent(`${field}=${JSON.stringify(value)}`)}`;

export class BitbucketForge implements Forge {
  /** Bitbucket documents none. */
  readonly bodyLimit = 32_000;
  private readonly api: Api;
  private readonly path: string;

  constructor(readonly address: ForgeAddress) {
    this.path = `/repositories/${address.repo}`;
    this.api = new Api({
      kind: 'bitbucket',
      apiUrl: address.apiUrl,
      authorization: (token) =>
        email() ? `Basic ${Buffer.from(`${email()}:${token}`).toString('base64')}` : `Bearer ${token}`,
    });
  }

  private call<T>(method: string, path: string, body?: object): Promise<T> {
    return this.api.call(method, `${this.path}${path}`, body);
  }

  private async everyPage<T>(path: string): Promise<T[]> {
    const { values, next } = await this.api.call<{ values: T[]; next?: string }>('GET', path);
    return next ? [...values, ...(await this.everyPage<T>(next))] : values;
  }

  /** Only an administrator can read branch restrictions, so a landing is the first to meet them. */
  async preflight(): Promise<string[]> {
    try {
      await requireRepository(this.api, this.address.repo, this.call('GET', '/pullrequests?pagelen=1'));
    } catch (error) {
      throw isRefusal(error, 401) && !email()
        ? new WaveError(`${error.message} An API token also needs BITBUCKET_EMAIL.`)
        : error;
    }
    return [];
  }

  async gitEnvironment(): Promise<Record<string, string>> {
    return gitLogin(this.address, email() ? 'x-bitbucket-api-token-auth' : 'x-token-auth', await this.api.token());
  }

  compareUrl(from: string, to: string): string {
    return `${webUrlOf(this.address)}/${this.address.repo}/branches/compare/${to}%0D${from}`;
  }

  /** A declined PR cannot be opened again, so it gets a successor. */
  async open({ branch, head, base, text, draft }: Proposal): Promise<PullRequest> {
    const listed = await this.everyPage<Pull>(
      `${this.path}/pullrequests?${EVERY_STATE}&${filter('source.branch.name', branch)}`,
    );
    const own = listed.filter(
      ({ source, destination }) =>
        source.branch.name === branch && source.repository?.uuid === destination.repository.uuid,
    );
    const form = { type: 'pullrequest', title: text.title, description: text.body };
    const result = ({ links, id }: Pull): PullRequest => ({ url: links.html.href, number: id, head });
    const open = own.find(({ state }) => state === 'OPEN');
    if (open) {
      // An update that names no reviewers removes them, so whatever is to stay is sent again.
      const now = await this.read(result(open));
      const update = { ...form, reviewers: now.reviewers, draft: draft ?? now.draft };
      return result(await this.call('PUT', `/pullrequests/${open.id}`, update));
    }
    const merged = own.find(({ state, source }) => state === 'MERGED' && head.startsWith(source.commit.hash));
    const ends = { source: { branch: { name: branch } }, destination: { branch: { name: base } } };
    return result(merged ?? (await this.call('POST', '/pullrequests', { ...form, ...ends, draft })));
  }

  private read(pr: PullRequest): Promise<Pull> {
    return this.call('GET', `/pullrequests/${numberOf(pr)}`);
  }

  private async wholeHash({ hash }: { hash: string }, likely = ''): Promise<string> {
    return likely.startsWith(hash) ? likely : (await this.call<{ hash: string }>('GET', `/commit/${hash}`)).hash;
  }

  close(pr: PullRequest): Promise<void> {
    return closeIfOpen(
      async () => (await this.read(pr)).state === 'OPEN',
      () => this.call('POST', `/pullrequests/${pr.number}/decline`),
    );
  }

  async recentChanges(): Promise<Map<number, string>> {
    const { values } = await this.call<{ values: Pull[] }>(
      'GET',
      `/pullrequests?${EVERY_STATE}&sort=-updated_on&pagelen=50`,
    );
    return new Map(
      values.map(({ id, state, source, updated_on }) => [id, `${state} ${source.commit?.hash} ${updated_on}`]),
    );
  }

  async look(pr: PullRequest): Promise<PullRequestState> {
    const pull = await this.read(pr);
    const head = await this.wholeHash(pull.source.commit, pr.head);
    const known = {
      number: pull.id,
      head,
      mergeCommit: pull.merge_commit && (await this.wholeHash(pull.merge_commit)),
    };
    if (pull.state !== 'OPEN')
      return { ...known, ...NO_FEEDBACK, state: pull.state === 'MERGED' ? 'merged' : 'closed' };
    const builds = await this.everyPage<Record<'key' | 'name' | 'state' | 'description' | 'url', string>>(
      `${this.path}/commit/${head}/statuses?pagelen=100`,
    );
    const ci = await summariseCi(
      builds.map(({ key, name, state, description, url }) => ({
        name: name || key,
        result: RESULTS[state] ?? 'failed',
        explain: () => linesOf(url, description),
      })),
    );
    return { ...known, ...ci, state: 'open', changeRequests: await this.changeRequests(pull) };
  }

  /** A request for changes has no text of its own: that is in its author's open comments. */
  private async changeRequests({ id, participants = [] }: Pull): Promise<ChangeRequest[]> {
    const objectors = participants.filter(({ state }) => state === 'changes_requested');
    const comments = objectors.length
      ? await this.everyPage<Comment>(`${this.path}/pullrequests/${id}/comments?pagelen=100`)
      : [];
    const requests: ChangeRequest[] = [];
    for (const { user, participated_on } of objectors) {
      const own = comments.filter(
        (one) => one.user?.uuid === user.uuid && !one.deleted && !one.pending && !one.resolution,
      );
      const text = reviewText(
        '',
        own.map(({ inline, content }) => ({ path: inline?.path, line: inline?.to, body: content.raw })),
      );
      requests.push({
        id: `${user.uuid}@${participated_on}`,
        author: user.display_name,
        canWrite: await this.canWrite(user),
        text,
      });
    }
    return requests;
  }

  /** False also where the token may not ask. */
  private async canWrite({ uuid }: Account): Promise<boolean> {
    const [workspace, slug] = this.address.repo.split('/');
    const path = `/workspaces/${workspace}/permissions/repositories/${slug}?${filter('user.uuid', uuid)}`;
    const roles = await this.everyPage<{ permission: string; user: Account }>(path).catch(nullOn(401, 403, 404));
    return (roles ?? []).some(
      ({ permission, user }) => user.uuid === uuid && (permission === 'write' || permission === 'admin'),
    );
  }

  /** Bitbucket takes no expected head, so the head is compared at the last moment. */
  async merge(pr: PullRequest, { head, method, title, message }: MergeRequest): Promise<MergeAnswer> {
    const pull = await this.read(pr);
    if (pull.merge_commit) return { kind: 'merged', commit: await this.wholeHash(pull.merge_commit) };
    if (pull.state !== 'OPEN') throw new WaveError(`Its PR, ${pr.url}, was declined.`);
    if (!head.startsWith(pull.source.commit.hash))
      return { kind: 'head-moved', head: await this.wholeHash(pull.source.commit) };
    if (pull.draft) return held('Its PR is a draft', false);
    try {
      const merged = await this.call<Pull | null>('POST', `/pullrequests/${pull.id}/merge`, {
        type: 'pullrequest_merge_parameters',
        message: `${title}\n\n${message}`,
        merge_strategy: method === 'squash' ? 'squash' : 'merge_commit',
        close_source_branch: false,
      });
      // A slow merge is answered with 202, and shows on the PR when it is done.
      return merged?.merge_commit
        ? { kind: 'merged', commit: await this.wholeHash(merged.merge_commit) }
        : { kind: 'stale', why: 'it is still merging' };
    } catch (error) {
      if (!isRefusal(error, 400, 409)) throw error;
      if (error.status === 409 || /conflict|in progress|already/i.test(error.said))
        return { kind: 'stale', why: error.said };
      if (/merge check|approv/i.test(error.said)) return held(error.said, false);
      throw error;
    }
  }

  /** Its API has no auto-merge. */
  async disarm(): Promise<void> {}
}
