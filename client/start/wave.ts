// Starting work takes the same steps for a wave and for a series. Find out whether it runs already, and if so attach to
// it, so that a repeated command starts nothing twice. Run the preflight, which refuses what could not succeed. Show
// the person a statement of all that will happen, and ask. Then start the workflow under the admission lock.

import type { Client } from '@temporalio/client';
import { defaultBranch } from '../../adapters/project/default-branch.js';
import { type Project, withoutSandbox } from '../../adapters/project/project.js';
import { planWave, type WavePlan } from '../../adapters/sources/plan-wave.js';
import { repositoriesOf, surveyRepositories, surveyRepository } from '../../adapters/sources/repositories.js';
import { withLibraryDocs } from '../../adapters/sources/wave-files/context7.js';
import { billingNotes } from '../../domain/agents/billing.js';
import { InputError, UsageError } from '../../domain/base/errors.js';
import { checkNames } from '../../domain/base/ids.js';
import type { StandingOrder } from '../../domain/series/watch/state.js';
import { frozenPlan } from '../../domain/sources/common/wave-plan.js';
import { verifyCommands } from '../../domain/task/check-commands.js';
import type { Settings } from '../../domain/task/settings.js';
import { waveNames } from '../../history/waves/registry.js';
import { findTemporal } from '../../worker/server/temporal-binary.js';
import { clean, MOST_LEFTOVERS } from '../act/close.js';
import { checkoutMayFail, tryAnchor } from '../preflight/anchor.js';
import {
  checkAgents,
  checkDelivery,
  checkIdentity,
  checkIsolation,
  protectedPathsOf,
  refuse,
  type Staffing,
  uncommittedFiles,
} from '../preflight/preflight.js';
import { requireSandbox } from '../preflight/sandbox.js';
import { refuseInsideRun } from '../session/operator.js';
import { serverIsUp, withServer, withSession } from '../session/service.js';
import { admitWave, laneOf, requireFreeLane } from './admission.js';
import { type DraftOptions, freeName, type Intent, namesTasks, settleIntent } from './intent.js';

/** Everything that a person agrees to by starting a wave. */
export interface Statement {
  name: string;
  plan: WavePlan;
  settings: Settings;
  staffing: Staffing;
  uncommitted: string[];
  /** What else a person should know, such as branch protection. */
  notes: string[];
  /** What fails on the anchor, where `allowRed` let that pass. */
  red: string | null;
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
  /** Asked before anything runs. With no `confirm`, the wave starts. */
  confirm?: (statement: Statement) => Promise<boolean>;
  /** `confirm` agrees without asking anyone. */
  unasked?: boolean;
  /** Ends the preflight's checks. */
  signal?: AbortSignal;
}

export interface Started {
  name: string;
  /** The wave was already there, and nothing new was started. */
  attached: boolean;
}

export function flagsOf({ parallel, executor, model, budgetUsd, land, sandbox }: StartOptions): Settings['flags'] {
  return { parallel, executor, model, budgetUsd, land, ...(sandbox === false && { noSandbox: true }) };
}

/** Bad input is refused before the service is started for it. */
export async function checkInput(project: Project, options: DraftOptions): Promise<void> {
  refuseInsideRun();
  checkNames(options);
  if (!namesTasks(options) || (await serverIsUp())) return;
  const { failures, notes } = await planWave(project, options);
  if (failures.length && !options.offerSkip) throw new InputError(failures, notes);
}

/** Checks one repository. Returns what a person should know, and what fails there before any change. */
async function tryRepository(
  project: Project,
  plan: WavePlan,
  options: StartOptions,
  label: string,
): Promise<{ notes: string[]; red: string | null }> {
  const { root, config } = project;
  const [base] = await Promise.all([defaultBranch(root, config), checkIdentity(root)]);
  await requireSandbox(project, options.progress);
  const { notes } = await checkDelivery(project, plan.source, base).catch(refuse);
  const ownRows = plan.rows.filter(({ repo = '' }) => repo === label);
  await checkIsolation(project, ownRows).catch(refuse);
  const hasCommands = config.worktree.setup.length + verifyCommands(config).length > 0;
  if (!hasCommands && !(await checkoutMayFail(root, base))) return { notes, red: null };
  const where = label ? `${base} of ${label}` : base;
  options.progress?.(hasCommands ? `Trying the set-up and the checks on ${where}…` : `Trying a checkout of ${where}…`);
  const { anchor, config: frozen } = await surveyRepository(project);
  const { signal = new AbortController().signal } = options;
  const trial = { signal, where, allowRed: options.allowRed };
  return { notes, red: await tryAnchor({ ...project, config: frozen }, anchor, trial).catch(refuse) };
}

