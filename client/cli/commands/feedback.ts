import { oneLine } from '../../../domain/base/text.js';
import { describeRecord } from '../../../domain/views/documents/coordination.js';
import { isOpen } from '../../../domain/wave/coordination/records.js';
import { findQuestion, listQuestions, respond } from '../../act/coordinate.js';
import { required, subcommand, waveNumber } from '../choices.js';
import type { Call, Outcome } from '../command.js';
import { currentProject } from '../terminal.js';

type Flags = Partial<Record<'lane' | 'wave' | 'id' | 'response' | 'operator', string>> & { pending?: boolean };

export async function run({ args: [word, name], options }: Call<Flags>): Promise<Outcome> {
  const action = subcommand('feedback', word, ['list', 'show', 'respond']);
  const [project, choice] = [await currentProject(), { name, lane: options.lane, wave: waveNumber(options.wave) }];
  if (action === 'list') {
    const questions = (await listQuestions(project, choice)).filter((question) => !options.pending || isOpen(question));
    const lines = questions.map((question) => oneLine(`${question.wave}  ${describeRecord(question)}`));
    return { json: questions, text: lines.join('\n') || 'No agent has a question for you.' };
  }
  const id = required(options.id, `feedback ${action}`, '--id');
  const record =
    action === 'show'
      ? await findQuestion(project, choice, id)
      : await respond(
          project,
          choice,
          id,
          required(options.response, 'feedback respond', '--response'),
          options.operator,
        );
  return { json: record, text: describeRecord(record) };
}
