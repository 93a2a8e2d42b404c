// What a person is asked to agree to. Only quick checks come before the question. trial.ts has the slow ones.

import { setTimeout as sleep } from 'node:timers/promises';
import { attemptAsync } from 'es-toolkit';
import { defaultBranch } from '../../adapters/project/default-branch.js';
import { type Project, withoutSandbox } from '../../adapters/project/project.js';
import type { WavePlan } from '../../adapters/sources/plan-wave.js';
import { repositoriesOf, surveyRepositories } from '../../adapters/sources/repositories.js';
import { asOneStep, readOnce } from '../../adapters/system/read-once.js';
import { step } from '../../adapters/system/steps.js';
import { billingNotes } from '../../domain/agents/billing.js';
import { UsageError } from '../../domain/base/errors.js';
import { isForge } from '../../domain/config/descriptors/services.js';
import type { StandingOrder } from '../../domain/series/watch/state.js';
import { frozenPlan } from '../../domain/sources/common/wave-plan.js';
import type { RowSpec } from '../../domain/task/plan-row.js';
import type { Settings } from '../../domain/task/settings.js';
import { findTemporal } from '../../worker/server/temporal-binary.js';
import { clean, MOST_LEFTOVERS } from '../act/close.js';
import {
  checkAgents,
  checkIdentity,
  checkIsolation,
  checkRights,
  refuse,
  type Staffing,
  uncommittedFiles,
} from '../preflight/preflight.js';
import { missingPrograms, requireSandbox } from '../preflight/sandbox.js';
import { uncheckedNotes } from '../preflight/unchecked.js';
import { mayHaveWaves, serverIsUp } from '../session/service.js';
import type { DraftOptions } from './intent.js';
import { runTrial } from './trial.js';

/** Everything that a person agrees to by starting a wave. */
export interface Statement {
  name: string;
  plan: WavePlan;
  settings: Settings;
  staffing: Staffing;
  uncommitted: string[];
  /** What else a person should know, such as branch protection. */
  notes: string[];
  /** The work starts even if the set-up or a check fails on the anchor. They are tried after the yes. */
  allowRed: boolean;
  /** For each row, the protected paths that the row owns by name. Confirming the statement lets the row change them. */
  protectedPaths?: Record<string, string[]>;
  /** For a watch, whose plan has no rows: which issues are taken from where, and how many issues are labelled now. */
  order?: StandingOrder & { tracker: string; labelled: number };
  /** The project has had no wave before. */
  first: boolean;
}

export interface StartOptions extends DraftOptions {
  parallel?: number;
  executor?: string;
  model?: string;
  budgetUsd?: number;
  allowRed?: boolean;
  /** False runs this wave's agents and checks with the user's own rights. */
  sandbox?: boolean;
  /** Lands each row as it is approved. */
  land?: boolean;
  /** Files that the briefs name, pinned to the anchor. */
  context?: Omit<NonNullable<Settings['context']>, 'commit'>;
  /** Asked before anything runs, the trial of the set-up and the checks included. With no `confirm`, the wave starts. */
  confirm?: (statement: Statement) => Promise<boolean>;
  /** `confirm` agrees without asking anyone. */
  unasked?: boolean;
  /** A person is waiting for the question, so what a slow forge has to say comes after it, through `progress`. */
  isAwaited?: boolean;
  /** Calls the start off, for as long as no wave has started. */
  signal?: AbortSignal;
}

/** How long a person's question waits for the forge's and the tracker's answers. */
const PATIENCE_MS = 1500;

export function flagsOf({ parallel, executor, model, budgetUsd, land, sandbox }: StartOptions): Settings['flags'] {
  return { parallel, executor, model, budgetUsd, land, ...(sandbox === false && { noSandbox: true }) };
}

async function leftoverNotes(project: Project): Promise<string[]> {
  const leftovers = (await mayHaveWaves(project)) ? await clean(project, { dryRun: true }) : [];
  const removable = leftovers.filter(({ kind, kept, pooled }) => kind === 'worktree' && !kept && !pooled).length;
  return removable > MOST_LEFTOVERS
    ? [`${removable} worktrees are left over from earlier waves. \`wave clean\` removes them.`]
    : [];
}

