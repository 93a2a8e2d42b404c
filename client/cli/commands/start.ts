import type { Project } from '../../../adapters/project/project.js';
import { UsageError } from '../../../domain/base/errors.js';
import { blocks } from '../../../domain/base/markdown.js';
import { waveStatus } from '../../read/status.js';
import { dryRun } from '../../start/dry-run.js';
import { namesTasks } from '../../start/intent.js';
import { type StartOptions, type Statement, startWave } from '../../start/wave.js';
import type { Call, Outcome } from '../command.js';
import { type DraftFlags, draftOptions } from '../drafting.js';
import { configuredProject } from '../first-wave.js';
import { planJson, renderPlan } from '../render/plan.js';
import { followStarted, stated } from '../starting.js';
import { isWaveWord } from '../tasks.js';
import { currentProject, interruptible, isInteractive, progress } from '../terminal.js';

type Flags = DraftFlags & Omit<StartOptions, keyof DraftFlags> & { detach?: boolean; dryRun?: boolean; goal?: string };

function suggestTrial({ first, plan }: Statement): void {
  if (first && plan.rows.length > 2 && plan.source.kind !== 'sentences')
    progress("This is the project's first wave. Two rows make a good trial: --limit 2");
}

async function preview(project: Project, options: StartOptions, draft: string | undefined): Promise<Outcome> {
  const { plan, ...written } = await dryRun(project, { ...options, draft });
  const text = blocks(
    renderPlan(plan),
    `Nothing was started. The briefs and launch-preview.json are in ${written.folder}`,
  );
  return { json: { ...planJson(plan), ...written }, text };
}

/** Has the planner write a plan for the goal, and returns its path. The statement that follows is the one question. */
async function planFor(project: Project, { goal, executor, model, budgetUsd, sandbox, yes }: Flags): Promise<string[]> {
  if (!yes && !isInteractive()) throw new UsageError('There is no terminal to ask "Start it?". Pass --yes to say yes.');
  const { prepare } = await import('../../start/prepare.js');
  const { start } = await interruptible((signal) =>
    prepare(project, { goal, executor, model, budgetUsd, sandbox, signal, progress }),
  );
  progress(`Wrote ${start.join(' ')}. \`wave start\` takes that file, as it is or after your edits.`);
  return start;
}

export async function run({ args, options: flags }: Call<Flags>): Promise<Outcome> {
  const [first = ''] = args;
  const wave = args.length === 1 && isWaveWord(first) ? first : undefined;
  const given: StartOptions = draftOptions(flags, wave ? [] : args);
  if (wave && (namesTasks(given) || (flags.name ?? wave) !== wave))
    throw new UsageError(`"${wave}" is no file, so it names a wave, which has its own name and issues.`);
  if (flags.goal !== undefined && (wave || namesTasks(given) || flags.dryRun))
    throw new UsageError('--goal has an agent write the plan, so it takes no other task, and no --dry-run.');
  const project = wave || flags.dryRun ? await currentProject() : await configuredProject(given, flags);
  const [file = given.file] = flags.goal === undefined ? [] : await planFor(project, flags);
  const options = { ...given, file, ...(wave && { name: wave }) };
  if (flags.dryRun) return preview(project, options, wave);
  // A mistyped name must not start a new wave.
  if (wave && (await waveStatus(project, wave)).series)
    return followStarted(project, { name: wave, attached: true }, flags.detach);

  const started = await stated({ yes: flags.yes, advise: suggestTrial }, (hooks) =>
    startWave(project, { ...options, ...hooks }),
  );
  return followStarted(project, started, flags.detach);
}
