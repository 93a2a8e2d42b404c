import { existsSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { type PlannerRequest, runPlanner } from '../../adapters/agents/planner.js';
import { type Project, withoutSandbox } from '../../adapters/project/project.js';
import { openSource } from '../../adapters/sources/index.js';
import { readMaterial } from '../../adapters/sources/material.js';
import { planWave, type WavePlan } from '../../adapters/sources/plan-wave.js';
import { step } from '../../adapters/system/steps.js';
import { readTextFile } from '../../adapters/system/text-file.js';
import type { PlannerResult } from '../../domain/agents/results.js';
import { UsageError } from '../../domain/base/errors.js';
import { namesRow } from '../../domain/base/ids.js';
import { slugOfWords } from '../../domain/base/text.js';
import { planFaults } from '../../domain/sources/plan-document/draft-faults.js';
import { type Gaps, isSamePlan, issueAddition, planDocument } from '../../domain/sources/plan-document/drafts.js';
import type { RowSpec } from '../../domain/task/plan-row.js';
import { ORDINARY_RISK } from '../../domain/task/plan-row.js';
import { requireSandbox } from '../preflight/sandbox.js';
import { writeNewFiles } from '../session/new-files.js';
import { refuseInsideRun } from '../session/operator.js';

/** Text that waits to be added to an issue, or written as a new plan document. */
export interface PreparedText {
  /** An issue's id, or the plan's path from the repository's root. */
  target: string;
  title: string;
  text: string;
}

export interface Prepared {
  drafts: PreparedText[];
  /** What the planner says of the drafts. */
  summary?: string;
  /** Null where the cost is unknown. */
  costUsd: number | null;
  /** The arguments with which `wave start` runs the tasks. */
  start: string[];
}

export interface PrepareOptions {
  issues?: string[];
  goal?: string;
  /**
   * Alone, the file or folder to make a plan of. With `goal`, where the plan goes.
   * A new plan is otherwise PLAN.md or, if that is taken, has a name from its title.
   */
  file?: string;
  executor?: string;
  model?: string;
  /** False runs the agent with the user's own rights. */
  sandbox?: boolean;
  /** The most that the planner may spend. The default is `budget.usd`. */
  budgetUsd?: number;
  /** Asked once, before anything is written. With no `confirm`, the drafts are written. */
  confirm?: (drafts: PreparedText[]) => Promise<boolean>;
  signal?: AbortSignal;
  progress?: (text: string) => void;
}

async function askPlanner(
  given: Project,
  options: PrepareOptions,
  work: Pick<PlannerRequest, 'subject' | 'faultsOf'>,
): ReturnType<typeof runPlanner> {
  const { executor, model, budgetUsd, signal = new AbortController().signal } = options;
  const project = withoutSandbox(given, { noSandbox: options.sandbox === false });
  await requireSandbox(project, options.progress);
  options.progress?.('An agent is studying the repository…');
  return step('The planner is at work', () =>
    runPlanner(project, { ...work, flags: { executor, model, budgetUsd }, signal }),
  );
}

async function agree({ confirm }: PrepareOptions, drafts: PreparedText[]): Promise<void> {
  if (confirm && !(await confirm(drafts))) throw new UsageError('Nothing was written.');
}

function gapsOf(plan: WavePlan, { id, files, risk }: RowSpec): Gaps {
  const text = plan.texts[id];
  return {
    files: files.length === 0,
    criteria: !text?.criteria.length || text.standsIn === true,
    blockers: plan.declared[id]?.length === 0,
    risk: risk === ORDINARY_RISK,
  };
}

/** The issues as they would be with the drafts, under the ids that their tracker uses. */
function completed(plan: WavePlan, result: PlannerResult): PlannerResult {
  const idOf = (typed: string): string => plan.rows.find(({ id }) => namesRow(typed, id))?.id ?? typed;
  const rows = plan.rows.map((row) => {
    const draft = result.rows.find(({ id }) => idOf(id) === row.id);
    const gaps = gapsOf(plan, row);
    return {
      id: row.id,
      title: row.title,
      description: '',
      check: null,
      risk: draft?.risk ?? row.risk,
      files: gaps.files ? (draft?.files ?? []) : row.files,
      criteria: gaps.criteria ? (draft?.criteria ?? []) : ['As its author wrote them'],
      waitsOn: gaps.blockers ? (draft?.waitsOn.map(idOf) ?? []) : row.waitsOn,
    };
  });
  return { ...result, rows };
}

async function prepareIssues(project: Project, issues: string[], options: PrepareOptions): Promise<Prepared> {
  const plan = await planWave(project, { issues });
  for (const { id, why } of plan.leftOut) options.progress?.(`${id} is left out: ${why}.`);
  if (plan.nothingToRun) throw new UsageError(plan.nothingToRun);
  const start = ['--issues', plan.rows.map(({ id }) => id).join(',')];
  const lacking = plan.rows.filter((row) => gapsOf(plan, row).files || gapsOf(plan, row).criteria);
  if (lacking.length === 0) return { drafts: [], costUsd: 0, start };

  const source = openSource(project.root, plan.source);
  await source.preflight();
  const { result, costUsd } = await askPlanner(project, options, {
    subject: { issues: plan.rows.map(({ id, title }) => ({ id, title, body: plan.texts[id]?.body ?? '' })) },
    faultsOf: (drafted) => planFaults(planDocument(completed(plan, drafted)), project.config),
  });
  const drafts = completed(plan, result).rows.flatMap((draft) => {
    const row = lacking.find(({ id }) => id === draft.id);
    return row ? [{ target: row.id, title: row.title, text: issueAddition(draft, gapsOf(plan, row)) }] : [];
  });
  if (result.summary.trim()) options.progress?.(`The planner says: ${result.summary}`);
  await agree(options, drafts);
  for (const { target, text } of drafts) await source.append(target, text);
  return { drafts, summary: result.summary, costUsd, start };
}

/** The first name that is free, or that holds this plan already: a repeat must not become a second wave. */
async function pathFor(root: string, title: string, text: string): Promise<{ path: string; isThere?: boolean }> {
  const stem = `PLAN-${slugOfWords(title) || 'new'}`;
  for (let number = 0; ; number++) {
    const path = join(root, ['PLAN.md', `${stem}.md`][number] ?? `${stem}-${number}.md`);
    if (!existsSync(path)) return { path };
    if (isSamePlan(await readTextFile(root, path).catch(() => ''), text)) return { path, isThere: true };
  }
}

async function prepareGoal(project: Project, goal: string, options: PrepareOptions): Promise<Prepared> {
  const { root, config } = project;
  if (options.file && existsSync(options.file)) throw new UsageError(`${options.file} exists. Name a new file.`);
  const { result, costUsd } = await askPlanner(project, options, {
    subject: { goal },
    faultsOf: (drafted) => planFaults(planDocument(drafted), config),
  });
  const text = planDocument(result);
  const { path, isThere } = options.file ? { path: resolve(options.file) } : await pathFor(root, result.title, text);
  const draft = { target: relative(root, path), title: result.title, text };
  await agree(options, [draft]);
  const { kept } = await writeNewFiles(root, { [draft.target]: draft.text });
  if (kept.length > 0 && !isThere) throw new UsageError(`${draft.target} has appeared meanwhile. Name a new file.`);
  return { drafts: [draft], costUsd, start: [relative('.', path)] };
}

async function prepareMaterial(project: Project, path: string, options: PrepareOptions): Promise<Prepared> {
  const { goal, unread } = await readMaterial(project.root, path);
  for (const note of unread) options.progress?.(note);
  return prepareGoal(project, goal, { ...options, file: undefined });
}

/** Has a read-only agent draft what ordinary issues lack, or a plan for a goal, file or folder. Needs no server. */
export async function prepare(project: Project, options: PrepareOptions): Promise<Prepared> {
  refuseInsideRun();
  const { issues, goal, file } = options;
  if (issues && goal === undefined && !file) return prepareIssues(project, issues, options);
  if (goal?.trim() && !issues) return prepareGoal(project, goal, options);
  if (file && goal === undefined && !issues) return prepareMaterial(project, file, options);
  throw new UsageError('Give either --issues A,B or --goal "what you want", or name a file or folder.');
}
