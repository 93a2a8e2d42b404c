import type { RoleName } from '../../domain/agents/results.js';
import { publicName } from '../../domain/agents/roles.js';
import { asWaveError, messageOf, WaveError } from '../../domain/base/errors.js';
import { type Brief, composeBrief } from '../../domain/briefs/parts.js';
import type { Config } from '../../domain/config/config.js';
import { redactKnown } from '../system/secrets/secrets.js';
import { readTextFile } from '../system/text-file.js';

/** The text that an agent is given, with the user's own template and added text. */
export async function briefText(root: string, config: Config, role: RoleName, brief: Brief): Promise<string> {
  const { append, template: own } = config.briefs[publicName(role)] ?? {};
  const path = own ?? (role === 'worker' ? config.plan.kickoff : undefined);
  try {
    const template = path && (await readTextFile(root, path));
    return redactKnown(composeBrief(brief, { append, template }));
  } catch (error) {
    const cause = messageOf(asWaveError(error));
    throw new WaveError(`${own ? `briefs.${role}.template` : 'plan.kickoff'} cannot be read: ${cause}`);
  }
}
