import type { DeliveryConfig } from '../../../domain/config/delivery.js';
import { FORGE_KINDS, type ForgeKind, forgeTraits } from '../../../domain/config/descriptors/services.js';

export type DeliveryKind = NonNullable<DeliveryConfig['kind']>;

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

/** Null for a path, or a URL that names no owner and repository. */
export function parseOrigin(remote: string): Origin | null {
  const text = remote.includes('://') ? remote : remote.replace(/^([^/:]+):\/?/, 'ssh://$1/');
  const url = URL.canParse(text) ? new URL(text) : null;
  const [, prefix, repo] = /^(.*)\/([\w.-]+\/[\w.-]+?)(?:\.git)?\/*$/.exec(url?.pathname ?? '') ?? [];
  if (!url?.hostname || !repo) return null;
  // A suffix, as in `github.com-work`, is the usual way to name a second account in ~/.ssh/config.
  const server = url.hostname.toLowerCase().replace(/(\.[a-z]+)-[\w-]+$/, '$1');
  for (const kind of FORGE_KINDS) {
    const site = forgeTraits(kind).servers.exec(server)?.[1];
    if (site) return { kind, webUrl: `https://${site}`, repo };
  }
  return {
    kind: null,
    webUrl: url.protocol.startsWith('http') ? `${url.origin}${prefix}` : `https://${url.hostname}`,
    repo,
  };
}

export const apiUrlOf = (kind: ForgeKind, given: string): string =>
  forgeTraits(kind).apiUrlOf(given.replace(/\/+$/, ''));
export const webUrlOf = ({ kind, apiUrl }: ForgeAddress): string => forgeTraits(kind).webUrlOf(apiUrl);
