import { blocks } from '../../../domain/base/markdown.js';
import { shellWord } from '../../../domain/base/text.js';
import { decisionCommand } from '../../../domain/row/advice.js';
import { decide } from '../../act/decide.js';
import { takeRow } from '../../act/take.js';
import { defineCommand } from '../command.js';
import { flag, REASON } from '../flags.js';
import { sentOutcome } from '../outcomes.js';
import { hints } from '../render/columns.js';
import { namedRows, wordsOf } from '../rows.js';
import { projectWithWaves } from '../terminal.js';

const UNCONTAINED = 'What you run there is outside the sandbox, on files that an agent wrote. Read `git diff` first.';

export const takeCommand = defineCommand({
  usage: 'take [name] [row]',
  flags: [flag('--done', 'hand it back, to be committed, checked and reviewed'), REASON],
  async run(args, { done, reason }) {
    const project = await projectWithWaves();
    const { name, rows } = await namedRows(project, wordsOf(args), 'wave take [WAVE] ROW [--done]', 1);
    if (done) {
      const decided = await decide(project, name, rows[0], { action: 'take', done, reason });
      return sentOutcome(decided, decided.did, `wave wait ${decided.wave}`);
    }
    const taken = await takeRow(project, name, rows[0]);
    const steps = [`cd ${shellWord(taken.worktree)}`, ...(taken.resume ? [taken.resume] : [])];
    const back = `cd ${shellWord(project.root)} && ${decisionCommand(taken.wave, taken.row, 'take')}`;
    return { json: taken, text: blocks(taken.did, taken.wasContained && UNCONTAINED, hints([...steps, back])) };
  },
});
