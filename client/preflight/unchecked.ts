import type { Project } from '../../adapters/project/project.js';
import { proposeCommands } from '../../adapters/project/propose.js';
import { clip, listed } from '../../domain/base/text.js';
import { CONFIG_FILE } from '../../domain/config/config.js';
import { expectedChecks } from '../../domain/task/check-commands.js';
import type { RowSpec } from '../../domain/task/plan-row.js';

const isProse = (file: string): boolean => /\.(md|rst|adoc)$|^docs?\//i.test(file);

/** Tells of the rows whose code nothing would compile or test, with the line that gives them a check. */
export async function uncheckedNotes({ root, config }: Project, rows: readonly RowSpec[]): Promise<string[]> {
  const unchecked = rows.filter(
    (row) =>
      !row.repo && (row.files.length === 0 || !row.files.every(isProse)) && expectedChecks(config, row).length === 0,
  );
  if (unchecked.length === 0 || config.verify.merge?.length) return [];
  const { setup, profiles } = await proposeCommands(root);
  const found = profiles.flatMap(({ commands }) => commands);
  const profile = `{ "commands": ${JSON.stringify(found.length > 0 ? found : ['YOUR TEST COMMAND'])} }`;
  const needsSetUp = found.length > 0 && setup.length > 0 && config.worktree.setup.length === 0;
  const remedy =
    config.verify.profiles.length > 0
      ? `add this to verify.profiles in ${CONFIG_FILE}:\n  ${profile}`
      : `set this in ${CONFIG_FILE}:\n${needsSetUp ? `  "worktree": { "setup": ${JSON.stringify(setup)} },\n` : ''}  "verify": { "profiles": [${profile}] }`;
  const ids = clip(listed(unchecked.map(({ id }) => id)), 100);
  return [
    `Warning: no check will run on ${ids}, so code that does not even compile could land. To have one, ${remedy}`,
  ];
}
