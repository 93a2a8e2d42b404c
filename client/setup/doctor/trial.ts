import { defaultBranch, localTip } from '../../../adapters/project/default-branch.js';
import { requireFilters } from '../../../adapters/project/filters.js';
import type { Project } from '../../../adapters/project/project.js';
import { redact } from '../../../adapters/system/secrets/secrets.js';
import { findLeaks, foreseeLeaks } from '../../../adapters/worktrees/check/leaks/leaks.js';
import { runShell } from '../../../adapters/worktrees/make/shell.js';
import { ensureProbe } from '../../../adapters/worktrees/make/worktrees.js';
import { messageOf, WaveError } from '../../../domain/base/errors.js';
import { oneLine } from '../../../domain/base/text.js';
import { verifyCommands } from '../../../domain/task/check-commands.js';
import { checkoutMayFail, inPreflight } from '../../preflight/anchor.js';
import { type Diagnosis, type DoctorFinding, fault, ok } from './finding.js';

export interface TrialOptions {
  /** Run the set-up and the checks once, in a checkout of the default branch. */
  try?: boolean;
  progress?: (text: string) => void;
  signal?: AbortSignal;
}

function timed(topic: string, since: number, { status, message }: Diagnosis): DoctorFinding {
  const seconds = Math.round((performance.now() - since) / 100) / 10;
  return { topic, status, message: `${seconds.toFixed(1)} s  ${redact(message)}`, seconds };
}

/** The set-up is run here, and not by the probe, so that each command is timed and none is spared by reuse. */
async function runTrial({ root, config }: Project, branch: string, options: TrialOptions): Promise<DoctorFinding[]> {
  const bare = { ...config, worktree: { ...config.worktree, setup: [], reuse: false } };
  const anchor = await localTip(root, branch);
  await requireFilters(root);
  return inPreflight({ root, config: bare }, options.signal ?? new AbortController().signal, async (workspace) => {
    const started = performance.now();
    const probe = await ensureProbe(workspace, anchor, 'anchor');
    const findings = [timed('Checkout', started, ok(`${branch} at ${anchor.slice(0, 7)}`))];
    if (!options.try) return findings;
    async function run(topic: string, command: string, remedy: string): Promise<boolean> {
      options.progress?.(`Trying ${oneLine(command)}…`);
      const since = performance.now();
      const result = await runShell(workspace, `try-${findings.length}`, command, probe);
      findings.push(timed(topic, since, result.ok ? ok(command) : fault(`${command}\n${result.excerpt}\n${remedy}`)));
      return result.ok;
    }
    const remedy = (key: string): string =>
      `Only what is committed on ${branch} is there. Commit a fix, or change ${key}.`;
    for (const command of config.worktree.setup)
      if (!(await run('Set-up', command, remedy('worktree.setup')))) return findings;
    const leaks = await findLeaks(root, probe.dir);
    if (leaks.length > 0) return [...findings, ...leaks.map((leak) => ({ topic: 'Isolation', ...fault(leak) }))];
    for (const command of verifyCommands(config)) await run('Check', command, remedy('verify.profiles'));
    return findings;
  });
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
      ? await runTrial(project, branch, options)
      : [];
  } catch (error) {
    if (options.signal?.aborted) throw new WaveError('Interrupted.');
    return [{ topic: 'Checkout', ...fault(redact(messageOf(error))) }];
  }
}