/** The part of the statement that the preflight finds. */
export type Preflight = Omit<Statement, 'name' | 'first'>;

/** Checks all that must hold before the plan may start, in each repository that it touches. */
export async function preflight(given: Project, plan: WavePlan, options: StartOptions): Promise<Preflight> {
  const flags = flagsOf(options);
  const project = withoutSandbox(given, flags);
  frozenPlan(project.config, plan);
  const [staffing, uncommitted, leftovers] = await Promise.all([
    checkAgents(project, plan.rows, flags),
    uncommittedFiles(project.root),
    clean(project, { dryRun: true }),
  ]);
  const removable = leftovers.filter(({ kind, kept, pooled }) => kind === 'worktree' && !kept && !pooled).length;
  const notes =
    removable > MOST_LEFTOVERS
      ? [`${removable} worktrees are left over from earlier waves. \`wave clean\` removes them.`]
      : [];
  notes.push(...billingNotes([...staffing.worker, ...staffing.reviewer], process.env));
  let red: string | null = null;
  for (const [label, repository] of await repositoriesOf(project, plan.rows)) {
    const tried = await tryRepository(repository, plan, options, label);
    notes.push(...tried.notes);
    red ??= tried.red;
  }
  const surveyed = await surveyRepositories(project, plan.rows);
  const context = options.context && { ...options.context, commit: surveyed.anchor };
  return {
    plan: await withLibraryDocs(project, plan),
    settings: { ...surveyed, flags, context },
    notes,
    staffing,
    uncommitted,
    red,
  };
}

export async function requireAgreement({ confirm }: StartOptions, statement: Statement): Promise<void> {
  if (confirm && !(await confirm(statement))) throw new UsageError('Nothing was started.');
}

/** For a wave or series that is already there: makes sure that a Temporal worker serves it. */
export function attach(project: Project, name: string, { progress }: StartOptions): Promise<Started> {
  return withSession(project, { need: 'worker', progress }, async () => ({ name, attached: true }));
}

/** Makes a draft wave, which claims its rows. */
export async function createWave(project: Project, given: DraftOptions = {}): Promise<Started> {
  await checkInput(project, given);
  const { progress } = given;
  const { intent, options } = await withSession(project, { need: 'server', progress }, async ({ client }) => {
    const settled = await settleIntent(client, project, given);
    if (settled.intent.to === 'create') await freeName(client, project, settled.intent.plan, given.name);
    return settled;
  });
  if (intent.to !== 'create') return { name: intent.spine.wave.name, attached: true };
  const name = await withSession(project, { need: 'worker', progress }, (session) =>
    admitWave(session, project, intent.plan, options, null),
  );
  return { name, attached: false };
}

/** Finds what the start comes down to, and the wave's name. A taken lane is refused before the slow preflight. */
async function locateWave(
  client: Client,
  project: Project,
  given: StartOptions,
): Promise<Pick<Statement, 'name' | 'first'> & { intent: Intent; options: DraftOptions }> {
  const { intent, options } = await settleIntent(client, project, given);
  if (intent.to !== 'attach') await requireFreeLane(client, project, laneOf(intent, given));
  const name =
    intent.to === 'create' ? await freeName(client, project, intent.plan, given.name) : intent.spine.wave.name;
  const first = (await waveNames(client, project, 'all')).every((other) => other === name);
  return { intent, options, name, first };
}

/** Checks everything, states the wave, and starts it. Returns once the wave runs; `waitForWave` follows it. */
export async function startWave(project: Project, given: StartOptions = {}): Promise<Started> {
  await checkInput(project, given);
  // Nobody should wait for Temporal's download only to be refused.
  if (!(await findTemporal()) && !(await serverIsUp()))
    await requireSandbox(withoutSandbox(project, flagsOf(given)), given.progress);
  const { progress } = given;
  const { intent, options, name, first } = await withServer(
    project,
    (client) => locateWave(client, project, given),
    progress,
  );
  if (intent.to === 'attach') return attach(project, name, given);

  const protectedPaths = await protectedPathsOf(project, intent.plan, given);
  const statement = { name, first, protectedPaths, ...(await preflight(project, intent.plan, given)) };
  await requireAgreement(given, statement);
  const settings = { ...statement.settings, confirmed: protectedPaths };
  return withSession(project, { need: 'current-worker', progress }, async (session) => ({
    name: await admitWave(session, project, statement.plan, options, settings),
    attached: false,
  }));
}
