// What the user's own checkout and shell have that a fresh worktree in the sandbox lacks. No file's content is read.

import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { partition, sortBy, sum, uniq } from 'es-toolkit';
import { CONFIG_FILE } from '../../domain/config/config.js';
import { isPassedIn } from '../../domain/config/sandbox/defaults.js';
import { verifyCommands } from '../../domain/task/check-commands.js';
import { baseName } from '../../domain/task/commands/paths.js';
import { asPattern, type Suspect } from '../../domain/trial/causes.js';
import { untrackedFiles } from '../git/copied-files.js';
import { git, gitLines, gitPaths } from '../git/git.js';
import { strippedEnvironment } from '../system/secrets/secrets.js';
import type { Project } from './project.js';
import { proposeCommands } from './propose.js';

const MOST_OF_A_KIND = 100;
const MOST_FILES = 5000;
const MOST_BYTES = 200 * 2 ** 20;
const UNLOCKED = { env: { GIT_OPTIONAL_LOCKS: '0' } };

/** Installed packages, caches, logs, and the files of editors and agents. */
const OF_TOOLS =
  /(^|\/)(node_modules|\.?venv|__pycache__|[^/]*\.egg-info|coverage|htmlcov|\.[\w-]*cache|\.(wave|idea|vscode|claude|codex|opencode|gemini|qwen|cursor|kiro|goose|gradle|tox|nox|turbo|yarn|husky|direnv|worktrees|nyc_output|DS_Store|coverage)|[^/]*\.(log|pyc|swp|iml|tsbuildinfo))(\/|$)/;
const LOOKS_LIKE_SETTINGS = /env|local|config|settings|secret|database|\.properties$/i;
/** Variables that a library may read though no file of the project names them. */
const OF_LIBRARIES = /^(PG[A-Z]+$|(MYSQL|REDIS|MONGO\w*|DATABASE|DB|SPRING|RAILS|DJANGO|DOCKER)_)|_(ENV|OPTS)$/;
const OF_THE_SHELL = /^(_|PWD|OLDPWD|SHLVL|TMPDIR|\w+_proxy|(XDG|SSH|WAVE|npm)_.*)$/i;

const suspects = (kind: Suspect['kind'], names: string[]): Suspect[] =>
  uniq(names)
    .slice(0, MOST_OF_A_KIND)
    .map((name) => ({ kind, name }));

/** Whether all that a copy would take is plain files, and few enough. */
function isSmall(root: string, files: string[]): boolean {
  if (files.length === 0 || files.length > MOST_FILES) return false;
  const found = files.map((file) => (existsSync(join(root, file)) ? statSync(join(root, file)) : null));
  return sum(found.map((stats) => (stats?.isFile() ? stats.size : Number.POSITIVE_INFINITY))) <= MOST_BYTES;
}

async function ignoredFiles({ root, config }: Project, worktree: string | undefined): Promise<string[]> {
  const lines = await gitPaths(
    root,
    ['status', '--porcelain', '-z', '--no-renames', '-unormal', '--ignored=matching'],
    UNLOCKED,
  );
  const copied = new Set(await untrackedFiles(root, config.worktree.copy));
  // A folder that the worktree made for itself is output, and the user's would only bring old results.
  const isOutput = (path: string): boolean =>
    path.endsWith('/') && worktree !== undefined && existsSync(join(worktree, path));
  const paths = lines
    .flatMap((line) => (line.startsWith('!! ') ? line.slice(3) : []))
    .filter((path) => !OF_TOOLS.test(path) && !isOutput(path) && path !== CONFIG_FILE);
  const found: string[] = [];
  for (const path of partition(paths, (each) => LOOKS_LIKE_SETTINGS.test(each))
    .flat()
    .slice(0, MOST_OF_A_KIND)) {
    const files = await untrackedFiles(root, [asPattern(path)]);
    if (isSmall(root, files) && !files.every((file) => copied.has(file))) found.push(path);
  }
  return found;
}

/** Only the variables that the project may mean, so that no other secret of the user's goes into an experiment. */
async function withheldVariables({ root, config }: Project, commit: string, output: string): Promise<string[]> {
  const names = Object.entries(strippedEnvironment()).flatMap(([name, value = '']) =>
    /^[a-z_]\w*$/i.test(name) && !OF_THE_SHELL.test(name) && !isPassedIn(name, value, config.sandbox.env) ? name : [],
  );
  if (!config.sandbox.enabled || names.length === 0) return [];
  const search = [
    'grep',
    '--no-line-number',
    '--no-column',
    '--no-color',
    '-hoIwF',
    ...names.flatMap((name) => ['-e', name]),
    commit,
    '--',
  ];
  const texts = [output, ...config.worktree.setup, ...verifyCommands(config)].join(' ');
  const named = new Set([...(await gitLines(root, search, { expect: [1] })), ...(texts.match(/\w+/g) ?? [])]);
  return names.filter((name) => named.has(name) || OF_LIBRARIES.test(name));
}

/** The likeliest come first. `output` is what the failed commands printed, and `worktree` is where they ran. */
export async function isolationSuspects(
  project: Project,
  commit: string,
  output: string,
  worktree: string | undefined,
): Promise<Suspect[]> {
  const [ignored, variables, { setup, remedies }] = await Promise.all([
    ignoredFiles(project, worktree),
    withheldVariables(project, commit, output),
    proposeCommands(project.root),
  ]);
  const commands = [...(project.config.worktree.setup.length > 0 ? [] : setup), ...remedies].filter(
    (command) => !project.config.worktree.setup.includes(command),
  );
  const rest = [...suspects('ignored', ignored), ...suspects('variable', variables)];
  // A command that makes a file is a better remedy than a copy of the file.
  return [
    ...suspects('setup', commands),
    ...sortBy(rest, [({ name }) => !output.includes(baseName(name.replace(/\/$/, '')))]),
  ];
}

/** The files that the user has changed since their branch left that commit. */
export async function changeSuspects(root: string, commit: string): Promise<Suspect[]> {
  const since = (base: string): Promise<string[]> =>
    gitPaths(root, ['diff', '--name-only', '-z', '--no-renames', '--ignore-submodules', base, '--'], UNLOCKED);
  const fork = await git(root, ['merge-base', commit, 'HEAD'], { expect: [1, 128] });
  if (!fork) return [];
  const [changed, edited, added] = await Promise.all([
    since(fork),
    since('HEAD'),
    gitPaths(root, ['ls-files', '-z', '--others', '--exclude-standard']),
  ]);
  const counts = (path: string): boolean =>
    ![CONFIG_FILE, 'PLAN.md'].includes(path) && !OF_TOOLS.test(path) && !path.endsWith('/');
  return [
    ...suspects(
      'unmerged',
      changed.filter((path) => counts(path) && !edited.includes(path)),
    ),
    ...suspects('uncommitted', [...edited, ...added].filter(counts)),
  ];
}
