import { readFile } from 'node:fs/promises';
import { UsageError } from '../../../domain/base/errors.js';
import { clip, listed } from '../../../domain/base/text.js';
import { builtFile } from '../../../worker/home/files.js';
import { defineCommand } from '../command.js';

/** The shells for which completion-scripts.ts writes a script, when Wave is built. */
const SHELLS = ['bash', 'zsh', 'fish'];

export const completionCommand = defineCommand({
  usage: 'completion <shell>',
  async run([typed]) {
    // The shell may be given as a path, as in $SHELL.
    const shell = typed.replace(/^.*\//, '').toLowerCase();
    if (!SHELLS.includes(shell))
      throw new UsageError(`There is no completion for "${clip(typed, 80)}". Name ${listed(SHELLS, 'or')}.`);
    const script = await readFile(builtFile(`completions/wave.${shell}`), 'utf8');
    return { json: { script }, text: script };
  },
});
