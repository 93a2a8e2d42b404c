import type { Config } from '../../domain/config.js';
import type { ForgeKind } from '../../domain/descriptors/services.js';
import { isForge } from '../../domain/descriptors/services.js';
import type { ForgeAddress } from './address.js';
import type { Forge, ForgeOptions } from './forge.js';
import { addressOf, deliveryKind, readOrigin } from './origin.js';

/** Each is loaded on first use, which keeps Octokit out of every command's start. */
const FORGES: Record<ForgeKind, () => Promise<new (address: ForgeAddress, options: ForgeOptions) => Forge>> = {
  github: async () => (await import('./github.js')).GitHubForge,
  gitea: async () => (await import('./gitea.js')).GiteaForge,
  bitbucket: async () => (await import('./bitbucket.js')).BitbucketForge,
};

/** Null where pull requests are files. */
export async function openForge(root: string, config: Config): Promise<Forge | null> {
  const kind = await deliveryKind(root, config);
  if (!isForge(kind)) return null;
  const options = { ignoreChecks: config.host.ignoreChecks ?? [], originRepo: (await readOrigin(root))?.repo };
  return new (await FORGES[kind]())(await addressOf(root, config, 'host', kind), options);
}
