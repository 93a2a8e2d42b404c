import { existsSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { checkExecutor, installedClis } from '../../../adapters/agents/preflight.js';
import { git, runGit } from '../../../adapters/git/git.js';
import type { Project } from '../../../adapters/project/project.js';
import { allWaveFiles } from '../../../adapters/sources/wave-files/lanes.js';
import { checkoutHome } from '../../../adapters/system/checkout-identity.js';
import { describeLowDisk, lowDisk } from '../../../adapters/system/disk.js';
import { waveHome } from '../../../adapters/system/home.js';
import { listSeats } from '../../../adapters/worktrees/place/record.js';
import { chooseAgents } from '../../../domain/agents/choice.js';
import { count, listed, naturalOrder } from '../../../domain/base/text.js';
import { CONFIG_FILE } from '../../../domain/config/config.js';
import { MOST_LEFTOVERS } from '../../act/close.js';
import { type Diagnosis, fault, faultsOf, ok, warning } from './finding.js';

// The first version with `merge-tree --write-tree`.
const OLDEST_GIT = '2.38';

export async function checkGit(dir: string): Promise<Diagnosis[]> {
  const version = /\d+\.\d+[.\d]*/.exec(await git(dir, ['version']).catch(() => ''))?.[0];
  if (!version) return [fault(`git cannot be run. Install git ${OLDEST_GIT} or later, and put it on PATH.`)];
  if (naturalOrder(version, OLDEST_GIT) < 0) {
    return [fault(`git ${version} is too old. Install git ${OLDEST_GIT} or later.`)];
  }
  return [ok(`version ${version}`)];
}

export async function checkRepository({ root }: Project): Promise<Diagnosis[]> {
  const succeeds = async (...args: string[]): Promise<boolean> =>
    (await runGit(root, args, { expect: [128] })).exitCode === 0;
  const faults: Diagnosis[] = [];
  if (!(await succeeds('var', 'GIT_AUTHOR_IDENT')) || !(await succeeds('var', 'GIT_COMMITTER_IDENT'))) {
    faults.push(
      fault(
        'git has no identity to commit with. Run `git config --global user.name NAME`, and likewise for user.email.',
      ),
    );
  }
  if (!(await succeeds('rev-parse', '--verify', 'HEAD'))) {
    faults.push(fault('There is no commit for a row to start from. Commit your files.'));
  }
  return faults.length > 0 ? faults : [ok(root)];
}

export async function checkDisk({ root }: Project): Promise<Diagnosis[]> {
  const low = lowDisk([waveHome(), root]);
  return low ? [fault(describeLowDisk(low))] : [];
}

export async function checkExecutors({ config, root }: Project): Promise<Diagnosis[]> {
  const installed = await installedClis(config, root);
  if (installed[0] && !existsSync(join(root, CONFIG_FILE)))
    return [ok(`found ${listed(installed)}. \`wave init\` or \`wave start\` makes ${installed[0]} the default`)];
  // Only wave files ask for profiles, and those are checked with them. Wave files need no `models` either.
  const part = (await allWaveFiles({ root, config })).length > 0 ? ({ role: 'implementer' } as const) : undefined;
  const profiles = part ? [] : Object.keys(config.executors.profiles ?? {});
  const rows = [undefined, ...profiles].flatMap((profile) =>
    (['standard', 'heavy'] as const).map((tier) => ({ tier, part, agent: profile ? { profile } : undefined })),
  );
  const results: Diagnosis[] = [];
  const used = new Set<string>();
  for (const row of rows) {
    for (const role of ['worker', 'reviewer'] as const) {
      try {
        for (const choice of chooseAgents({ config, role, row, flags: {} })) {
          used.add(choice.executor);
          const problem = await checkExecutor(choice, config, root);
          results.push(problem ? fault(problem) : ok(`${choice.executor} is installed`));
        }
      } catch (error) {
        results.push(...faultsOf(error));
      }
    }
  }
  const others = installed.filter((cli) => !used.has(cli));
  return others.length > 0 ? [...results, ok(`installed, and not in use: ${listed(others)}`)] : results;
}

export async function checkWorktrees({ root }: Project): Promise<Diagnosis[]> {
  const home = await realpath(checkoutHome(root)).catch(() => checkoutHome(root));
  const amount = listSeats(root).length;
  const summary = `${count(amount, 'worktree')} under ${home}`;
  if (amount <= MOST_LEFTOVERS) return [ok(summary)];
  return [warning(`${summary}. Remove those that no open wave uses: wave clean`)];
}
