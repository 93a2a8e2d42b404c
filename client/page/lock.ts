import { randomBytes } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { isSameSecret } from '../../adapters/system/digest.js';

export const newToken = (): string => randomBytes(24).toString('base64url');

/** False for a request that another site has made the browser send. */
export function isFromHere({ method, headers }: IncomingMessage): boolean {
  // A site can point a name of its own at this address. Any port will do, since `ssh -L` may change it.
  if (!/^(127\.0\.0\.1|localhost):\d+$/.test(headers.host ?? '')) return false;
  const mustNameOrigin = method !== 'GET' || headers.origin !== undefined;
  if (mustNameOrigin && headers.origin !== `http://${headers.host}`) return false;
  // Another site's <script> or <img> names no origin. A link that a person follows from there is fine.
  const isForeign = ['cross-site', 'same-site'].includes(String(headers['sec-fetch-site']));
  return !isForeign || headers['sec-fetch-dest'] === 'document';
}

/**
 * The request's path below the token, or null if it must be refused. The token is in the path and not in a cookie,
 * since a browser sends a cookie to every port of a host.
 */
export function admit(request: IncomingMessage, token: string): string | null {
  const [, given = '', path = ''] = /^\/([^/]*)\/(.*)$/.exec(request.url ?? '') ?? [];
  return isFromHere(request) && isSameSecret(given, token) ? path : null;
}
