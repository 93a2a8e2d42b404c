import { defaultBranch } from '../../../adapters/project/default-branch.js';
import type { Project } from '../../../adapters/project/project.js';
import { WaveError } from '../../../domain/base/errors.js';
import { describeExplanation } from '../../../domain/trial/causes.js';
import { tryCommit } from './trial.js';

/**
 * Runs the set-up and the `verify` checks on the anchor, and throws if one fails. With `allowRed` it returns what failed,
 * and throws only for what no row could mend: a checkout that cannot be made, or that leads into the user's.
 */
export async function tryAnchor(
  project: Project,
  anchor: string,
  { signal, where, allowRed }: { signal: AbortSignal; where: string; allowRed?: boolean },
): Promise<string | null> {
  const { root, config } = project;
  const request = {
    commit: anchor,
    branch: await defaultBranch(root, config),
    signal,
    explains: !allowRed,
    triesHooks: true,
  };
  const { commands, leaks, hookFault, explanation } = await tryCommit(project, request);
  if (leaks.length > 0) throw new WaveError(leaks.join('\n'));
  if (hookFault && !allowRed) throw new WaveError(`${hookFault}\nTo start all the same, pass --allow-red.`);
  const red = commands
    .filter(({ ok }) => !ok)
    .map(
      ({ topic, command, excerpt }) =>
        `The ${topic === 'Check' ? 'check' : 'set-up command'} \`${command}\` failed:\n${excerpt}`,
    )
    .join('\n');
  if (explanation)
    throw new WaveError(`${red}\n${describeExplanation(explanation, config, where, 'pass --allow-red')}`);
  return red || hookFault || null;
}
