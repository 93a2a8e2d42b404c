import { rowName } from '../../../domain/base/ids.js';
import { listed } from '../../../domain/base/text.js';
import { type AddOptions, addRows, type Joining } from '../../start/add.js';
import { listOf } from '../choices.js';
import type { Call, Outcome } from '../command.js';
import { sentOutcome } from '../outcomes.js';
import { renderJoining } from '../render/statement.js';
import { isWaveWord, namedTasks } from '../tasks.js';
import { confirm, currentProject, progress } from '../terminal.js';

type Flags = Omit<AddOptions, 'issues' | 'after'> & { issues?: string; after?: string; yes?: boolean };

export async function run({ args, options: { issues, after, yes, ...flags } }: Call<Flags>): Promise<Outcome> {
  const [first = '', ...rest] = args;
  const isNamed = flags.name === undefined && isWaveWord(first) && !rest.some(isWaveWord);
  const tasks = namedTasks(isNamed ? rest : args, issues);
  const agree = async (joining: Joining): Promise<boolean> => {
    progress(renderJoining(joining));
    return yes || confirm(joining.plan.rows.length > 1 ? 'Add them?' : 'Add it?');
  };
  const added = await addRows(await currentProject(), {
    ...{ ...flags, ...tasks, ...(isNamed && { name: first }) },
    ...{ after: listOf(after), confirm: agree, unasked: yes, progress },
  });
  const names = listed(added.rows.map(({ id }) => rowName(id)));
  const effect = names
    ? `${names} joined wave ${added.wave}.`
    : `Wave ${added.wave} has these tasks, or they are done.`;
  return sentOutcome(added, effect, `wave wait ${added.wave}`);
}
