// Work starts in the evening and runs unattended, so whatever would make every row fail must be found before a person
// walks away: a missing agent, git identity or right on the forge (this file), checks that fail before any change
// (anchor.ts), or a sandbox that does not work (sandbox.ts). Each check throws a UsageError that says what to do.

import { compact, uniq, uniqBy } from 'es-toolkit';
import { briefText } from '../../adapters/agents/brief-text.js';
import { checkExecutor, whyUnlimited } from '../../adapters/agents/preflight.js';
import { gitPaths, runGit } from '../../adapters/git/git.js';
import { defaultBranch } from '../../adapters/project/default-branch.js';
import { openFolder } from '../../adapters/project/folder.js';
import type { Project } from '../../adapters/project/project.js';
import { openSource } from '../../adapters/sources/index.js';
import { planWave } from '../../adapters/sources/plan-wave.js';
import { foreseeLeaks } from '../../adapters/worktrees/check/leaks/leaks.js';
import { openRemote } from '../../adapters/worktrees/place/remote.js';
import { chooseAgents } from '../../domain/agents/choice.js';
import type { AgentChoice } from '../../domain/agents/outcome.js';
import { messageOf, OutageError, UsageError, WaveError } from '../../domain/base/errors.js';
import type { WavePlan } from '../../domain/sources/common/wave-plan.js';
import { verifyCommands } from '../../domain/task/check-commands.js';
import type { RowSpec, SourceRef } from '../../domain/task/plan-row.js';
import { ownedProtected } from '../../domain/task/protection/protected-files.js';
import type { Settings } from '../../domain/task/settings.js';
import { forgeNotes } from './forge-notes.js';

const ROLES = ['worker', 'reviewer'] as const;

export interface Staffing {
  worker: AgentChoice[];
  reviewer: AgentChoice[];
}

const distinct = (choices: AgentChoice[]): AgentChoice[] => uniqBy(choices, (choice) => JSON.stringify(choice));

/** Makes sure that both roles of each row have an agent, which any budget can limit. Returns the first choices. */
export async function checkAgents(
  { root, config }: Project,
  rows: readonly RowSpec[],
  flags: Settings['flags'],
  decided?: string,
): Promise<Staffing> {
  const [worker = [], reviewer = []] = ROLES.map((role) =>
    rows.map((row) => chooseAgents({ config, role, row, flags, decided })),
  );
  const hasBudget = (flags.budgetUsd ?? config.budget.usd) != null;
  const faults = await Promise.all(
    distinct([...worker, ...reviewer].flat()).flatMap((choice) => [
      checkExecutor(choice, config, root),
      hasBudget ? whyUnlimited(choice, config, process.env) : null,
    ]),
  );
  if (faults.some(Boolean)) throw new UsageError(uniq(compact(faults)).join('\n'));
  for (const role of ROLES) {
    await briefText(root, config, role, { rules: '', facts: '' }).catch((error) =>
      Promise.reject(new UsageError(messageOf(error))),
    );
  }
  const firsts = (lists: AgentChoice[][]): AgentChoice[] => distinct(lists.flatMap((choices) => choices.slice(0, 1)));
  return { worker: firsts(worker), reviewer: firsts(reviewer) };
}

/** A watch's rows are not known ahead, so one row of each tier stands in for them when its agents are checked. */
export async function samplePlan(project: Project): Promise<WavePlan> {
  const plan = await planWave(project, { sentences: ['An ordinary issue', 'A heavy issue'] });
  return { ...plan, rows: plan.rows.map((row, index) => (index ? { ...row, tier: 'heavy' } : row)) };
}

export async function checkIdentity(root: string): Promise<void> {
  if ((await runGit(root, ['var', 'GIT_COMMITTER_IDENT'], { expect: [128] })).exitCode === 0) return;
  throw new UsageError(
    'Git does not know who commits. Set it with:\n  git config --global user.name "…"\n  git config --global user.email "…"',
  );
}

/** Makes sure that Wave may write to the tracker and the forge, and says what their rules will ask for. */
export async function checkRights({ root, config }: Project, source: SourceRef): Promise<string[]> {
  const forge = (await openRemote(root, config))?.forge;
  const notes = forge ? await forgeNotes({ root, config }, forge, await defaultBranch(root, config)) : [];
  await openSource(root, source).preflight();
  return notes;
}

/** Makes sure that git may push to origin. */
export async function checkPush({ root, config }: Project, anchor: string): Promise<void> {
  const remote = await openRemote(root, config);
  // So that a new row's branch takes no name that origin has.
  await remote?.fetchRowBranches();
  await remote?.git(['push', '--dry-run', '--no-verify', 'origin', `${anchor}:refs/heads/wave/preflight`]);
}

/** Changes in the user's checkout, which no agent will see. */
export async function uncommittedFiles(root: string): Promise<string[]> {
  const lines = await gitPaths(root, ['status', '--porcelain', '--branch', '--no-renames', '-z'], {
    env: { GIT_OPTIONAL_LOCKS: '0' },
  });
  return lines.slice(1).map((line) => line.slice(3));
}

/** Refuses a set-up or a check, the rows' own included, that would see the user's checkout. */
export async function checkIsolation({ root, config }: Project, rows: readonly RowSpec[]): Promise<void> {
  const checks = [...verifyCommands(config), ...(config.verify.merge ?? []), ...rows.flatMap((row) => row.checks)];
  const leaks = await foreseeLeaks(root, config.worktree.setup, checks);
  if (leaks.length > 0) throw new WaveError(leaks.join('\n'));
}

/** A missing credential or right is the user's to put right. An outage is not. */
export function refuse(error: unknown): never {
  throw error instanceof WaveError && !(error instanceof OutageError)
    ? new UsageError(`${error.message}\nNothing was started.`)
    : error;
}

/** For each row, the protected paths that the row owns by name, and may change once a person agrees to the plan. */
export async function protectedPathsOf(
  { root, config }: Project,
  { rows, source }: WavePlan,
  { confirm, unasked }: { confirm?: unknown; unasked?: boolean },
): Promise<Record<string, string[]>> {
  // Anyone may have written an issue's list of files, so only a person who has read it can vouch for it.
  if (!confirm || (unasked && source.kind !== 'plan')) return {};
  const top = await openFolder(root);
  const owned = rows.map((row) => [row.id, row.repo ? [] : ownedProtected(config, row, top)] as const);
  return Object.fromEntries(owned.filter(([, paths]) => paths.length > 0));
}
