import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { checkExecutor } from '../../../adapters/agents/preflight.js';
import type { Project } from '../../../adapters/project/project.js';
import { findSlugs, issueFolder } from '../../../adapters/sources/issue-folder.js';
import { type PlanOptions, planWave, type WavePlan } from '../../../adapters/sources/plan-wave.js';
import { repositoriesOf } from '../../../adapters/sources/repositories.js';
import { allWaveFiles } from '../../../adapters/sources/wave-files/lanes.js';
import type { WaveFileSource } from '../../../adapters/sources/wave-files/read.js';
import { foreseeLeaks } from '../../../adapters/worktrees/check/leaks/leaks.js';
import { chooseAgents } from '../../../domain/agents/choice.js';
import { InputError } from '../../../domain/base/errors.js';
import { count } from '../../../domain/base/text.js';
import { verifyCommands } from '../../../domain/task/check-commands.js';
import { type Diagnosis, fault, faultsOf, ok, warning } from './finding.js';

async function readyPlan(project: Project, options: PlanOptions): Promise<WavePlan> {
  const plan = await planWave(project, options);
  if (plan.failures.length > 0) throw new InputError(plan.failures);
  return plan;
}

async function checkOwnChecks(project: Project, rows: WavePlan['rows']): Promise<Diagnosis[]> {
  const faults: string[] = [];
  for (const [label, { root, config }] of await repositoriesOf(project, rows)) {
    const checks = rows.flatMap(({ repo = '', checks }) => (repo === label ? checks : []));
    if (checks.length === 0) continue;
    // What the configuration alone causes is reported under Isolation.
    const known = label ? [] : await foreseeLeaks(root, config.worktree.setup, verifyCommands(config));
    faults.push(...(await foreseeLeaks(root, config.worktree.setup, checks)).filter((leak) => !known.includes(leak)));
  }
  return faults.map(fault);
}

async function checkPlan(project: Project, label: string, options: PlanOptions): Promise<Diagnosis[]> {
  try {
    const { rows, nothingToRun } = await readyPlan(project, options);
    return [
      ok(`${label}: ${nothingToRun ?? `${count(rows.length, 'row')} ready`}`),
      ...(await checkOwnChecks(project, rows)),
    ];
  } catch (error) {
    return faultsOf(error);
  }
}

/** The plan that a command takes when none is named, and every folder of Markdown issues. */
export async function checkPlans(project: Project): Promise<Diagnosis[]> {
  const { root, config } = project;
  const { path = 'PLAN.md', ...unnamed } = config.plan;
  const file = resolve(root, path);
  const checks = config.plan.path || existsSync(file) ? [checkPlan(project, path, { file })] : [];
  for (const slug of config.store.slug ? [config.store.slug] : await findSlugs(root)) {
    const store = { ...config.store, kind: 'markdown' as const, slug };
    checks.push(checkPlan({ ...project, config: { ...config, plan: unnamed, store } }, issueFolder(slug), {}));
  }
  if (checks.length === 0) return [ok('no PLAN.md and no Markdown issues; `wave plan FILE` checks any other plan')];
  return (await Promise.all(checks)).flat();
}

async function checkWaveFile(project: Project, source: WaveFileSource): Promise<Diagnosis[]> {
  const { root, config } = project;
  const { rows } = await readyPlan(project, { source });
  const choices = rows.flatMap((row) => chooseAgents({ config, role: 'worker', row, flags: {} }).slice(0, 1));
  const missing = await Promise.all(choices.map((choice) => checkExecutor(choice, config, root)));
  return [
    ok(`${source.path}: ${count(rows.length - 1, 'agent')} ready`),
    ...(await checkOwnChecks(project, rows)),
    // A missing program is only a warning, since the wave that needs it may be long finished.
    ...missing.flatMap((message) => (message ? warning(message) : [])),
  ];
}

/** Every lane's wave files, and the programs that their agents need. */
export async function checkWaveFiles(project: Project): Promise<Diagnosis[]> {
  const results: Diagnosis[] = [];
  for (const source of await allWaveFiles(project))
    results.push(...(await checkWaveFile(project, source).catch(faultsOf)));
  return results;
}
