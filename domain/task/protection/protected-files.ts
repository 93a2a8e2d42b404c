// Protected files are those that decide whether a row passes: whatever its checks, its set-up, CI and the git hooks run
// or take their settings from. An agent that could edit them could make any check pass, so such an edit needs a
// person's approval. A file is protected by its name (by-name.ts), or because a command leads to it (reached-files.ts).
// In a manifest such as package.json only the checks' settings are protected, so a row can still add a dependency
// (manifests/). changes.ts applies all this to a row's change.

import { matchesFile } from '../../base/files.js';
import { shellWord } from '../../base/text.js';
import { belongsToCi, SHIPS } from '../../config/ci-files.js';
import type { Config } from '../../config/config.js';
import { ownAgentCommands } from '../../config/executors.js';
import { verifyCommands } from '../check-commands.js';
import { type Folder, topFolder } from '../commands/folder.js';
import { baseName } from '../commands/paths.js';
import type { RowSpec } from '../plan-row.js';
import { isFixture, isHook, isToolSettings, protectedByName } from './by-name.js';
import { toolSettingsIn } from './manifests/manifests.js';
import { type ReachCause, ReachedFiles } from './reached-files.js';

const NO_FILES = topFolder(new Map(), () => '');

const runBy = (who: string, sparesSources = false): ReachCause => ({
  what: `a script that ${who} runs`,
  sparesSources,
});

/** Follows the checks, and whatever else runs before a row lands, through one commit's files. */
export function followCommands(config: Config, checks: readonly string[], top: Folder): ReachedFiles {
  const reached = new ReachedFiles(config, top);
  for (const agent of ownAgentCommands(config.executors))
    reached.follow(agent.map(shellWord).join(' '), { what: "the agent's own program", sparesSources: false });
  for (const command of checks) reached.follow(command, runBy('a check'));
  reached.followTurbo(runBy('a check'));
  for (const command of config.worktree.setup) reached.follow(command, runBy('the set-up'));
  const { sharedFiles, plan, notify } = config;
  const others = [
    ...sharedFiles.map((file) => typeof file !== 'string' && file.regenerate),
    plan.readyCommand,
    notify?.command?.map(shellWord).join(' '),
  ];
  for (const command of others) if (command) reached.follow(command, runBy('Wave', true));
  reached.followInstall('.', runBy('an install'));
  for (const path of top.files) {
    const who = isHook(path) ? 'a git hook' : belongsToCi(path) && !SHIPS.test(path) && 'CI';
    if (who && /\.ya?ml$/.test(path)) reached.followData(top.data(path), runBy(who, true));
    else if (who && !/\.(md|json|txt)$/.test(path)) reached.script(path, runBy(who, true));
    else if (isToolSettings(path) || baseName(path) === 'conftest.py') reached.followSettings(path);
    else if (baseName(path) === 'setup.py' && !isFixture(path)) reached.script(path, runBy('an install', true));
    else if (baseName(path) === 'package.json' && !isFixture(path))
      reached.followSettings(path, toolSettingsIn(top.data(path)));
  }
  return reached;
}

/** The scripts that the checks themselves name. If one is missing, it is the row's task to write it. */
export function namedScripts(config: Config, checks: readonly string[]): string[] {
  const reached = new ReachedFiles(config, NO_FILES);
  for (const command of checks) reached.follow(command, runBy('a check'));
  return [...reached.files].flatMap(([path, what]) => (what === runBy('a check').what ? path : []));
}

/** Why a whole file is protected, in words. Null if it is not. */
export function protectedAs(config: Config, path: string, reached: ReadonlyMap<string, string>): string | null {
  if (matchesFile(config.review.protected, path)) return 'a path of review.protected';
  return protectedByName(path) ?? reached.get(path) ?? null;
}

const reachedIn = new WeakMap<Folder, Map<string, ReachedFiles>>();

/** The protected paths that a row owns by name. The start statement lists them. */
export function ownedProtected(config: Config, spec: RowSpec, top = NO_FILES): string[] {
  const checks = [...spec.checks, ...verifyCommands(config)];
  // A wave's rows mostly have the same checks, and following them reads many files.
  const known = reachedIn.get(top) ?? new Map<string, ReachedFiles>();
  const key = JSON.stringify([config, checks]);
  const reached = known.get(key) ?? followCommands(config, checks, top);
  if (top !== NO_FILES) reachedIn.set(top, known.set(key, reached));
  return spec.files.filter((path) => !/[*?{]|\/$/.test(path) && protectedAs(config, path, reached.files));
}
