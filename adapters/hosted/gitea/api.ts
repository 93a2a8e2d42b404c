import { remembered } from '../../system/remembered.js';
import type { ForgeAddress } from '../forge/forge.js';
import type { RepositoryCalls, Written } from '../forge/github-style.js';
import { requireRepository, requireWritable } from '../forge/repository.js';
import { Api, resetOf } from '../http/api.js';
import { nullOn } from '../http/refusal.js';
import { type GiteaUser, type Rights, readRights } from './rights.js';

/** Long enough for one reading of a wave's issues. */
const RIGHTS_FRESH_MS = 10_000;

export interface Authored {
  user: (GiteaUser & { id: number }) | null;
  /** Set for what was imported from another forge, whose `user` is only the importer. */
  original_author?: string;
}

export type GiteaComment = Authored & Required<Written>;

/** No login has a space, so an imported author is never taken for a user. */
export const authorOf = ({ user, original_author: original }: Authored): string =>
  original ? `${original} (imported)` : (user?.login ?? 'ghost');

/** The API does not say which accounts are bots. Actions has an id below zero, and others go by their names. */
export const isBot = ({ user }: Authored): boolean => user !== null && (user.id < 0 || /[-_.]bot$/i.test(user.login));

export interface GiteaRepository {
  archived: boolean;
  has_issues: boolean;
  has_pull_requests: boolean;
  allow_merge_commits: boolean;
  allow_squash_merge: boolean;
  allow_rebase: boolean;
  permissions: { push: boolean };
}

/** One repository on Gitea, as the forge and the tracker both use it. Paths follow the repository's own. */
export class Gitea implements RepositoryCalls {
  readonly api: Api;
  readonly rights = remembered((): Promise<Rights> => readRights(this), RIGHTS_FRESH_MS);

  constructor(private readonly address: ForgeAddress) {
    this.api = new Api({
      kind: 'gitea',
      apiUrl: address.apiUrl,
      authorization: (token) => `token ${token}`,
      // Gitea sets no limit, but a proxy in front of it may.
      limitResetAt: (headers) => resetOf(headers, 'x-ratelimit') * 1000,
    });
  }

  call<T>(method: string, path: string, body?: object): Promise<T> {
    return this.api.call(method, `/repos/${this.address.repo}${path}`, body);
  }

  everyPage<T>(path: string, query: Record<string, string> = {}): Promise<T[]> {
    return this.pagesOf(`/repos/${this.address.repo}${path}`, query);
  }

  /** `path` is from the API's root. A short page proves nothing, since a server sets its own page size. */
  async pagesOf<T>(path: string, query: Record<string, string> = {}): Promise<T[]> {
    const items: T[] = [];
    for (let page = 1; ; page++) {
      const search = new URLSearchParams({ ...query, limit: '50', page: String(page) });
      const { data, headers } = await this.api.request<T[] | null>('GET', `${path}?${search}`);
      items.push(...(data ?? []));
      if (!data?.length || items.length >= Number(headers.get('x-total-count') ?? Infinity)) return items;
    }
  }

  repository(): Promise<GiteaRepository> {
    return requireRepository(this.api, this.address.repo, this.call<GiteaRepository>('GET', ''));
  }

  async writableRepository(): Promise<GiteaRepository> {
    const found = await this.repository();
    requireWritable(this.api, this.address.repo, { archived: found.archived, readOnly: !found.permissions.push });
    return found;
  }

  /**
   * Only the scope read:user lets a token ask whose it is. Without that, it may read no role but its owner's, unless
   * that is an administrator, who may then be anyone.
   */
  readonly mayBeSelf = remembered(async (login: string): Promise<boolean> => {
    const owner = await this.api.call<GiteaUser>('GET', '/user').catch(nullOn(403));
    return owner ? owner.login === login : Boolean(await this.roleOf(login));
  });

  /** Null where the token may not ask. */
  roleOf(login: string): Promise<{ permission: string } | null> {
    const path = `/collaborators/${encodeURIComponent(login)}/permission`;
    return this.call<{ permission: string }>('GET', path).catch(nullOn(403, 404));
  }

  /** Whether the words are those of someone who may push. */
  async isByWriter(comment: GiteaComment): Promise<boolean> {
    const { canWrite, outsidersCanEdit } = await this.rights();
    return !(outsidersCanEdit && comment.updated_at !== comment.created_at) && canWrite(authorOf(comment));
  }
}
