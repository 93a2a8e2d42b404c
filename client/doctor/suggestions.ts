import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { deliveryKind } from '../../adapters/forges/origin.js';
import type { Project } from '../../adapters/project/project.js';
import { proposeCommands } from '../../adapters/project/propose.js';
import { findChangelogs, sharedFilesWith } from '../../adapters/project/shared-files.js';
import { Config } from '../../domain/config.js';
import { CONFIG_FILE } from '../../domain/config-file.js';
import { FORGE_KINDS } from '../../domain/descriptors/services.js';

export interface Suggestion {
  /** With dots between its parts, as in `review.proveTests`. */
  key: string;
  value: unknown;
  why: string;
}

/** Any value counts as the user's choice, so `false` declines a suggestion. */
const unlessSet = (current: unknown, key: string, value: unknown, why: string): Suggestion[] =>
  current === undefined ? [{ key, value, why }] : [];

function forEveryProject({ integrate, gates, sandbox, review }: Config): Suggestion[] {
  return [
    ...unlessSet(integrate, 'integrate', true, 'Tasks that share files run side by side, and are checked together'),
    ...unlessSet(gates, 'gates.publicApi', 'before-landing', 'A public API change holds up no other task'),
    ...unlessSet(sandbox, 'sandbox.enabled', true, 'Agents and checks cannot reach your other files or the network'),
    ...unlessSet(review.protected, 'review.protected', [], 'A change to the checks themselves waits for you'),
    ...unlessSet(review.proveTests, 'review.proveTests', true, 'You are told of new tests that prove nothing'),
  ];
}

async function forSetUp({ root, config: { worktree } }: Project): Promise<Suggestion[]> {
  if (worktree.setup.length === 0) return [];
  const proposal = await proposeCommands(root);
  // A command of the user's own may build the sources, and a reused worktree would hold a stale build.
  if (!proposal.onlyInstalls || worktree.setup.some((command) => !proposal.setup.includes(command))) return [];
  return unlessSet(worktree.reuse, 'worktree.reuse', true, 'The set-up no longer runs again for every task');
}

async function forForge({ root, config }: Project): Promise<Suggestion[]> {
  const { host } = config;
  const kind = await deliveryKind(root, config);
  if (!FORGE_KINDS.some((forge) => forge === kind)) return [];
  return [
    ...unlessSet(host.replies, 'host.replies', true, 'Your team can decide with a /wave comment'),
    ...unlessSet(host.ciSettleSeconds, 'host.ciSettleSeconds', 60, 'A landing waits for CI that is slow to register'),
  ];
}

async function forChangelogs({ root, config: { sharedFiles } }: Project): Promise<Suggestion[]> {
  const named = sharedFiles.map((entry) => (typeof entry === 'string' ? entry : entry.path));
  const changelogs = (await findChangelogs(root)).filter((path) => !named.includes(path));
  if (changelogs.length === 0) return [];
  const value = isDeepStrictEqual(sharedFiles, Config.parse({}).sharedFiles)
    ? await sharedFilesWith(root, changelogs)
    : [...sharedFiles, ...changelogs.map((path) => ({ path, merge: 'union' }))];
  return [{ key: 'sharedFiles', value, why: 'Where two tasks add lines to the changelog, both are kept' }];
}

/** The keys that `wave init` would write today, and that the project's configuration lacks. */
export async function suggestKeys(project: Project): Promise<Suggestion[]> {
  if (!existsSync(join(project.root, CONFIG_FILE))) return [];
  const fitted = await Promise.all([forSetUp(project), forForge(project), forChangelogs(project)]);
  return [...forEveryProject(project.config), ...fitted.flat()];
}
