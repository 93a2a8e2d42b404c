import { setTimeout as sleep } from 'node:timers/promises';
import { Octokit } from '@octokit/rest';
import { OutageError, WaveError } from '../../../domain/base/errors.js';
import { oneLine } from '../../../domain/base/text.js';
import { oneAtATime } from '../../system/one-at-a-time.js';
import { remembered } from '../../system/remembered.js';
import type { ForgeAddress } from '../forge/forge.js';
import type { RepositoryCalls } from '../forge/github-style.js';
import { ROLE_FRESH_MS, requireRepository, requireWritable } from '../forge/repository.js';
import { Api, resetOf } from '../http/api.js';
import { nullOn, Refusal } from '../http/refusal.js';

/** GitHub allows 80 writes a minute, and asks that they come one at a time. */
const WRITES_A_MINUTE = 70;

/** A request that names no version gets GitHub's default of the day, and 2026-03-10 has no `merge_commit_sha`. */
const API_VERSION = '2022-11-28';

const recentWrites = new Map<string, number[]>();

function paced<T>(apiUrl: string, write: () => Promise<T>): Promise<T> {
  return oneAtATime(`github:${apiUrl}`, async () => {
    const times = recentWrites.get(apiUrl) ?? [];
    const oldest = times.at(-WRITES_A_MINUTE);
    if (oldest) await sleep(Math.max(0, oldest + 60_000 - Date.now()));
    recentWrites.set(apiUrl, [...times.slice(1 - WRITES_A_MINUTE), Date.now()]);
    return write();
  });
}

type Repository = Awaited<ReturnType<Octokit['repos']['get']>>['data'];

export function parametersOf(fullName: string): { owner: string; repo: string } {
  const [owner = '', repo = ''] = fullName.split('/');
  return { owner, repo };
}

/** One repository on GitHub, as the forge and the tracker both use it. */
export class GitHub implements RepositoryCalls {
  readonly api: Api;
  readonly octokit: Octokit;
  /** The parameters that name the repository. */
  readonly at: { owner: string; repo: string };
  /** Set once the token has been refused the check runs. */
  seesOnlyActions = false;

  constructor(private readonly address: ForgeAddress) {
    const { apiUrl } = address;
    this.at = parametersOf(address.repo);
    this.api = new Api({
      kind: 'github',
      apiUrl,
      authorization: (token) => `Bearer ${token}`,
      headers: { 'x-github-api-version': API_VERSION },
      limitResetAt: (headers) => resetOf(headers, 'x-ratelimit') * 1000,
      neededPermission: (headers) => headers.get('x-accepted-github-permissions'),
    });
    // A server of one's own has no such limit unless its administrator sets one.
    const isCloud = !apiUrl.endsWith('/api/v3');
    const fetch = (url: string, init: RequestInit): Promise<Response> =>
      init.method === 'GET' || String(init.body).startsWith('{"query":"query') || !isCloud
        ? this.api.fetch(url, init)
        : paced(apiUrl, () => this.api.fetch(url, init));
    const quiet = (): void => {};
    const log = { debug: quiet, info: quiet, warn: quiet, error: quiet };
    this.octokit = new Octokit({ baseUrl: apiUrl, userAgent: 'wave', request: { fetch }, log });
    // Octokit wraps whatever `fetch` throws.
    this.octokit.hook.error('request', (error) => {
      throw error.cause instanceof WaveError ? error.cause : error;
    });
  }

  async call<T>(method: string, path: string, body?: object): Promise<T> {
    return (await this.octokit.request(`${method} /repos/{owner}/{repo}${path}`, { ...this.at, ...body })).data;
  }

  repository(): Promise<Repository> {
    const reading = this.octokit.repos.get(this.at).then(({ data }) => data);
    return requireRepository(this.api, this.address.repo, reading);
  }

  /** Throws unless the token's owner may write to the repository. */
  async writableRepository(): Promise<Repository> {
    const found = await this.repository();
    requireWritable(this.api, found.full_name, { archived: found.archived, readOnly: await this.mayOnlyRead(found) });
    return found;
  }

  /** An app's token has no role in the repository. */
  async mayOnlyRead({ permissions }: Repository): Promise<boolean> {
    return permissions?.push === false && !(await this.api.token()).startsWith('ghs_');
  }

  /** GraphQL refuses with a 200, and its hourly limit is apart from REST's. */
  async graphql<T>(query: string, variables: Record<string, unknown>): Promise<T> {
    try {
      return await this.octokit.graphql<T>(query, variables);
    } catch (error) {
      const { errors } = error as { errors?: { type?: string; message: string }[] };
      if (!errors) throw error;
      const said = oneLine(errors.map(({ message }) => message).join('; '));
      if (errors.some(({ type }) => type?.startsWith('RATE_LIMIT'))) throw new OutageError(`GitHub says: ${said}`);
      throw new Refusal(`GitHub refused: ${said}`, 200, said);
    }
  }

  /** Null for an app's token, which is no user's. What such a token writes is a bot's. */
  readonly ownLogin = remembered(
    async (): Promise<string | null> =>
      (await this.octokit.users.getAuthenticated().catch(nullOn(403)))?.data.login ?? null,
  );

  /** A comment's `author_association` will not do: it calls anyone in the organisation a member. */
  readonly canWrite = remembered(async (username: string | undefined): Promise<boolean> => {
    if (!username) return false;
    const role = await this.octokit.repos
      .getCollaboratorPermissionLevel({ ...this.at, username })
      .catch(nullOn(403, 404));
    return role?.data.permission === 'admin' || role?.data.permission === 'write';
  }, ROLE_FRESH_MS);
}
