import type { Config } from '../../domain/config/config.js';
import { type ForgeKind, isForge } from '../../domain/config/descriptors/services.js';
import type { ForgeAddress } from './forge/address.js';
import type { Forge, ForgeOptions } from './forge/forge.js';
import { addressOf, deliveryKind, readOrigin } from './forge/origin.js';

/** Each is loaded on first use, which keeps Octokit out of every command's start. */
const FORGES: Record<ForgeKind, () => Promise<new (address: ForgeAddress, options: ForgeOptions) => Forge>> = {
  github: async () => (await import('./github/forge.js')).GitHubForge,
  gitea: async () => (await import('./gitea/forge.js')).GiteaForge,
  bitbucket: async () => (await import('./bitbucket/forge.js')).BitbucketForge,
};

/** Null where pull requests are files. */
export async function openForge(root: string, config: Config): Promise<Forge | null> {
  const kind = await deliveryKind(root, config);
  if (!isForge(kind)) return null;
  const options = { ignoreChecks: config.host.ignoreChecks ?? [], originRepo: (await readOrigin(root))?.repo };
  return new (await FORGES[kind]())(await addressOf(root, config, 'host', kind), options);
}
