import { rowDiff } from '../../read/logs.js';
import type { Call, Outcome } from '../command.js';
import { namedRows } from '../rows.js';
import { currentProject } from '../terminal.js';

export async function run({ args }: Call): Promise<Outcome> {
  const project = await currentProject();
  const { name, rows } = await namedRows(project, args, 'wave diff [WAVE] ROW', 1);
  const diff = await rowDiff(project, name, rows[0]);
  return { json: diff, text: diff.patch.replace(/\n$/, '') };
}
