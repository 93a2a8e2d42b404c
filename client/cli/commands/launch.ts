import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../../../adapters/project/project.js';
import { waveFilesOf } from '../../../adapters/sources/wave-files/lanes.js';
import { UsageError } from '../../../domain/base/errors.js';
import { blocks } from '../../../domain/base/markdown.js';
import { resolveLane } from '../../../domain/sources/wave-file/settings.js';
import { laneStatus } from '../../read/lane-status.js';
import { startCampaign } from '../../start/series/campaign.js';
import { dryRunLane, type LaunchOptions, launchLane } from '../../start/series/lane.js';
import { type CommandOutcome, defineCommand, type FlagValues } from '../command.js';
import {
  ALLOW_RED,
  BUDGET,
  countFlag,
  DETACH,
  flag,
  ISSUES,
  LANE,
  listOf,
  NAME_FLAGS,
  NO_SANDBOX,
  RUN_FLAGS,
  waveNumber,
} from '../flags.js';
import { renderLane } from '../render/lane.js';
import { planJson, renderPlan } from '../render/plan.js';
import { configuredProject, followStarted, startConfirmed } from '../starting.js';
import { draftOptions } from '../tasks.js';
import { currentProject, progress } from '../terminal.js';

/** Flags of wave-orchestration's for things that Wave does another way. Scripts that pass them still run. */
const RETIRED_FLAGS = [
  ...['--timeout-minutes <value>', '--max-retries-per-wave <value>', '--max-attempts-per-wave <value>'],
  ...['--agent-rate-limit-retries <value>', '--agent-launch-stagger-ms <value>'],
  ...['--agent-rate-limit-base-delay-seconds <value>', '--agent-rate-limit-max-delay-seconds <value>'],
  ...['--terminal-surface <value>', '--keep-sessions', '--cleanup-sessions', '--keep-terminals'],
  ...['--orchestrator-id <value>', '--orchestrator-board <value>', '--no-orchestrator-board'],
  ...['--coordination-note <value>', '--resident-orchestrator', '--resume-control-state', '--no-telemetry'],
  ...['--state-file <value>', '--manifest-out <value>'],
];

const WAVE_FILE_AGENT_FLAGS = [
  flag('--codex-sandbox <mode>', "Codex's sandbox, for the agents of a wave file that name none"),
  flag('--no-context7', 'fetch no library docs for a wave file'),
] as const;

const LAUNCH_FLAGS = [
  LANE,
  flag('--start-wave <number>', 'the first wave (default: the first that is not done)'),
  flag('--end-wave <number>', 'the last wave (default: the last file)'),
  flag('--auto-next', 'start at the first wave that is not done'),
  flag('--executor <id>', 'for the agents that name none. With local, a smoke run with no model'),
  ...WAVE_FILE_AGENT_FLAGS,
  flag('--dry-run', 'write the prompts and launch-preview.json, and start nothing'),
  flag('--no-dashboard', 'print plain lines in place of the live table'),
  flag('--reconcile-status', 'show how far each wave has come, and start nothing'),
  DETACH,
  countFlag('--parallel <n>', 'agents at work at once'),
  BUDGET,
  ALLOW_RED,
  NO_SANDBOX,
] as const;

async function launch(flags: Partial<FlagValues<typeof LAUNCH_FLAGS>> & { land?: boolean }): Promise<CommandOutcome> {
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

  const started =
    !flags.reconcileStatus &&
    (await startConfirmed({ yes: true }, (hooks) => launchLane(project, { ...options, ...hooks })));
  if (started) return followStarted(project, started, { detach: flags.detach, plain: flags.dashboard === false });
  const status = await laneStatus(project, options);
  const idle = !flags.reconcileStatus && 'No wave is left to run. To run one again: wave start FILE';
  return { json: status, text: blocks(renderLane(status), idle) };
}

export const launchCommand = defineCommand({
  usage: 'launch',
  flags: LAUNCH_FLAGS,
  retired: [...RETIRED_FLAGS, '--yes'],
  run: (_, flags) => launch(flags),
});

async function runsWaveFiles({ root, config }: Project, lane: string | undefined): Promise<boolean> {
  const hasPlan = config.plan.path !== undefined || existsSync(join(root, 'PLAN.md'));
  return (lane !== undefined || !hasPlan) && (await waveFilesOf(root, resolveLane(config, lane))).length > 0;
}

export const autonomousCommand = defineCommand({
  usage: 'autonomous [file]',
  flags: [
    ISSUES,
    ...NAME_FLAGS,
    ...RUN_FLAGS,
    BUDGET,
    countFlag('--max-waves <n>', 'end after this many waves'),
    ...WAVE_FILE_AGENT_FLAGS,
  ],
  retired: [...RETIRED_FLAGS, '--dashboard'],
  async run([file], flags) {
    const project = await configuredProject({ issues: listOf(flags.issues) });
    if (file === undefined && flags.issues === undefined && (await runsWaveFiles(project, flags.lane)))
      return launch({ ...flags, land: true });
    const started = await startConfirmed(flags, (hooks) =>
      startCampaign(project, { ...draftOptions(flags), ...hooks, file }),
    );
    return followStarted(project, started, flags);
  },
});
