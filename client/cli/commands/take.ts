import { blocks } from '../../../domain/base/markdown.js';
import { shellWord } from '../../../domain/base/text.js';
import { decisionCommand } from '../../../domain/row/advice.js';
import { decide } from '../../act/decide.js';
import { takeRow } from '../../act/take.js';
import type { Call, Outcome } from '../command.js';
import { sentOutcome } from '../outcomes.js';
import { hints } from '../render/columns.js';
import { namedRows } from '../rows.js';
import { currentProject } from '../terminal.js';

const UNCONTAINED = 'What you run there is outside the sandbox, on files that an agent wrote. Read `git diff` first.';

export async function run({
  args,
  options: { done, reason },
}: Call<{ done?: boolean; reason?: string }>): Promise<Outcome> {
  const project = await currentProject();
  const {
    name,
    rows: [row],
  } = await namedRows(project, args, 'wave take [WAVE] ROW [--done]', 1);
  if (done) {
    const decided = await decide(project, name, row, { action: 'take', done, reason });
    return sentOutcome(decided, decided.did, `wave wait ${decided.wave}`);
  }
  const taken = await takeRow(project, name, row);
  const steps = [`cd ${shellWord(taken.worktree)}`, ...(taken.resume ? [taken.resume] : [])];
  const back = `cd ${shellWord(project.root)} && ${decisionCommand(taken.wave, taken.row, 'take')}`;
  return { json: taken, text: blocks(taken.did, taken.wasContained && UNCONTAINED, hints([...steps, back])) };
}
