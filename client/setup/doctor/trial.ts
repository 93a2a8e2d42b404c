import { defaultBranch, localTip } from '../../../adapters/project/default-branch.js';
import type { Project } from '../../../adapters/project/project.js';
import { redact } from '../../../adapters/system/secrets/secrets.js';
import { foreseeLeaks } from '../../../adapters/worktrees/check/leaks/leaks.js';
import { messageOf, WaveError } from '../../../domain/base/errors.js';
import { CONFIG_FILE } from '../../../domain/config/config.js';
import { verifyCommands } from '../../../domain/task/check-commands.js';
import { describeExplanation } from '../../../domain/trial/causes.js';
import { checkoutMayFail } from '../../preflight/anchor.js';
import { tryCommit } from '../../preflight/trial/trial.js';
import { type Diagnosis, type DoctorFinding, fault, ok } from './finding.js';

export interface TrialOptions {
  /** Run the set-up and the checks once, in a checkout of the default branch. */
  try?: boolean;
  progress?: (text: string) => void;
  signal?: AbortSignal;
}

function timed(topic: string, exact: number, { status, message }: Diagnosis): DoctorFinding {
  const seconds = Math.round(exact * 10) / 10;
  return { topic, status, message: `${seconds.toFixed(1)} s  ${redact(message)}`, seconds };
}

/** Nothing is reused, so that each command runs and is timed. */
async function tryBranch(project: Project, branch: string, options: TrialOptions): Promise<DoctorFinding[]> {
  const { root, config } = project;
  const worktree = { ...config.worktree, reuse: false, ...(!options.try && { setup: [] }) };
  const verify = options.try ? config.verify : { ...config.verify, profiles: [] };
  const [commit, signal] = [await localTip(root, branch), options.signal ?? new AbortController().signal];
  const { seconds, commands, leaks, hookFault, explanation } = await tryCommit(
    { ...project, config: { ...config, worktree, verify } },
    { commit, branch, signal, explains: true, triesHooks: Boolean(options.try) },
  );
  const why = explanation && describeExplanation(explanation, config, branch, `change the command in ${CONFIG_FILE}`);
  const last = commands.findLast((each) => !each.ok);
  return [
    timed('Checkout', seconds, ok(`${branch} at ${commit.slice(0, 7)}`)),
    ...commands.map((each) => {
      const lines = [each.command, each.excerpt, ...(each === last ? [why] : [])];
      return timed(each.topic, each.seconds, each.ok ? ok(each.command) : fault(lines.join('\n')));
    }),
    ...leaks.map((leak) => ({ topic: 'Isolation', ...fault(leak) })),
    ...(hookFault ? [{ topic: 'Hooks', ...fault(redact(hookFault)) }] : []),
  ];
}

/** Whether a row would get a whole checkout of its own. Without `try`, a checkout is made only if in doubt. */
export async function checkCheckout(project: Project, options: TrialOptions): Promise<DoctorFinding[]> {
  const { root, config } = project;
  try {
    const leaks = await foreseeLeaks(root, config.worktree.setup, [
      ...verifyCommands(config),
      ...(config.verify.merge ?? []),
    ]);
    if (leaks.length > 0) return leaks.map((leak) => ({ topic: 'Isolation', ...fault(leak) }));
    // Without `try`, a repository with no commit is reported elsewhere.
    const branch = await defaultBranch(root, config).catch((error) => (options.try ? Promise.reject(error) : null));
    return branch && (options.try || (await checkoutMayFail(root, branch)))
      ? await tryBranch(project, branch, options)
      : [];
  } catch (error) {
    if (options.signal?.aborted) throw new WaveError('Interrupted.');
    return [{ topic: 'Checkout', ...fault(redact(messageOf(error))) }];
  }
}
