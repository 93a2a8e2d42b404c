import { stat } from 'node:fs/promises';
import { sha256 } from '../../adapters/system/digest.js';
import { isCredential, isSecret } from '../../adapters/system/secrets/secrets.js';
import { AGENT_CLIS } from '../../domain/config/descriptors/clis.js';
import { SERVICES } from '../../domain/config/descriptors/services.js';
import { builtFile } from '../home/files.js';
import type { TemporalTarget } from '../server/target.js';
import { metricsAddress } from './metrics.js';

const MATTERS = [
  /^(PATH|HOME|NODE_OPTIONS|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|XDG_CONFIG_HOME|GNUPGHOME)$/,
  /(^|_)(TOKEN|KEY|SECRET|PASSWORD|CREDENTIALS|URL|MODEL)(_CMD)?$/,
  /^(WAVE|AWS|AZURE|GOOGLE|GIT)_/,
  ...[...Object.values(SERVICES), ...Object.values(AGENT_CLIS)].flatMap(({ environment }) => environment ?? []),
  /^SSH_(AUTH_SOCK|ASKPASS)$/,
  /^(https?|all|no)_proxy$/i,
];

// Variables that match a pattern above, but differ between terminals or commands and mean nothing to a wave.
const NOISE =
  /^npm_|_SESSION_KEY$|^GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX|EDITOR|PAGER)$|^WAVE_(HOME|DEBUG|TEMPORAL_(BIN|URL))$/;

/** Whether a wave would run otherwise if the variable changed. */
export const matters = (name: string): boolean =>
  (isCredential(name) || isSecret(name) || MATTERS.some((pattern) => pattern.test(name))) && !NOISE.test(name);

/** A hash, which reveals no secret, of the build and the settings that a Temporal worker started now would have. */
export async function fingerprint(target: TemporalTarget): Promise<string> {
  const bundle = builtFile('workflow-bundle.js');
  const { size, mtimeMs, ctimeMs } = await stat(bundle);
  const variables = Object.entries(process.env)
    .filter(([name, value]) => value && matters(name))
    .sort();
  // Some package managers give every file the same mtime; ctime still tells two installations apart.
  const build = [bundle, size, mtimeMs, ctimeMs];
  return sha256(JSON.stringify([build, variables, target.options, metricsAddress()]));
}
