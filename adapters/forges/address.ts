import type { HostConfig } from '../../domain/host-config.js';

export type DeliveryKind = NonNullable<HostConfig['kind']>;
export type ForgeKind = Exclude<DeliveryKind, 'local' | 'git'>;

/** A repository on a forge. */
export interface ForgeAddress {
  kind: ForgeKind;
  apiUrl: string;
  /** `owner/name`. */
  repo: string;
}

export interface Origin {
  /** Null for a server that Wave does not know by name. */
  kind: ForgeKind | null;
  webUrl: string;
  repo: string;
}

// The suffix is the usual way to name a second account in ~/.ssh/config.
const KNOWN: [ForgeKind, RegExp][] = [
  ['github', /^(?:ssh\.|www\.)?(github\.com|[\w-]+\.ghe\.com)(?:-[\w-]+)?$/],
  ['bitbucket', /^(?:altssh\.|www\.)?(bitbucket\.org)(?:-[\w-]+)?$/],
  ['gitea', /^(gitea\.com)(?:-[\w-]+)?$/],
];

/** Null for a path, or a URL that names no owner and repository. */
export function parseOrigin(remote: string): Origin | null {
  const text = remote.includes('://') ? remote : remote.replace(/^([^/:]+):\/?/, 'ssh://$1/');
  const url = URL.canParse(text) ? new URL(text) : null;
  const [, prefix, repo] = /^(.*)\/([\w.-]+\/[\w.-]+?)(?:\.git)?\/*$/.exec(url?.pathname ?? '') ?? [];
  if (!url?.hostname || !repo) return null;
  for (const [kind, pattern] of KNOWN) {
    const host = pattern.exec(url.hostname.toLowerCase())?.[1];
    if (host) return { kind, webUrl: `https://${host}`, repo };
  }
  return {
    kind: null,
    webUrl: url.protocol.startsWith('http') ? `${url.origin}${prefix}` : `https://${url.hostname}`,
    repo,
  };
}

/** People give the address of the site as often as that of its API. */
export function apiUrlOf(kind: ForgeKind, given: string): string {
  const url = given.replace(/\/+$/, '');
  const { hostname, pathname } = new URL(url);
  if (kind === 'gitea') return url.endsWith('/api/v1') ? url : `${url}/api/v1`;
  if (pathname !== '/') return url;
  const isCloud = KNOWN.some(([, pattern]) => pattern.test(hostname));
  const api = isCloud ? url.replace(/\/\/(www\.)?/, '//api.') : url;
  if (kind === 'bitbucket') return `${api}/2.0`;
  return isCloud || hostname.startsWith('api.') ? api : `${api}/api/v3`;
}

export const webUrlOf = ({ apiUrl }: ForgeAddress): string =>
  /\/api\/v\d$/.test(apiUrl)
    ? apiUrl.replace(/\/api\/v\d$/, '')
    : apiUrl.replace('//api.', '//').replace(/\/2\.0$/, '');
