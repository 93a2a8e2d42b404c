import type { ForgeAddress } from '../forge/forge.js';
import { Api, resetOf } from '../http/api.js';
import { nullOn } from '../http/refusal.js';

export interface Account {
  type?: string;
  uuid: string;
  display_name: string;
}

export const EVERY_STATE = 'state=OPEN&state=MERGED&state=DECLINED&state=SUPERSEDED';
const ROLE_FRESH_MS = 10 * 60_000;

/** An API token goes with its owner's address. An access token goes alone. */
export const email = (): string | undefined => process.env.BITBUCKET_EMAIL?.trim();

export const filter = (field: string, value: string): string =>
  `q=${encodeURIComponent(`${field}=${JSON.stringify(value)}`)}`;

/** One repository on Bitbucket Cloud. Paths follow the repository's own. */
export class Bitbucket {
  readonly api: Api;
  private readonly writers = new Map<string, { at: number; canWrite: boolean }>();
  private self: Account | null | undefined;

  constructor(private readonly address: ForgeAddress) {
    this.api = new Api({
      kind: 'bitbucket',
      apiUrl: address.apiUrl,
      authorization: (token) =>
        email() ? `Basic ${Buffer.from(`${email()}:${token}`).toString('base64')}` : `Bearer ${token}`,
      limitResetAt: (headers) => resetOf(headers, 'x-ratelimit') * 1000,
    });
  }

  call<T>(method: string, path: string, body?: object): Promise<T> {
    return this.api.call(method, `/repositories/${this.address.repo}${path}`, body);
  }

  everyPage<T>(path: string): Promise<T[]> {
    return this.pagesFrom(`/repositories/${this.address.repo}${path}`);
  }

  private async pagesFrom<T>(path: string): Promise<T[]> {
    const { values, next } = await this.api.call<{ values: T[]; next?: string }>('GET', path);
    return next ? [...values, ...(await this.pagesFrom<T>(next))] : values;
  }

  /** Null for an access token, which is no person's, and for a token that may not ask. */
  async owner(): Promise<Account | null> {
    if (this.self === undefined) this.self = await this.api.call<Account>('GET', '/user').catch(nullOn(401, 403));
    return this.self;
  }

  /** Where a person's token does not say whose it is, it may be anyone's. */
  async mayBeSelf({ uuid }: Account): Promise<boolean> {
    const owner = await this.owner();
    return owner ? owner.uuid === uuid : Boolean(email());
  }

  /** False also where the token may not ask. */
  async canWrite({ uuid }: Account): Promise<boolean> {
    const known = this.writers.get(uuid);
    if (known && Date.now() - known.at < ROLE_FRESH_MS) return known.canWrite;
    const [workspace, slug] = this.address.repo.split('/');
    const path = `/workspaces/${workspace}/permissions/repositories/${slug}?${filter('user.uuid', uuid)}`;
    const roles = await this.pagesFrom<{ permission: string; user: Account }>(path).catch(nullOn(401, 403, 404));
    const canWrite = (roles ?? []).some(
      ({ permission, user }) => user.uuid === uuid && (permission === 'write' || permission === 'admin'),
    );
    this.writers.set(uuid, { at: Date.now(), canWrite });
    return canWrite;
  }
}
