import { namesRow } from '../../../domain/base/ids.js';
import { type RowStatus, resumeCommands } from '../../../domain/views/status.js';
import { hasEnded } from '../../../domain/views/watch-status.js';
import { control } from '../../act/control.js';
import { type Status, waveStatus } from '../../read/status.js';
import { defineCommand } from '../command.js';
import { amountFlag, flag } from '../flags.js';
import { followWave } from '../live.js';
import { EXIT, sentOutcome, settledOutcome, statusOutcome } from '../outcomes.js';
import { waveOrRow, wordsOf } from '../rows.js';
import { projectWithWaves } from '../terminal.js';

export const pauseCommand = defineCommand({
  usage: 'pause [name]',
  async run([name]) {
    const sent = await control(await projectWithWaves(), name, { action: 'pause' });
    return sentOutcome(sent, 'Paused: running agents finish, and no new one starts.', `wave resume ${sent.wave}`);
  },
});

export const resumeCommand = defineCommand({
  usage: 'resume [name]',
  flags: [amountFlag('--budget-usd <usd>', 'the new budget')],
  async run([name], { budgetUsd }) {
    const project = await projectWithWaves();
    const sent = await control(project, name, { action: 'resume', budgetUsd });
    if (sent.applied && (await waveStatus(project, sent.wave)).halted === 'budget')
      return sentOutcome(
        sent,
        'Its budget is still spent, so no agent starts.',
        ...resumeCommands(sent.wave, 'budget'),
      );
    return sentOutcome(sent, 'Resumed.', `wave wait ${sent.wave}`);
  },
});

export const cancelCommand = defineCommand({
  usage: 'cancel [name]',
  async run([name]) {
    const sent = await control(await projectWithWaves(), name, { action: 'cancel' });
    return sentOutcome(
      sent,
      'Cancelled: what was unfinished is parked, with its work saved.',
      `wave status ${sent.wave}`,
    );
  },
});

export const landCommand = defineCommand({
  usage: 'land [name] [rows...]',
  flags: [flag('--over-comments', 'also over requests for changes and line comments')],
  async run([first, rest], { overComments }) {
    const project = await projectWithWaves();
    const found = first === undefined ? undefined : await waveOrRow(project, first);
    const [name, rows] = found?.isRow ? [found.wave, wordsOf([first, rest])] : [first, rest];
    const sent = await control(project, name, { action: 'land', rows: rows.length ? rows : undefined, overComments });
    if (!sent.rows) {
      const followed = await followWave(project, sent.wave);
      const outcome = settledOutcome(followed);
      const isLeft = followed.status.passedOver.some((id) => !rows.length || rows.some((typed) => namesRow(typed, id)));
      return isLeft && outcome.exitCode === 0 ? { ...outcome, exitCode: EXIT.needsPerson } : outcome;
    }

    // A watch takes more issues as rows land, so it may not settle for hours.
    const left = ({ rows }: Status): RowStatus[] => rows.filter((row) => sent.rows?.includes(row.id) && !hasEnded(row));
    const followed = await followWave(project, sent.wave, {
      until: (status) => status.settled || left(status).length === 0,
    });
    const { status, interrupted } = followed;
    if (interrupted || status.fault) return settledOutcome(followed);
    return statusOutcome(status, left(status).length > 0 ? EXIT.needsPerson : 0);
  },
});
