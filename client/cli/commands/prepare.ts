import { blocks } from '../../../domain/base/markdown.js';
import { listed, oneLine, shellWord } from '../../../domain/base/text.js';
import { type PreparedText, prepare } from '../../start/prepare.js';
import { defineCommand } from '../command.js';
import { EXECUTOR, flag, ISSUES, listOf, MODEL, NO_SANDBOX, YES } from '../flags.js';
import { hints, indented } from '../render/columns.js';
import { configuredProject } from '../starting.js';
import { showingSteps } from '../steps.js';
import { confirm, interruptible, progress } from '../terminal.js';

export const prepareCommand = defineCommand({
  usage: 'prepare [file]',
  flags: [ISSUES, flag('--goal <text>', 'draft a plan for this'), YES, NO_SANDBOX, EXECUTOR, MODEL],
  async run([file], { issues, yes, ...flags }) {
    const project = await configuredProject({ issues: listOf(issues) });
    const show = async (drafts: PreparedText[]): Promise<boolean> => {
      for (const { target, title, text } of drafts) progress(`\n${target}: ${oneLine(title)}\n\n${indented(text)}\n`);
      return yes || confirm(issues ? 'Add these to the issues?' : 'Write this plan?');
    };
    const prepared = await interruptible((signal) =>
      showingSteps('Drafting', () =>
        prepare(project, { ...flags, file, issues: listOf(issues), confirm: show, signal, progress }),
      ),
    );
    const targets = listed(prepared.drafts.map(({ target }) => target));
    const text = blocks(
      targets ? `${issues ? 'Completed' : 'Wrote'} ${targets}.` : 'These issues lack nothing.',
      hints([`wave start ${prepared.start.map(shellWord).join(' ')}`]),
    );
    return { json: prepared, text };
  },
});
