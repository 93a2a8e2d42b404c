// Works out which forge and repository a checkout belongs to, from its configuration and its remote `origin`.

import { execa } from 'execa';
import { UsageError } from '../../domain/base/errors.js';
import type { Config } from '../../domain/config/config.js';
import { type DeliveryConfig, repoNameOn } from '../../domain/config/delivery.js';
import { FORGE_KINDS, type ForgeKind, forgeTraits, OWNER_AND_NAME } from '../../domain/config/descriptors/services.js';
import { git } from '../git/git.js';
import { readRepository, settingOf } from '../git/settings.js';
import { proxiedFetch } from '../system/proxied-fetch.js';
import type { ForgeAddress } from './forge/forge.js';
import { ADAPTERS } from './services.js';

const PROBE_TIMEOUT_MS = 3000;

interface Origin {
  /** Null for a server that Wave does not know by name. */
  kind: ForgeKind | null;
  webUrl: string;
  repo: string;
}

type KnownOrigin = Origin & { kind: ForgeKind };

export const apiUrlOf = (kind: ForgeKind, given: string): string => ADAPTERS[kind].apiUrlOf(given.replace(/\/+$/, ''));

/** Reads git's short form for SSH, `host:path`, as well. */
function urlOf(remote: string): URL | null {
  const text = remote.includes('://') ? remote : remote.replace(/^([^/:]+):\/?/, 'ssh://$1/');
  return URL.canParse(text) ? new URL(text) : null;
}

function publicSiteOf(hostname: string): Omit<Origin, 'repo'> | null {
  // A suffix, as in `github.com-work`, is the usual way to name a second account in ~/.ssh/config.
  const server = hostname.toLowerCase().replace(/(\.[a-z]+)-[\w-]+$/, '$1');
  for (const kind of FORGE_KINDS) {
    const site = ADAPTERS[kind].servers.exec(server)?.[1];
    if (site) return { kind, webUrl: `https://${site}` };
  }
  return null;
}

/**
 * Null for a path, or a URL that names no repository. How much of a URL's path is the repository's name depends on
 * the forge, so `assumed` says which forge an unknown server is taken for.
 */
export function parseOrigin(remote: string, assumed?: ForgeKind): Origin | null {
  const url = urlOf(remote);
  if (!url?.hostname) return null;
  const site = publicSiteOf(url.hostname);
  const kind = site?.kind ?? assumed;
  const { pattern } = kind ? forgeTraits(kind).repoName : OWNER_AND_NAME;
  const path = url.pathname.replace(/\/+$/, '').replace(/(?<!\/)\.git$/, '');
  const [, prefix, repo] = new RegExp(`^(.*?)/(${pattern.source})$`).exec(path) ?? [];
  if (!repo) return null;
  if (site) return { ...site, repo };
  const webUrl = url.protocol.startsWith('http') ? `${url.origin}${prefix}` : `https://${url.hostname}`;
  return { kind: null, webUrl, repo };
}

/** What a name in ~/.ssh/config stands for. `ssh -G` only prints its settings, and connects to nothing. */
async function behindSshAlias(root: string, remote: string, assumed?: ForgeKind): Promise<Origin | null> {
  const [, alias] = /^(?:ssh:\/\/(?:[^@/]+@)?|(?:[^@/]+@)?(?=[^/]+:(?!\/\/)))(\w[\w.-]*)[:/]/.exec(remote) ?? [];
  if (!alias) return null;
  const ssh = process.env.GIT_SSH_COMMAND || (await git(root, ['config', '--default=ssh', '--get', 'core.sshCommand']));
  // Another program may take -G to mean something else.
  if (!/^(\S*\/)?ssh(\s|$)/.test(ssh)) return null;
  const options = { cwd: root, reject: false, stdin: 'ignore', timeout: 5000 } as const;
  const { stdout } = await execa('sh', ['-c', `${ssh} -G "$1"`, 'sh', alias], options);
  const [, server] = /^hostname (\S+)$/m.exec(stdout) ?? [];
  const found = server ? parseOrigin(`ssh://${server}${urlOf(remote)?.pathname}`, assumed) : null;
  // A full name that SSH reaches by another address is still the name of the site.
  return found?.kind || !alias.includes('.') ? found : null;
}

