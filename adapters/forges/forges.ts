import type { Config } from '../../domain/config.js';
import type { ForgeAddress, ForgeKind } from './address.js';
import type { Forge } from './forge.js';
import { addressOf, deliveryKind } from './origin.js';

/** Each is loaded on first use, which keeps Octokit out of every command's start. */
const FORGES: Record<ForgeKind, () => Promise<new (address: ForgeAddress) => Forge>> = {
  github: async () => (await import('./github.js')).GitHubForge,
  gitea: async () => (await import('./gitea.js')).GiteaForge,
  bitbucket: async () => (await import('./bitbucket.js')).BitbucketForge,
};

/** Null for a host with no forge. */
export async function openForge(root: string, config: Config): Promise<Forge | null> {
  const kind = await deliveryKind(root, config);
  if (kind === 'local' || kind === 'git') return null;
  return new (await FORGES[kind]())(await addressOf(root, config, 'host', kind));
}
