import type { Project } from '../../../adapters/project/project.js';
import { UsageError } from '../../../domain/errors.js';
import { blocks } from '../../../domain/markdown.js';
import { dryRun } from '../../start/dry-run.js';
import { looksLikeFile } from '../../start/intent.js';
import { type StartOptions, type Statement, startWave } from '../../start/wave.js';
import { waveStatus } from '../../watching.js';
import type { Call, Outcome } from '../command.js';
import { type DraftFlags, draftOptions } from '../drafting.js';
import { planJson, renderPlan } from '../render/plan.js';
import { followStarted, stated } from '../starting.js';
import { currentProject, progress } from '../terminal.js';

type Flags = DraftFlags & Omit<StartOptions, keyof DraftFlags> & { detach?: boolean; dryRun?: boolean };

function suggestTrial({ first, plan }: Statement): void {
  if (first && plan.rows.length > 2)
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

export async function run({ args: [target], options: flags }: Call<Flags>): Promise<Outcome> {
  const project = await currentProject();
  const wave = target === undefined || looksLikeFile(target) ? undefined : target;
  if (wave && (flags.issues !== undefined || (flags.name ?? wave) !== wave)) {
    throw new UsageError(`"${wave}" is no file, so it names a wave, which has its own name and issues.`);
  }
  const options: StartOptions = { ...draftOptions(flags), ...(wave ? { name: wave } : { file: target }) };
  if (flags.dryRun) return preview(project, options, wave);
  // A mistyped name must not start a new wave.
  if (wave && (await waveStatus(project, wave)).series)
    return followStarted(project, { name: wave, attached: true }, flags.detach);

  const started = await stated({ yes: flags.yes, advise: suggestTrial }, (hooks) =>
    startWave(project, { ...options, ...hooks }),
  );
  return followStarted(project, started, flags.detach);
}