/** Origin as written or, where that is a short form, as `insteadOf` or SSH spells it out. */
export async function readOrigin(root: string, assumed?: ForgeKind): Promise<Origin | null> {
  const written = settingOf(await readRepository(root), 'remote.origin.url') ?? '';
  const origin = parseOrigin(written, assumed);
  if (!written || origin?.kind) return origin;
  const remote = await git(root, ['remote', 'get-url', 'origin']);
  const spelt = parseOrigin(remote, assumed);
  if (!spelt || spelt.kind) return spelt ?? origin;
  return (await behindSshAlias(root, remote, assumed)) ?? spelt;
}

/** The request carries no credential, and follows no redirect. */
async function answersAs(kind: ForgeKind, root: string): Promise<KnownOrigin | null> {
  const { probe } = ADAPTERS[kind];
  const origin = probe && (await readOrigin(root, kind));
  if (!origin) return null;
  try {
    const url = `${apiUrlOf(kind, origin.webUrl)}${probe.path}`;
    const response = await proxiedFetch(url, { redirect: 'manual', signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) });
    return probe.matches(response.status, JSON.parse(await response.text())) ? { ...origin, kind } : null;
  } catch {
    // A server that is silent, or answers with no JSON object, is not this forge.
    return null;
  }
}

/** Origin, if it is on a forge. With `mayAsk`, a server that Wave does not know by name is asked which forge it is. */
export async function identifyOrigin(root: string, mayAsk = true): Promise<KnownOrigin | null> {
  const origin = await readOrigin(root);
  if (origin?.kind) return { ...origin, kind: origin.kind };
  const answers = origin && mayAsk ? await Promise.all(FORGE_KINDS.map((kind) => answersAs(kind, root))) : [];
  return answers.find(Boolean) ?? null;
}

export async function deliveryKind(root: string, config: Config): Promise<NonNullable<DeliveryConfig['kind']>> {
  return config.host.kind ?? (await readOrigin(root))?.kind ?? 'local';
}

/** What `host` or `store` leaves unsaid is read from origin. No credential goes to a server that nobody called a forge. */
export async function addressOf(
  root: string,
  config: Config,
  key: 'host' | 'store',
  kind: ForgeKind,
): Promise<ForgeAddress> {
  const origin = await readOrigin(root, kind);
  const holdsPrs = (config.host.kind ?? origin?.kind) === kind;
  const delivery = holdsPrs ? config.host : undefined;
  const fits = origin?.kind ? origin.kind === kind : holdsPrs;
  const named = config[key].apiUrl ?? delivery?.apiUrl;
  const repo = config[key].repo ?? delivery?.repo ?? (fits || named ? origin?.repo : undefined);
  const url = named ?? (fits && origin ? origin.webUrl : ADAPTERS[kind].defaultSite);
  const { form } = forgeTraits(kind).repoName;
  if (repo && !repoNameOn([kind]).safeParse(repo).success)
    throw new UsageError(`${key}.kind is "${kind}", so ${key}.repo must be written as "${form}", not "${repo}".`);
  if (repo && url) return { kind, repo, apiUrl: apiUrlOf(kind, url) };
  const missing = [!repo && `${key}.repo ("${form}")`, !url && `${key}.apiUrl`].filter(Boolean).join(' and ');
  const orElse =
    origin && !origin.kind && !holdsPrs
      ? ` If origin is itself a ${kind} server, set host.kind to "${kind}" instead.`
      : '';
  throw new UsageError(
    `${key}.kind is "${kind}", but origin does not say where that is. Set ${missing} in wave.config.json.${orElse}`,
  );
}
