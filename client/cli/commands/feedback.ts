import { oneLine } from '../../../domain/base/text.js';
import { describeRecord } from '../../../domain/views/documents/coordination.js';
import { isOpen } from '../../../domain/wave/coordination/records.js';
import { findQuestion, listQuestions, respond } from '../../act/coordinate.js';
import { defineCommand } from '../command.js';
import { flag, required, subcommand, WAVE_FILE_FLAGS, waveNumber } from '../flags.js';
import { projectWithWaves } from '../terminal.js';

export const feedbackCommand = defineCommand({
  usage: 'feedback <list|show|respond> [name]',
  flags: [
    ...WAVE_FILE_FLAGS,
    flag('--pending', 'only the unanswered'),
    flag('--id <id>', 'the question'),
    flag('--response <text>', 'your answer'),
    flag('--operator <name>', 'who answers'),
  ],
  async run([word, name], flags) {
    const action = subcommand('feedback', word, ['list', 'show', 'respond']);
    const [project, choice] = [await projectWithWaves(), { name, lane: flags.lane, wave: waveNumber(flags.wave) }];
    if (action === 'list') {
      const questions = (await listQuestions(project, choice)).filter((question) => !flags.pending || isOpen(question));
      const lines = questions.map((question) => oneLine(`${question.wave}  ${describeRecord(question)}`));
      return { json: questions, text: lines.join('\n') || 'No agent has a question for you.' };
    }
    const id = required(flags.id, `feedback ${action}`, '--id');
    const record =
      action === 'show'
        ? await findQuestion(project, choice, id)
        : await respond(
            project,
            choice,
            id,
            required(flags.response, 'feedback respond', '--response'),
            flags.operator,
          );
    return { json: record, text: describeRecord(record) };
  },
});
