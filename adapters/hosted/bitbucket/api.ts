import { remembered } from '../../system/remembered.js';
import type { ForgeAddress } from '../forge/forge.js';
import { ROLE_FRESH_MS } from '../forge/repository.js';
import { Api, basicOrBearer, resetOf } from '../http/api.js';
import { nullOn } from '../http/refusal.js';

export interface Account {
  type?: string;
  uuid: string;
  display_name: string;
}

export interface Participant {
  user: Account;
  state: string | null;
}

/** The hashes of a PR's commits are cut short. */
export interface BitbucketPull {
  id: number;
  state: 'OPEN' | 'MERGED' | 'DECLINED' | 'SUPERSEDED';
  draft?: boolean;
  title: string;
  description: string;
  updated_on: string;
  comment_count: number;
  links: { html: { href: string } };
  source: { branch: { name: string }; commit: { hash: string }; repository: { uuid: string } | null };
  destination: { branch: { name: string }; repository: { uuid: string } };
  author?: Account;
  task_count: number;
  merge_commit: { hash: string } | null;
  /** A list of PRs leaves out their reviewers and participants. */
  reviewers?: Account[];
  participants?: Participant[];
}

export const EVERY_STATE = 'state=OPEN&state=MERGED&state=DECLINED&state=SUPERSEDED';

/** An API token goes with its owner's address. An access token goes alone. */
export const email = (): string | undefined => process.env.BITBUCKET_EMAIL?.trim();

export const filter = (field: string, value: string): string =>
  `q=${encodeURIComponent(`${field}=${JSON.stringify(value)}`)}`;

/** One repository on Bitbucket Cloud. Paths follow the repository's own. */
export class Bitbucket {
  readonly api: Api;

  constructor(private readonly address: ForgeAddress) {
    this.api = new Api({
      kind: 'bitbucket',
      apiUrl: address.apiUrl,
      authorization: (token) => basicOrBearer(email(), token),
      limitResetAt: (headers) => resetOf(headers, 'x-ratelimit') * 1000,
    });
  }

  call<T>(method: string, path: string, body?: object): Promise<T> {
    return this.api.call(method, `/repositories/${this.address.repo}${path}`, body);
  }

  everyPage<T>(path: string): Promise<T[]> {
    return this.pagesFrom(`/repositories/${this.address.repo}${path}`);
  }

  builds(commit: string): Promise<Record<'key' | 'name' | 'state' | 'description' | 'url', string>[]> {
    return this.everyPage(`/commit/${commit}/statuses?pagelen=100`);
  }

  private async pagesFrom<T>(path: string): Promise<T[]> {
    const { values, next } = await this.api.call<{ values: T[]; next?: string }>('GET', path);
    return next ? [...values, ...(await this.pagesFrom<T>(next))] : values;
  }

  /** The token's owner. Null for an access token, which is no person's, and for a token that may not ask. */
  readonly owner = remembered(() => this.api.call<Account>('GET', '/user').catch(nullOn(401, 403)));

  /** Where a person's token does not say whose it is, it may be anyone's. */
  async mayBeSelf({ uuid }: Account): Promise<boolean> {
    const owner = await this.owner();
    return owner ? owner.uuid === uuid : Boolean(email());
  }

  /** By the account's uuid. False also where the token may not ask. */
  readonly canWrite = remembered(async (uuid: string): Promise<boolean> => {
    const [workspace, slug] = this.address.repo.split('/');
    const path = `/workspaces/${workspace}/permissions/repositories/${slug}?${filter('user.uuid', uuid)}`;
    const roles = await this.pagesFrom<{ permission: string; user: Account }>(path).catch(nullOn(401, 403, 404));
    return (roles ?? []).some(
      ({ permission, user }) => user.uuid === uuid && (permission === 'write' || permission === 'admin'),
    );
  }, ROLE_FRESH_MS);
}
