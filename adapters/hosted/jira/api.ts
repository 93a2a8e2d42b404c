import { WaveError } from '../../../domain/base/errors.js';
import { remembered } from '../../system/remembered.js';
import { ROLE_FRESH_MS } from '../forge/repository.js';
import { Api, basicOrBearer } from '../http/api.js';
import { isRefusal, nullOn } from '../http/refusal.js';

/** Cloud knows a user by `accountId`, and Data Center by `name`. */
export interface User {
  accountId?: string;
  accountType?: 'atlassian' | 'app' | 'customer';
  name?: string;
  displayName: string;
}

const email = (): string | undefined => process.env.JIRA_EMAIL?.trim();
const idOf = ({ accountId, name }: User): string => accountId ?? name ?? '';

/** Jira files a stranger's mail in the name of a user whom an administrator has chosen, and adds such a line. */
export const isMailedIn = (text: unknown): boolean =>
  /(created|commented) via e-mail/i.test(JSON.stringify(text) ?? '');

/** One project on Jira Cloud or Data Center. */
export class Jira {
  readonly api: Api;

  constructor(
    readonly apiUrl: string,
    readonly key: string,
    private readonly group?: string,
  ) {
    this.api = new Api({
      kind: 'jira',
      apiUrl,
      authorization: (token) => basicOrBearer(email(), token),
      // Jira would translate the names of its own statuses and resolutions for the token's owner.
      headers: { 'accept-language': 'en', 'x-force-accept-language': 'true' },
      limitResetAt: (headers) =>
        (headers.get('x-ratelimit-remaining') === '0' && Date.parse(headers.get('x-ratelimit-reset') ?? '')) || 0,
      isAnonymous: (headers) =>
        /AUTHENTICATED_FAILED|AUTHENTICATION_DENIED/.test(headers.get('x-seraph-loginreason') ?? '') ||
        headers.get('x-ausername') === 'anonymous',
    });
  }

  /** `baseUrl` is the address that people use. */
  readonly server = remembered(async (): Promise<{ isCloud: boolean; baseUrl: string }> => {
    try {
      const info = await this.api.call<{ deploymentType: string; baseUrl: string }>('GET', '/rest/api/2/serverInfo');
      return { isCloud: info.deploymentType === 'Cloud', baseUrl: info.baseUrl };
    } catch (error) {
      if (isRefusal(error, 404)) throw new WaveError(`${this.apiUrl} is no Jira site. Correct store.apiUrl.`);
      if (!isRefusal(error, 401, 403)) throw error;
      const advice = email()
        ? 'JIRA_EMAIL must be its owner, and unset on Data Center. For a token with scopes, set store.apiUrl to https://api.atlassian.com/ex/jira/CLOUD_ID.'
        : 'Jira Cloud also needs JIRA_EMAIL.';
      throw new WaveError(`${error.message} ${advice}`);
    }
  });

  async isCloud(): Promise<boolean> {
    return (await this.server()).isCloud;
  }

  /** `path` follows the version of the API, which differs between the two. */
  async call<T>(method: string, path: string, body?: object): Promise<T> {
    return this.api.call(method, `/rest/api/${(await this.isCloud()) ? 3 : 2}${path}`, body);
  }

  /** Every page of a list that is paged by position. A server may cut a page short. */
  async everyPage<Page extends { total: number }, Item>(
    page: (startAt: number) => Promise<Page>,
    itemsOf: (page: Page) => Item[],
  ): Promise<Item[]> {
    const items: Item[] = [];
    for (;;) {
      const found = await page(items.length);
      items.push(...itemsOf(found));
      if (itemsOf(found).length === 0 || items.length >= found.total) return items;
    }
  }

  /** Throws if the token cannot see the project, which Jira hides and does not forbid. */
  async requireProject(): Promise<void> {
    const found = await this.call<{ projectTypeKey?: string }>('GET', `/project/${this.key}`).catch(nullOn(404));
    if (found?.projectTypeKey === 'service_desk')
      throw new WaveError(`${this.key} is a service project, whose customers would read Wave's comments. Use another.`);
    if (found) return;
    throw new WaveError(
      `Jira at ${this.apiUrl} shows no project ${this.key}. Check store.project, and that JIRA_TOKEN has access to it.`,
    );
  }

  private readonly self = remembered(() => this.call<User>('GET', '/myself'));

  /** Only an administrator can read a project's roles. So the team is those who can be given its issues, and are in the group. */
  private readonly isInTeam = remembered(async (id: string): Promise<boolean> => {
    const who = new URLSearchParams({ [(await this.isCloud()) ? 'accountId' : 'username']: id });
    const path = `/user/assignable/search?project=${this.key}&${who}&maxResults=1000`;
    // Data Center also finds the names that only start alike, and knows no user who was deleted.
    const found = await this.call<User[]>('GET', path).catch(nullOn(404));
    if (!found?.some((user) => idOf(user) === id)) return false;
    if (!this.group) return true;
    const { groups } = await this.call<{ groups: { items: { name: string }[] } }>('GET', `/user?${who}&expand=groups`);
    return groups.items.some(({ name }) => name.toLowerCase() === this.group?.toLowerCase());
  }, ROLE_FRESH_MS);

  /** What an anonymous user did has no author. Data Center does not say which accounts are bots, so they go by name. */
  async person(user?: User | null): Promise<{ author: string; canWrite: boolean; isBot: boolean; isSelf: boolean }> {
    if (!user || /^(unknown)?$/.test(idOf(user)))
      return { author: 'someone outside', canWrite: false, isBot: false, isSelf: false };
    return {
      author: user.displayName,
      canWrite: user.accountType !== 'customer' && (await this.isInTeam(idOf(user))),
      isBot: user.accountType ? user.accountType === 'app' : /[-_.]bot$/i.test(idOf(user)),
      isSelf: idOf(user) === idOf(await this.self()),
    };
  }
}
