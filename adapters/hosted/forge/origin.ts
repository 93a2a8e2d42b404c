import { UsageError } from '../../../domain/base/errors.js';
import type { Config } from '../../../domain/config/config.js';
import { type ForgeKind, forgeTraits } from '../../../domain/config/descriptors/services.js';
import { git } from '../../git/git.js';
import { apiUrlOf, type DeliveryKind, type ForgeAddress, type Origin, parseOrigin } from './address.js';
import { behindSshAlias } from './ssh-alias.js';

/** Origin as written or, where that is a short form, as `insteadOf` or SSH spells it out. */
export async function readOrigin(root: string): Promise<Origin | null> {
  // With a default, git prints a line, which spares simple-git's wait for output.
  const written = await git(root, ['config', '--default=', '--get', 'remote.origin.url']);
  const origin = parseOrigin(written);
  if (!written || origin?.kind) return origin;
  const remote = await git(root, ['remote', 'get-url', 'origin']);
  const spelt = parseOrigin(remote);
  if (!spelt || spelt.kind) return spelt ?? origin;
  return (await behindSshAlias(root, remote, spelt)) ?? spelt;
}

export async function deliveryKind(root: string, config: Config): Promise<DeliveryKind> {
  return config.host.kind ?? (await readOrigin(root))?.kind ?? 'local';
}

/** What `host` or `store` leaves unsaid is read from origin. No credential goes to a server that nobody called a forge. */
export async function addressOf(
  root: string,
  config: Config,
  key: 'host' | 'store',
  kind: ForgeKind,
): Promise<ForgeAddress> {
  const origin = await readOrigin(root);
  const holdsPrs = (config.host.kind ?? origin?.kind) === kind;
  const delivery = holdsPrs ? config.host : undefined;
  const fits = origin?.kind ? origin.kind === kind : holdsPrs;
  const named = config[key].apiUrl ?? delivery?.apiUrl;
  const repo = config[key].repo ?? delivery?.repo ?? (fits || named ? origin?.repo : undefined);
  const url = named ?? (fits && origin ? origin.webUrl : forgeTraits(kind).defaultSite);
  if (repo && url) return { kind, repo, apiUrl: apiUrlOf(kind, url) };
  const missing = [!repo && `${key}.repo ("owner/name")`, !url && `${key}.apiUrl`].filter(Boolean).join(' and ');
  const orElse =
    origin && !origin.kind && !holdsPrs
      ? ` If origin is itself a ${kind} server, set host.kind to "${kind}" instead.`
      : '';
  throw new UsageError(
    `${key}.kind is "${kind}", but origin does not say where that is. Set ${missing} in wave.config.json.${orElse}`,
  );
}
