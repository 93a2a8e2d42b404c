import { mapValues } from 'es-toolkit';
import { WaveError } from '../../../domain/base/errors.js';
import { remembered } from '../../system/remembered.js';
import type { ForgeAddress } from '../forge/forge.js';
import { ROLE_FRESH_MS, requireRepository, requireWritable } from '../forge/repository.js';
import { Api, resetOf } from '../http/api.js';
import { nullOn } from '../http/refusal.js';
import { withoutQuickActions } from './quick-actions.js';

export interface User {
  id: number;
  username: string;
}

/** The keys that only a paid tier has are optional. */
export interface Project {
  id: number;
  archived: boolean;
  visibility: 'private' | 'internal' | 'public';
  issues_access_level: string;
  merge_requests_access_level: string;
  merge_method: 'merge' | 'rebase_merge' | 'ff';
  squash_option: 'never' | 'always' | 'default_on' | 'default_off';
  only_allow_merge_if_pipeline_succeeds: boolean;
  merge_pipelines_enabled?: boolean;
  merge_trains_enabled?: boolean;
  forked_from_project?: { path_with_namespace: string };
}

export interface Pipeline {
  id: number;
  project_id: number;
  sha: string;
  ref: string;
  status: string;
  web_url: string;
  yaml_errors?: string | null;
}

export interface MergeRequestRecord {
  iid: number;
  web_url: string;
  /** It is `locked` while it is being merged. */
  state: 'opened' | 'locked' | 'closed' | 'merged';
  title: string;
  description: string | null;
  draft: boolean;
  /** Null until GitLab has prepared a new merge request. */
  sha: string | null;
  source_branch: string;
  target_branch: string;
  source_project_id: number | null;
  target_project_id: number;
  merge_commit_sha: string | null;
  squash_commit_sha: string | null;
  merge_when_pipeline_succeeds: boolean;
  detailed_merge_status: string;
  has_conflicts: boolean;
  squash: boolean;
  updated_at: string;
  /** A list of merge requests leaves these out. */
  merge_error?: string | null;
  head_pipeline?: Pipeline | null;
}

export const DEVELOPER = 30;
const SETTINGS_FRESH_MS = 5 * 60_000;

export const projectPath = (repo: string): string => `/projects/${encodeURIComponent(repo)}`;

/** One project on GitLab, as the forge and the tracker both use it. Paths follow the project's own. */
export class GitLab {
  readonly api: Api;
  readonly path: string;

  constructor(private readonly address: ForgeAddress) {
    this.path = projectPath(address.repo);
    this.api = new Api({
      kind: 'gitlab',
      apiUrl: address.apiUrl,
      // Unlike PRIVATE-TOKEN, this header takes an OAuth token as well.
      authorization: (token) => `Bearer ${token}`,
      limitResetAt: (headers) => resetOf(headers, 'ratelimit') * 1000,
    });
  }

  /** Every text that Wave writes on GitLab passes here. */
  call<T>(method: string, path: string, fields?: Record<string, unknown>): Promise<T> {
    const inert = (value: unknown, key: string): unknown =>
      typeof value === 'string' && (key === 'body' || key === 'description') ? withoutQuickActions(value) : value;
    return this.api.call(method, `${this.path}${path}`, fields && mapValues(fields, inert));
  }

  async everyPage<T>(path: string, query: Record<string, string> = {}): Promise<T[]> {
    const items: T[] = [];
    let next: string | undefined = String(new URLSearchParams({ ...query, per_page: '100' }));
    while (next) {
      const page: { data: T[]; headers: Headers } = await this.api.request('GET', `${this.path}${path}?${next}`);
      items.push(...page.data);
      // Only the query, since behind a proxy the link names another address.
      next = /\?([^>]+)>; rel="next"/.exec(page.headers.get('link') ?? '')?.[1];
    }
    return items;
  }

  readonly project = remembered(
    () => requireRepository(this.api, this.address.repo, this.call<Project>('GET', '')),
    SETTINGS_FRESH_MS,
  );

  readonly self = remembered(() => this.api.call<User & { is_admin?: boolean }>('GET', '/user'));

  /** A user's role in the project, however it is inherited. Zero for someone who has none. */
  readonly roleOf = remembered(async (id: number): Promise<number> => {
    type Member = { access_level: number; state: string; membership_state?: string };
    const member = await this.call<Member>('GET', `/members/all/${id}`).catch(nullOn(404));
    return member?.state === 'active' && member.membership_state !== 'awaiting' ? member.access_level : 0;
  }, ROLE_FRESH_MS);

  private readonly isBot = remembered(
    async (id: number): Promise<boolean> =>
      Boolean((await this.api.call<{ bot: boolean }>('GET', `/users/${id}`).catch(nullOn(404)))?.bot),
  );

  /** Roles below Developer can label and edit issues too, but cannot push. */
  async person(user: User | null): Promise<{ author: string; canWrite: boolean; isBot: boolean; isSelf: boolean }> {
    if (!user) return { author: 'ghost', canWrite: false, isBot: false, isSelf: false };
    const canWrite = (await this.roleOf(user.id)) >= DEVELOPER;
    return {
      author: user.username,
      canWrite,
      // GitLab answers few requests about users, and an outsider's word counts for nothing either way.
      isBot: canWrite && (await this.isBot(user.id)),
      isSelf: user.id === (await this.self()).id,
    };
  }

  /** Throws unless the token may write to the project. */
  async writableProject(): Promise<Project> {
    const [project, self] = [await this.project(undefined, 0), await this.self()];
    const readOnly = !self.is_admin && (await this.roleOf(self.id, 0)) < DEVELOPER;
    requireWritable(this.api, this.address.repo, { archived: project.archived, readOnly });
    // An OAuth token cannot ask, and a fine-grained token has permissions in place of scopes.
    const token = await this.api
      .call<{ scopes: string[] }>('GET', '/personal_access_tokens/self')
      .catch(nullOn(400, 401, 403, 404));
    if (token?.scopes.includes('read_api') && !token.scopes.includes('api'))
      throw new WaveError('GITLAB_TOKEN may only read. Use a token with the scope api.');
    return project;
  }
}
