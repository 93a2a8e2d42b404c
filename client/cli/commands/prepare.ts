import { blocks } from '../../../domain/base/markdown.js';
import { listed, oneLine, shellWord } from '../../../domain/base/text.js';
import { type PreparedText, type PrepareOptions, prepare } from '../../start/prepare.js';
import { listOf } from '../choices.js';
import type { Call, Outcome } from '../command.js';
import { hints, indented } from '../render/columns.js';
import { confirm, currentProject, interruptible, progress } from '../terminal.js';

type Flags = Pick<PrepareOptions, 'goal' | 'executor' | 'model' | 'sandbox'> & { issues?: string; yes?: boolean };

export async function run({ args: [file], options: { issues, yes, ...flags } }: Call<Flags>): Promise<Outcome> {
  const project = await currentProject();
  const show = async (drafts: PreparedText[]): Promise<boolean> => {
    for (const { target, title, text } of drafts) progress(`\n${target}: ${oneLine(title)}\n\n${indented(text)}\n`);
    return yes || confirm(issues ? 'Add these to the issues?' : 'Write this plan?');
  };
  const prepared = await interruptible((signal) =>
    prepare(project, { ...flags, file, issues: listOf(issues), confirm: show, signal, progress }),
  );
  const targets = listed(prepared.drafts.map(({ target }) => target));
  const text = blocks(
    targets ? `${issues ? 'Completed' : 'Wrote'} ${targets}.` : 'These issues lack nothing.',
    hints([`wave start ${prepared.start.map(shellWord).join(' ')}`]),
  );
  return { json: prepared, text };
}
