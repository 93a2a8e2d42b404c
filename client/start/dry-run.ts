import { join, resolve } from 'node:path';
import { briefText } from '../../adapters/agents/brief-text.js';
import type { Invocation } from '../../adapters/agents/executors/executor.js';
import { previewAgent } from '../../adapters/agents/run-agent.js';
import { resolveCommit } from '../../adapters/git/repository.js';
import type { Project } from '../../adapters/project/project.js';
import { planWave, type WavePlan } from '../../adapters/sources/plan-wave.js';
import { surveyRepository } from '../../adapters/sources/repositories.js';
import { saveText } from '../../adapters/system/files.js';
import { redact, redactedJson } from '../../adapters/system/secrets/secrets.js';
import { placeOf } from '../../adapters/worktrees/place/place.js';
import { chooseAgents } from '../../domain/agents/choice.js';
import type { AgentChoice } from '../../domain/agents/outcome.js';
import { publicName, roleOf } from '../../domain/agents/roles.js';
import { checkNames } from '../../domain/base/ids.js';
import { reviewerBrief } from '../../domain/briefs/reviewer.js';
import { workerBrief } from '../../domain/briefs/worker.js';
import type { DocsRequest } from '../../domain/sources/common/library-docs.js';
import { waveFileSettings } from '../../domain/sources/wave-file/settings.js';
import { expectedChecks } from '../../domain/task/check-commands.js';
import { recipeOf } from '../../domain/task/compile-recipe.js';
import type { RowSpec, RowText } from '../../domain/task/plan-row.js';
import { PROJECTIONS } from '../../domain/views/documents/paths.js';
import { findWave } from '../../history/waves/registry.js';
import { withServer } from '../session/service.js';
import { defaultName, requireRunnable } from './intent.js';
import { flagsOf, type StartOptions } from './statement.js';

export interface LaunchPreview extends AgentChoice, Omit<Invocation, 'stdin'> {
  wave: string;
  row: string;
  role: string;
  cwd: string;
  fallbacks: string[];
  tags?: string[];
  /** The library docs that a real run would fetch. */
  context7?: DocsRequest;
  /** The path of the agent's brief, from the repository's root. */
  brief: string;
}

interface Previewed {
  name: string;
  plan: WavePlan;
  anchor: string;
  /** Goes before each brief's file name. */
  prefix: string;
}

export interface DryRun {
  name: string;
  folder: string;
  plan: WavePlan;
  launches: LaunchPreview[];
}

async function previewRow(
  project: Project,
  wave: Previewed,
  spec: RowSpec,
  options: StartOptions,
): Promise<LaunchPreview[]> {
  const { root, config } = project;
  const { name, plan, anchor, prefix } = wave;
  const place = placeOf(root, { wave: name, run: 'dry-run', row: spec.id });
  const text = plan.texts[spec.id] as RowText;
  const input = {
    wave: name,
    spec,
    text,
    rows: plan.rows,
    iteration: 1,
    anchor,
    scratch: place.scratch,
    guidance: { answers: [], rulings: [] },
  };
  const inspection = {
    head: "the Worker's commit",
    changedCount: 0,
    changed: [],
    conflictMarkers: [],
    forbidden: [],
    contested: [],
    outside: [],
  };
  const briefs = {
    worker: workerBrief({ ...input, checks: expectedChecks(config, spec), findings: [] }),
    reviewer: reviewerBrief({
      ...input,
      inspection,
      checks: [],
      report: null,
      diffFile: join(place.scratch, 'change.diff'),
    }),
  };
  const isReviewed = recipeOf(spec).reviewed === 'always';
  const launches: LaunchPreview[] = [];
  for (const role of [roleOf(spec), ...(isReviewed ? ['reviewer' as const] : [])]) {
    const choices = chooseAgents({ config, role, row: spec, flags: flagsOf(options) });
    const [choice, ...fallbacks] = choices as [AgentChoice, ...AgentChoice[]];
    const brief = await briefText(root, config, role, role === 'reviewer' ? briefs.reviewer : briefs.worker);
    const path = `${prefix}${spec.id}-${publicName(role)}.md`;
    await saveText(resolve(root, path), redact(brief));
    const task = { id: spec.id, title: spec.title, files: spec.files, ...text, anchor, findings: [], answers: [] };
    const cwd = role === 'reviewer' ? place.probe : place.worktree;
    const dir = join(place.runs, role);
    launches.push({
      wave: name,
      row: spec.id,
      role: publicName(role),
      ...choice,
      fallbacks: fallbacks.map(({ executor }) => executor),
      tags: spec.agent?.tags,
      context7: waveFileSettings(config).context7?.enabled === false ? undefined : plan.docs?.[spec.id],
      ...previewAgent({ dir, role, choice, config, root, cwd, brief, task, env: {}, extraDirs: [place.scratch] }),
      brief: path,
    });
  }
  return launches;
}

/** Writes the briefs of these waves, and one launch-preview.json, into a folder that git ignores. */
export async function previewPlans(
  project: Project,
  folder: string,
  waves: readonly Pick<Previewed, 'name' | 'plan'>[],
  options: StartOptions,
): Promise<LaunchPreview[]> {
  // A repository that has just been scaffolded has no commit yet.
  const anchor = (await resolveCommit(project.root, 'HEAD')) ? (await surveyRepository(project)).anchor : 'HEAD';
  const previews: LaunchPreview[] = [];
  for (const { name, plan } of waves) {
    const prefix = plan.source.kind === 'wave-file' ? `${folder}/prompts/wave-${plan.source.number}-` : `${folder}/`;
    for (const spec of plan.rows.filter(({ part }) => part?.role !== 'delivery'))
      previews.push(...(await previewRow(project, { name, plan, anchor, prefix }, spec, options)));
  }
  const text = redactedJson(previews);
  await saveText(resolve(project.root, folder, '.gitignore'), '*\n');
  await saveText(resolve(project.root, folder, 'launch-preview.json'), `${text}\n`);
  return JSON.parse(text);
}

/** Writes each agent's brief and command line under `.wave/`, and starts nothing. Only a draft needs the server. */
export async function dryRun(project: Project, options: StartOptions & { draft?: string } = {}): Promise<DryRun> {
  checkNames(options);
  const spine = options.draft && (await withServer(project, (client) => findWave(client, project, options.draft)));
  const draft = spine ? { source: spine.wave.source, rows: spine.plan.rows.map(({ id }) => id) } : undefined;
  const plan = await planWave(project, { ...options, draft });
  requireRunnable(plan);
  const name = options.name ?? defaultName(plan);
  const folder = `${PROJECTIONS}/dry-run/${name}`;
  return { name, folder, plan, launches: await previewPlans(project, folder, [{ name, plan }], options) };
}
