import { waveStatus } from '../../read/status.js';
import { createWave } from '../../start/wave.js';
import type { Call, Outcome } from '../command.js';
import { type DraftFlags, draftOptions } from '../drafting.js';
import { statusOutcome } from '../outcomes.js';
import { currentProject, progress } from '../terminal.js';

export async function run({ args, options }: Call<DraftFlags>): Promise<Outcome> {
  const project = await currentProject();
  const { name, attached } = await createWave(project, draftOptions(options, args));
  if (attached) progress(`Wave ${name} already has these rows.`);
  return statusOutcome(await waveStatus(project, name));
}
