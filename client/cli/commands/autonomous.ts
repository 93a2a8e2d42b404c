import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../../../adapters/project/project.js';
import { waveFilesOf } from '../../../adapters/sources/wave-files/lanes.js';
import { resolveLane } from '../../../domain/config/lanes.js';
import { type CampaignOptions, startCampaign } from '../../start/series/campaign.js';
import type { Call, Outcome } from '../command.js';
import { type DraftFlags, draftOptions } from '../drafting.js';
import { followStarted, stated } from '../starting.js';
import { currentProject } from '../terminal.js';
import { run as launch } from './launch.js';

type Flags = DraftFlags & Omit<CampaignOptions, keyof DraftFlags> & { detach?: boolean };

async function runsWaveFiles({ root, config }: Project, lane: string | undefined): Promise<boolean> {
  const hasPlan = config.plan.path !== undefined || existsSync(join(root, 'PLAN.md'));
  return (lane !== undefined || !hasPlan) && (await waveFilesOf(root, resolveLane(config, lane))).length > 0;
}

export async function run({ args: [file], options: flags }: Call<Flags>): Promise<Outcome> {
  const project = await currentProject();
  if (file === undefined && flags.issues === undefined && (await runsWaveFiles(project, flags.lane)))
    return launch({ options: { ...flags, land: true } });
  const started = await stated(flags, (hooks) => startCampaign(project, { ...draftOptions(flags), ...hooks, file }));
  return followStarted(project, started, flags.detach);
}
