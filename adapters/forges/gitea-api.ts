import { WaveError } from '../../domain/errors.js';
import type { ForgeAddress } from './address.js';
import { Api, nullOn, requireRepository } from './api.js';

export interface GiteaUser {
  login: string;
}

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
export class Gitea {
  readonly api: Api;
  private readonly selves = new Map<string, boolean>();

  constructor(private readonly address: ForgeAddress) {
    const { apiUrl } = address;
    this.api = new Api({
      kind: 'gitea',
      apiUrl,
      authorization: (token) => `token ${token}`,
    });
  }

  call<T>(method: string, path: string, body?: object): Promise<T> {
    return this.api.call(method, `/repos/${this.address.repo}${path}`, body);
  }

  /** A short page proves nothing, since a server sets its own page size. */
  async everyPage<T>(path: string, query: Record<string, string> = {}): Promise<T[]> {
    const items: T[] = [];
    for (let page = 1; ; page++) {
      const search = new URLSearchParams({ ...query, limit: '50', page: String(page) });
      const { data, headers } = await this.api.request<T[] | null>(
        'GET',
        `/repos/${this.address.repo}${path}?${search}`,
      );
      items.push(...(data ?? []));
      if (!data?.length || items.length >= Number(headers.get('x-total-count') ?? Infinity)) return items;
    }
  }

  repository(): Promise<GiteaRepository> {
    return requireRepository(this.api, this.address.repo, this.call<GiteaRepository>('GET', ''));
  }

  async writableRepository(): Promise<GiteaRepository> {
    const { repo } = this.address;
    const found = await this.repository();
    if (found.archived) throw new WaveError(`${repo} is archived, so nothing can be written to it.`);
    if (!found.permissions.push)
      throw new WaveError(`GITEA_TOKEN may only read ${repo}. Use one of an account with write access.`);
    return found;
  }

  /**
   * Only the scope read:user lets a token ask whose it is. Without that, it may read no role but its owner's, unless
   * that is an administrator, who may then be anyone.
   */
  async mayBeSelf(login: string): Promise<boolean> {
    const known = this.selves.get(login);
    if (known !== undefined) return known;
    const owner = await this.api.call<GiteaUser>('GET', '/user').catch(nullOn(403));
    const role = (): Promise<unknown> =>
      this.call('GET', `/collaborators/${encodeURIComponent(login)}/permission`).catch(nullOn(403, 404));
    const isSelf = owner ? owner.login === login : Boolean(await role());
    this.selves.set(login, isSelf);
    return isSelf;
  }

  /** Gitea tells only an administrator of another person's role, but tells anyone who can be assigned. */
  async writers(): Promise<Set<string>> {
    return new Set((await this.call<GiteaUser[]>('GET', '/assignees')).map(({ login }) => login));
  }
}
