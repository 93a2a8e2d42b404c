import { namesRow } from '../../../domain/base/ids.js';
import type { RowStatus } from '../../../domain/views/status.js';
import { hasEnded } from '../../../domain/views/watch-status.js';
import { control } from '../../act/control.js';
import type { Status } from '../../read/status.js';
import type { Call, Outcome } from '../command.js';
import { EXIT, settledOutcome, statusOutcome } from '../outcomes.js';
import { waveOrRow } from '../rows.js';
import { followWave } from '../starting.js';
import { currentProject } from '../terminal.js';

export async function run({ args, options: { overComments } }: Call<{ overComments?: boolean }>): Promise<Outcome> {
  const project = await currentProject();
  const [first, ...rest] = args;
  const found = first === undefined ? undefined : await waveOrRow(project, first);
  const [name, rows] = found?.isRow ? [found.wave, args] : [first, rest];
  const sent = await control(project, name, { action: 'land', rows: rows.length ? rows : undefined, overComments });
  if (!sent.rows) {
    const followed = await followWave(project, sent.wave);
    const outcome = settledOutcome(followed);
    const isLeft = followed.status.passedOver.some((id) => !rows.length || rows.some((typed) => namesRow(typed, id)));
    return isLeft && outcome.exitCode === 0 ? { ...outcome, exitCode: EXIT.needsPerson } : outcome;
  }

  // A watch takes more issues as these land, so it may not settle for hours.
  const left = ({ rows }: Status): RowStatus[] => rows.filter((row) => sent.rows?.includes(row.id) && !hasEnded(row));
  const followed = await followWave(project, sent.wave, (status) => status.settled || left(status).length === 0);
  const { status, interrupted } = followed;
  if (interrupted || status.fault) return settledOutcome(followed);
  return statusOutcome(status, left(status).length > 0 ? EXIT.needsPerson : 0);
}
