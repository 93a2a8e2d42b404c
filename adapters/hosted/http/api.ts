import { isPlainObject } from 'es-toolkit';
import { messageOf, OutageError, WaveError } from '../../../domain/base/errors.js';
import { clip, oneLine } from '../../../domain/base/text.js';
import type { ServiceDescriptor } from '../../../domain/config/descriptors/descriptor.js';
import { SERVICES, type ServiceKind } from '../../../domain/config/descriptors/services.js';
import { proxiedFetch } from '../../system/proxied-fetch.js';
import { jsonWithoutSecrets } from '../../system/secrets/outgoing.js';
import { resolveCredential } from '../../system/secrets/secrets.js';
import { AnswerCache, type HttpAnswer, RecentAnswers } from './answers.js';
import { Refusal } from './refusal.js';

/** What differs between the services' APIs at the level of HTTP. */
interface Endpoint {
  /** The credential is the one that the service's descriptor names, so it is always one that agents are denied. */
  kind: ServiceKind;
  apiUrl: string;
  /** The value of the `Authorization` header. */
  authorization(token: string): string;
  /** Sent with every request. */
  headers?: Record<string, string>;
  /** When a used-up rate limit ends, in epoch milliseconds, or 0 if the service's headers do not say. */
  limitResetAt?(headers: Headers): number;
  /** Recognises a rate limit that the service reports with neither 429 nor 403. */
  isRateLimit?(answer: HttpAnswer): boolean;
  /** Recognises an answer for which the service ignored a bad credential, and showed only what anyone may see. */
  isAnonymous?(headers: Headers): boolean;
  /** The permission that a request refused with 403 needed, where the service names it. */
  neededPermission?(headers: Headers): string | null;
}

/** Reads a pair of headers `PREFIX-remaining` and `PREFIX-reset`. Returns 0 while some requests remain. */
export const resetOf = (headers: Headers, prefix: string): number =>
  headers.get(`${prefix}-remaining`) === '0' ? Number(headers.get(`${prefix}-reset`)) : 0;

const TIMEOUT_MS = 60_000;
/** The wait after a rate limit that names no time. */
const LEAST_PAUSE_MS = 60_000;

/** The `Authorization` header for a token that goes with its owner's address or, if there is none, alone. */
export const basicOrBearer = (email: string | undefined, token: string): string =>
  email ? `Basic ${Buffer.from(`${email}:${token}`).toString('base64')}` : `Bearer ${token}`;

/** A service gives its causes as a text, a list, an object with a message, or an object by field. */
function causesIn(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(causesIn);
  if (!isPlainObject(value)) return value ? [String(value)] : [];
  const own = value.message ?? value.code;
  return own ? causesIn(own) : Object.entries(value).map(([field, why]) => `${field}: ${causesIn(why).join(', ')}`);
}

function wordsOf(text: string): string {
  try {
    const { message, error, error_description, errorMessages, errors } = JSON.parse(text);
    return clip(oneLine(causesIn([message, error, error_description, errorMessages, errors]).join(': ')), 500);
  } catch {
    return text.trimStart().startsWith('<') ? '' : clip(oneLine(text), 200);
  }
}

/** When a rate limit ends, or null if the answer is not about one. */
function endOfLimit({ limitResetAt, isRateLimit }: Endpoint, answer: HttpAnswer): number | null {
  const { status, headers, text } = answer;
  const after = headers.get('retry-after');
  // Some services send 0 with every answer while requests remain.
  const named =
    after && after !== '0' ? (/^\d+$/.test(after) ? Date.now() + Number(after) * 1000 : Date.parse(after)) : 0;
  const reset = limitResetAt?.(headers);
  const isLimit =
    status === 429 || (status === 403 && (named || reset || /rate limit/i.test(text))) || isRateLimit?.(answer);
  // A second at least, since the service's clock may be behind this one.
  if (isLimit) return Math.max(named || reset || Date.now() + LEAST_PAUSE_MS, Date.now() + 1000);
  return status === 503 && named ? named : null;
}

/** When each API's rate limit ends, by its address. Until then, no row sends it anything. */
const limitedUntil = new Map<string, number>();

/** The client of a hosted API. A call throws an OutageError for what will pass, and a Refusal for what will not. A write is never repeated. */
export class Api {
  private readonly cached = new AnswerCache();
  private readonly recent = new RecentAnswers();
  readonly service: Endpoint & ServiceDescriptor;

  constructor(endpoint: Endpoint) {
    this.service = { ...SERVICES[endpoint.kind], ...endpoint };
  }

  async token(): Promise<string> {
    const { title, secrets, lookup } = this.service;
    for (const variable of secrets) {
      const token = await resolveCredential(variable);
      if (token && /[^!-~]/.test(token))
        throw new WaveError(
          `${variable} holds more than a token: it has a space, a line break or a special character.`,
        );
      if (token) return token;
    }
    const example = lookup ? `, as in: export ${secrets[0]}_CMD='${lookup}'` : '.';
    throw new WaveError(
      `Wave needs a credential for ${title}. Set ${secrets[0]}, or set ${secrets[0]}_CMD to a command that prints it${example}`,
    );
  }

  async authorization(): Promise<string> {
    return this.service.authorization(await this.token());
  }

