import { reportWave } from '../../page/report.js';
import type { Call, Outcome } from '../command.js';
import { currentProject } from '../terminal.js';

export async function run({ args: [name], options }: Call<{ out?: string }>): Promise<Outcome> {
  const report = await reportWave(await currentProject(), name, options);
  return { json: report, text: report.path };
}