/** Wave pushes to a server that it does not know by name only once the configuration calls it a forge. */
function unpushedNotes({ config }: Project, { source }: WavePlan, { pushes }: Pick<Settings, 'pushes'>): string[] {
  return source.kind === 'issues' && isForge(source.store.kind) && !pushes && !config.host.kind
    ? [
        `Nothing is pushed: pull requests are local files. To open them on origin, set host.kind to "${source.store.kind}".`,
      ]
    : [];
}

/** A sandbox that must first be fetched is tried after the yes. */
async function tryInstalledSandbox(project: Project): Promise<void> {
  if (missingPrograms()?.isFetchable) return;
  // A failure is kept as the answer, or the trial would be made again.
  const [fault] = await readOnce(`the sandbox of ${project.root}`, () => attemptAsync(() => requireSandbox(project)));
  if (fault) throw fault;
}

/** What is on this machine and quick to check, in one repository. */
async function checkMachine(project: Project, rows: RowSpec[]): Promise<void> {
  await Promise.all([defaultBranch(project.root, project.config), checkIdentity(project.root)]);
  await tryInstalledSandbox(project);
  await checkIsolation(project, rows).catch(refuse);
}

async function forgesNotes(repositories: Iterable<Project>, { source }: WavePlan): Promise<string[]> {
  const notes: string[] = [];
  for (const repository of repositories) notes.push(...(await checkRights(repository, source).catch(refuse)));
  return notes;
}

export interface Preflight {
  statement: Omit<Statement, 'name' | 'first'>;
  /** Runs the slow checks on what was stated. Returns the plan with its library docs. */
  trial(): Promise<WavePlan>;
}

/** Makes the quick checks in each repository that the plan touches, and states what would start. */
export function preflight(given: Project, plan: WavePlan, options: StartOptions): Promise<Preflight> {
  return asOneStep(async () => {
    const project = withoutSandbox(given, flagsOf(options));
    frozenPlan(project.config, plan);
    // The trial is slow, so it begins first. It is waited for even after a refusal, so that it clears up.
    const isOver = Promise.allSettled([tryInstalledSandbox(project)]);
    return checkAndState(project, plan, options).finally(() => isOver);
  });
}

async function checkAndState(project: Project, plan: WavePlan, options: StartOptions): Promise<Preflight> {
  const flags = flagsOf(options);
  const [staffing, uncommitted, leftovers, repositories] = await Promise.all([
    checkAgents(project, plan.rows, flags),
    uncommittedFiles(project.root),
    leftoverNotes(project),
    repositoriesOf(project, plan.rows),
    serverIsUp().then(async (isUp) => isUp || findTemporal()),
  ]);
  const asked = forgesNotes(repositories.values(), plan);
  const patience = options.isAwaited ? [sleep(PATIENCE_MS, null, { ref: false })] : [];
  const answered = Promise.race([asked, ...patience]);
  const surveying = step('Reading the default branch', () => surveyRepositories(project, plan.rows).catch(refuse));
  // These run side by side, and their faults are reported in the order in which they are awaited.
  void Promise.allSettled([answered, surveying]);
  for (const [label, repository] of repositories)
    await checkMachine(
      repository,
      plan.rows.filter(({ repo = '' }) => repo === label),
    );
  const early = await answered;
  // The forge's own refusal says more than git's does.
  const surveyed = await surveying.catch((error) => asked.then(() => Promise.reject(error)));

  const context = options.context && { ...options.context, commit: surveyed.anchor };
  const settings = { ...surveyed, flags, context };
  const notes = [
    ...leftovers,
    ...billingNotes([...staffing.worker, ...staffing.reviewer], process.env),
    ...unpushedNotes(project, plan, surveyed),
    ...(early ?? []),
    ...(await uncheckedNotes(project, plan.rows)),
  ];
  const lateNotes = (): Promise<string[]> => (early ? Promise.resolve([]) : asked);
  return {
    statement: { plan, settings, notes, staffing, uncommitted, allowRed: options.allowRed === true },
    trial: () => runTrial({ project, repositories, plan, settings, lateNotes }, options),
  };
}

export async function requireAgreement({ confirm, signal }: StartOptions, statement: Statement): Promise<void> {
  signal?.throwIfAborted();
  if (confirm && !(await confirm(statement))) throw new UsageError('Nothing was started.');
}
