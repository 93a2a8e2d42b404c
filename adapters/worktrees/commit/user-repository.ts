import { existsSync, lstatSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { AgentRun } from '../../../domain/agents/outcome.js';
import { matchesFile } from '../../../domain/base/files.js';
import { clip } from '../../../domain/base/text.js';
import { someFiles } from '../../../domain/task/evidence.js';
import { gitLines, gitPaths } from '../../git/git.js';
import { localAndOrigin } from '../../git/repository.js';
import { hooksFolder, readRepository, withoutLogin } from '../../git/settings.js';
import { outputTail } from '../../processes/output.js';
import { defaultBranch } from '../../project/default-branch.js';
import { shortDigest } from '../../system/digest.js';
import { namesIn, once, textOf } from '../../system/files.js';
import { redact } from '../../system/secrets/secrets.js';
import { pathWithin } from '../../system/untrusted-files.js';
import type { RowFiles } from '../make/staging.js';
import type { GitWorkspace } from '../place/place.js';
import { gitDirOf, type Worktree } from '../place/record.js';
import { openRemote } from '../place/remote.js';

// With no sandbox, an agent can reach the user's repository. Comparing the repository before and after the run finds
// what the agent most likely did there.

interface Watched {
  worktree: Worktree;
  spec: RowFiles;
  anchor: string;
  key: string;
  unpublished?: string;
}

/** The settings that make git run a program or go elsewhere. */
const RUNS_OR_REDIRECTS =
  /^(core\.(hookspath|fsmonitor|sshcommand|editor|pager|askpass|gitproxy)|(alias|filter|credential|url|include|includeif|hook)\..*|.*\.(url|pushurl|program|command|driver|textconv))$/;

async function hooksAndSettings(root: string): Promise<Record<string, string>> {
  const repository = await readRepository(root);
  const folder = hooksFolder(repository);
  // Hooks among the project's files change whenever a row lands.
  const names = pathWithin(repository.common, folder) === null ? [] : await namesIn(folder);
  const hooks = names.map((name) => [
    `the hook ${name}`,
    `${lstatSync(join(folder, name), { throwIfNoEntry: false })?.ctimeMs}`,
  ]);
  const settings = repository.settings
    .filter(([key]) => RUNS_OR_REDIRECTS.test(key))
    .map(([key, value]) => [`the setting ${redact(withoutLogin(key))}`, shortDigest(value ?? '')]);
  return Object.fromEntries([...hooks, ...settings]);
}

/** Whether the commit was made in this worktree, and not fetched into it. */
function isMadeIn(worktree: Worktree, commit: string): boolean {
  const at = (name: string): string => join(gitDirOf(worktree), name);
  if (new RegExp(`^\\w+ ${commit} .*\\tcommit`, 'm').test(textOf(at('logs/HEAD')))) return true;
  return !existsSync(at('FETCH_HEAD')) && existsSync(at(`objects/${commit.slice(0, 2)}/${commit.slice(2)}`));
}

async function commitOnDefault(
  { place: { root }, config }: GitWorkspace,
  { worktree, anchor, unpublished }: Watched,
): Promise<string | null> {
  const base = await defaultBranch(root, config);
  await (await openRemote(root, config))?.fetch(base).catch(() => {});
  const known = worktree.target === worktree.synced ? [] : [`^${worktree.synced}`];
  const range = [...localAndOrigin(base), `^${anchor}`, ...known];
  const commits = await gitLines(root, ['rev-list', '--ignore-missing', '--max-count=500', ...range, '--']);
  const own = commits.find((commit) => commit === unpublished || isMadeIn(worktree, commit));
  return own ? `Its commit ${own.slice(0, 12)} is on ${base}, and neither Wave nor a merged PR put it there.` : null;
}

/** New files in the user's checkout. The user may be at work there, so only those that the row owns or named count. */
async function strayFiles({ place }: GitWorkspace, { spec, key }: Watched, since: number): Promise<string[]> {
  const { root, runs } = place;
  const starts = (await readdir(join(runs, key))).filter((name) => /^\d+$/.test(name));
  const said = (await Promise.all(starts.map((name) => outputTail(join(runs, key, name), 2 ** 22)))).join('\n');
  const added = await gitPaths(root, ['ls-files', '--others', '--exclude-standard', '-z']);
  const isNew = (file: string): boolean =>
    (lstatSync(join(root, file), { throwIfNoEntry: false })?.ctimeMs ?? 0) >= since;
  return added.filter(
    (file) =>
      !file.startsWith('.wave/') && isNew(file) && (matchesFile(spec.files, file) || said.includes(join(root, file))),
  );
}

export async function watchingUserRepository<Result>(
  workspace: GitWorkspace,
  watched: Watched,
  runAgent: () => Promise<AgentRun<Result>>,
): Promise<AgentRun<Result>> {
  const { root, dir } = workspace.place;
  const before = await once(join(dir, `${watched.key}-found.json`), async () => ({
    at: Date.now(),
    habits: await hooksAndSettings(root),
  }));
  const run = await runAgent();
  const [onDefault, files, after] = await Promise.all([
    commitOnDefault(workspace, watched),
    strayFiles(workspace, watched, before.at),
    hooksAndSettings(root),
  ]);
  const changed = Object.keys({ ...before.habits, ...after }).filter((name) => before.habits[name] !== after[name]);
  const others: string[] = [];
  if (files.length)
    others.push(
      `While its agent ran, ${someFiles(files.map((file) => clip(file, 200)))} appeared in your own checkout.`,
    );
  if (changed.length)
    others.push(
      `While its agent ran, ${someFiles(changed)} of your repository changed. If that was not you, look before you run git.`,
    );
  return onDefault || others.length ? { ...run, trespass: { onDefault, others } } : run;
}
