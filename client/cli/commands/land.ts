import { control } from '../../deciding.js';
import type { Call, Outcome } from '../command.js';
import { settledOutcome } from '../outcomes.js';
import { waveOrRow } from '../rows.js';
import { followWave } from '../starting.js';
import { currentProject } from '../terminal.js';

export async function run({ args, options: { overComments } }: Call<{ overComments?: boolean }>): Promise<Outcome> {
  const project = await currentProject();
  const [first, ...rest] = args;
  const found = first === undefined ? undefined : await waveOrRow(project, first);
  const [name, rows] = found?.isRow ? [found.wave, args] : [first, rest];
  const { wave } = await control(project, name, { action: 'land', rows: rows.length ? rows : undefined, overComments });
  return settledOutcome(await followWave(project, wave));
}
