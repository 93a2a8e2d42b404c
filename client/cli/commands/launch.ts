import { UsageError } from '../../../domain/base/errors.js';
import { blocks } from '../../../domain/base/markdown.js';
import { laneStatus } from '../../read/lane-status.js';
import { dryRunLane, type LaunchOptions, launchLane } from '../../start/series/lane.js';
import { waveNumber } from '../choices.js';
import type { Call, Outcome } from '../command.js';
import { keepPlain } from '../live.js';
import { renderLane } from '../render/lane.js';
import { planJson, renderPlan } from '../render/plan.js';
import { followStarted, stated } from '../starting.js';
import { currentProject, progress } from '../terminal.js';

type LaunchFlags = Omit<LaunchOptions, 'startWave' | 'endWave'> &
  Partial<Record<'startWave' | 'endWave', string>> &
  Partial<Record<'autoNext' | 'dryRun' | 'dashboard' | 'reconcileStatus' | 'detach', boolean>>;

export async function run({ options: flags }: Pick<Call<LaunchFlags>, 'options'>): Promise<Outcome> {
  if (flags.autoNext && flags.startWave !== undefined)
    throw new UsageError('--auto-next finds the first wave itself. Give it or --start-wave, not both.');
  const options: LaunchOptions = {
    ...flags,
    startWave: waveNumber(flags.startWave, '--start-wave'),
    endWave: waveNumber(flags.endWave, '--end-wave'),
    progress,
  };
  const project = await currentProject();
  if (flags.dryRun) {
    const { plans, ...written } = await dryRunLane(project, options);
    const where = `Nothing was started. The prompts and launch-preview.json are in ${written.folder}`;
    return { json: { ...written, waves: plans.map(planJson) }, text: blocks(...plans.map(renderPlan), where) };
  }

  if (flags.dashboard === false) keepPlain();
  const started =
    !flags.reconcileStatus && (await stated({ yes: true }, (hooks) => launchLane(project, { ...options, ...hooks })));
  if (started) return followStarted(project, started, flags.detach);
  const status = await laneStatus(project, options);
  const idle = !flags.reconcileStatus && 'No wave is left to run. To run one again: wave start FILE';
  return { json: status, text: blocks(renderLane(status), idle) };
}
