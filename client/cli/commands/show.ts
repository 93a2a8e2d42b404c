import { blocks } from '../../../domain/base/markdown.js';
import { rowDiff } from '../../read/logs.js';
import { showRow } from '../../read/row.js';
import type { Call, Outcome } from '../command.js';
import { renderStory } from '../render/story.js';
import { namedRows } from '../rows.js';
import { currentProject } from '../terminal.js';

export async function run({ args, options }: Call<{ diff?: boolean }>): Promise<Outcome> {
  const project = await currentProject();
  const { name, rows } = await namedRows(project, args, 'wave show [WAVE] ROW', 1);
  const story = await showRow(project, name, rows[0]);
  const patch = options.diff && story.branch ? (await rowDiff(project, story.wave, story.id)).patch : undefined;
  return { json: { ...story, patch }, text: blocks(patch?.trimEnd(), renderStory(story)) };
}