  /** Stands in for the global `fetch`, so that a client library can use it. */
  async fetch(url: string, init: RequestInit = {}): Promise<Response> {
    const { title, apiUrl } = this.service;
    // A link to a next page comes from the server, and the credential must not follow it elsewhere.
    if (new URL(url).origin !== new URL(apiUrl).origin)
      throw new WaveError(
        `${title} at ${apiUrl} points to ${new URL(url).origin}. Set apiUrl to the address that it goes by.`,
      );
    this.throwIfLimited();
    const method = init.method ?? 'GET';
    const headers = new Headers(init.headers);
    const isCached = method === 'GET' && headers.get('cache-control') !== 'no-store';
    const known = isCached ? this.cached.get(url) : undefined;
    headers.set('authorization', await this.authorization());
    for (const [name, value] of Object.entries(this.service.headers ?? {})) headers.set(name, value);
    if (known) headers.set('if-none-match', known.headers.get('etag') ?? '');

    // All text for a forge or tracker passes here. An edit of an issue or a PR sends back what people wrote, unchanged.
    const isText = init.body && !Buffer.isBuffer(init.body);
    const body = isText ? await jsonWithoutSecrets(String(init.body), (part) => this.recent.hold(part)) : init.body;
    const fresh = await this.send(url, { ...init, method, headers, body: body || undefined }, method === 'GET');
    if (fresh.status < 429 && this.service.isAnonymous?.(fresh.headers))
      Object.assign(fresh, { status: 401, text: '' });
    const answer = known && fresh.status === 304 ? known : fresh;
    // A page that is unchanged may have gained a next one. A 304 has no content, and so does not say of what type.
    if (answer !== fresh && fresh.headers.has('link')) {
      const type = answer.headers.get('content-type') ?? 'application/json';
      answer.headers = new Headers(fresh.headers);
      answer.headers.set('content-type', type);
    }
    if (answer.status >= 300) this.refuse(`${method} ${new URL(url).pathname}`, answer);
    this.recent.add(answer);
    if (isCached && answer !== known) this.cached.keep(url, answer);
    // Octokit reads the address when it follows pages.
    return Object.defineProperty(new Response(answer.text || null, answer), 'url', { value: url });
  }

  /** `path` follows the API's address, unless it is a whole URL. */
  async request<T>(method: string, path: string, body?: object): Promise<{ data: T; headers: Headers }> {
    const { title, apiUrl } = this.service;
    const response = await this.fetch(/^https?:/.test(path) ? path : `${apiUrl}${path}`, {
      method,
      headers: { accept: 'application/json', ...(body && { 'content-type': 'application/json' }) },
      body: body && JSON.stringify(body),
    });
    const text = await response.text();
    try {
      return { data: text ? JSON.parse(text) : null, headers: response.headers };
    } catch {
      throw new WaveError(`${apiUrl} did not answer in JSON, as ${title} would. Check apiUrl.`);
    }
  }

  async call<T>(method: string, path: string, body?: object): Promise<T> {
    return (await this.request<T>(method, path, body)).data;
  }

  /** Posts a file as one field of a form. */
  async upload<T>(path: string, field: string, name: string, bytes: Buffer): Promise<T> {
    const form = new FormData();
    form.set(field, new Blob([new Uint8Array(bytes)]), name);
    // The form is encoded here, since the client for proxies does not know Node's own `FormData`.
    const encoded = new Response(form);
    const init = { method: 'POST', headers: encoded.headers, body: Buffer.from(await encoded.arrayBuffer()) };
    return (await this.fetch(`${this.service.apiUrl}${path}`, init)).json() as Promise<T>;
  }

  private async send(url: string, init: RequestInit, mayRepeat: boolean): Promise<HttpAnswer> {
    try {
      const response = await proxiedFetch(url, { ...init, signal: AbortSignal.timeout(TIMEOUT_MS) });
      return { status: response.status, headers: response.headers, text: await response.text() };
    } catch (error) {
      const cause = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
      // The server may have closed an idle connection just as it was used again.
      if (mayRepeat && /^(UND_ERR_SOCKET|ECONNRESET)$/.test(String(cause.code))) return this.send(url, init, false);
      const message = `${this.service.title} cannot be reached at ${this.service.apiUrl}: ${messageOf(cause) || cause.code}.`;
      if (!/CERT|SELF_SIGNED|UNABLE_TO_VERIFY/.test(String(cause.code))) throw new OutageError(message);
      throw new WaveError(`${message} If its certificate is your own, name its authority in NODE_EXTRA_CA_CERTS.`);
    }
  }

  private throwIfLimited(): void {
    const until = limitedUntil.get(this.service.apiUrl) ?? 0;
    if (until > Date.now())
      throw new OutageError(
        `${this.service.title} limits Wave's requests until ${new Date(until).toISOString()}.`,
        until,
      );
  }

  private refuse(request: string, answer: HttpAnswer): never {
    const { title, apiUrl, secrets } = this.service;
    const { status, headers, text } = answer;
    limitedUntil.set(apiUrl, Math.max(endOfLimit(this.service, answer) ?? 0, limitedUntil.get(apiUrl) ?? 0));
    this.throwIfLimited();
    const said = wordsOf(text);
    const message = `${title} answered ${status} to ${request}${said && `: ${said.replace(/\.$/, '')}`}.`;
    if (status >= 500 || status === 408) throw new OutageError(message);
    const needed = this.service.neededPermission?.(headers);
    const advice: Record<number, string> = {
      401: ` ${secrets[0]} is wrong, or has expired.`,
      403: needed ? ` ${secrets[0]} needs the permission ${needed}.` : ` Check what ${secrets[0]} is allowed to do.`,
    };
    throw new Refusal(message + (advice[status] ?? ''), status, said);
  }
}
