import { blocks } from '../../../domain/base/markdown.js';
import { count, listed } from '../../../domain/base/text.js';
import { waveStatus } from '../../read/status.js';
import { handoff } from '../../start/series/handoff.js';
import type { Call, Outcome } from '../command.js';
import { hints } from '../render/columns.js';
import { currentProject } from '../terminal.js';

export async function run({ args: [name] }: Call): Promise<Outcome> {
  const project = await currentProject();
  const made = await handoff(project, name);
  const { wave, branch, commit, changed, stories } = made;
  const lead = `Wave ${wave} ${changed ? 'is' : 'was already'} handed off, as ${commit.slice(0, 10)} on ${branch}.`;
  if (stories.length === 0) {
    const open = (await waveStatus(project, wave)).rows.filter(({ state }) => state === 'pr-created').length;
    const text = open
      ? blocks(`${lead} No task is left, and ${count(open, 'PR')} to land.`, hints([`wave land ${wave}`]))
      : `${lead} Nothing is left.`;
    return { json: made, text };
  }
  const text = blocks(`${lead} The next wave has ${listed(stories.map(({ id }) => id))}.`, hints(['wave reset']));
  return { json: made, text };
}
