import { randomUUID } from 'node:crypto';
import { existsSync, lstatSync, mkdirSync, readFileSync, renameSync } from 'node:fs';
import { cp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { gitLines } from '../../git/git.js';
import { type GitRepository, type GitSetting, withoutLogin } from '../../git/settings.js';
import { shortDigest } from '../../system/digest.js';
import { clearWay, isFileBelow, writeBelow } from '../../system/untrusted-files.js';
import { IDENTITY, INHERITED } from '../place/record.js';
import { hookSettings, hooksStamp } from './hooks.js';

// Makes a worktree's git directory, which borrows the objects of the user's repository and behaves as theirs does.

/** Settings that are not inherited: how the user's own checkout is laid out, and what only their commands should do. */
const LAYOUT =
  /^(core\.(repositoryformatversion|bare|worktree|hookspath|sparsecheckout.*|splitindex|untrackedcache)|lfs\.storage|extensions\.(?!objectformat|partialclone).*|(include|includeif|index|branch|submodule|maintenance|safe)\..*)$/;
const LOGINS = /^(credential|http|url|sendemail|imap)\.|\.[^.]*(token|password|secret)[^.]*$/;

const ALWAYS: GitSetting[] = [
  ['core.repositoryformatversion', '1'],
  ['core.bare', 'false'],
  ['core.sparsecheckout', 'false'],
  // The pool finds an altered file by its change time.
  ['core.fsmonitor', 'false'],
  ['core.trustctime', 'true'],
  ['core.checkstat', 'default'],
  ['core.ignorestat', 'false'],
  ['submodule.recurse', 'false'],
  ['gc.auto', '0'],
  ['maintenance.auto', 'false'],
  // Commits are signed later, in the user's repository.
  ['commit.gpgsign', 'false'],
];

/** What git and its filters keep beside the objects, and need in order to read them. */
const COPIED = ['shallow', 'info/exclude', 'info/attributes', 'git-crypt'];

/** Settings are copied and not included, since an include that depends on the folder would no longer match. */
const inheritedSettings = ({ settings }: GitRepository): GitSetting[] =>
  settings
    .filter(([key]) => !LAYOUT.test(key) && !LOGINS.test(key))
    .map(([key, value]) => [key, value && withoutLogin(value)]);

const quoted = (text: string): string => `"${text.replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n')}"`;

function settingsText(settings: GitSetting[]): string {
  const lines = settings.map(([key, value]) => {
    const [, section, part, name] = /^([^.]+)(?:\.(.*))?\.([^.]+)$/.exec(key) ?? [];
    return `[${section}${part === undefined ? '' : ` ${quoted(part)}`}] ${name}${value === undefined ? '' : ` = ${quoted(value)}`}\n`;
  });
  return lines.join('');
}

/** Points the files at their git directory, and that at the repository, wherever it now is. */
export function linkGitDir(common: string, dir: string, gitDir: string): void {
  const expected = [
    [dir, '.git', `gitdir: ${gitDir}\n`],
    [gitDir, 'objects/info/alternates', `${join(common, 'objects')}\n`],
  ] as const;
  for (const [folder, name, text] of expected) {
    const path = join(folder, name);
    if (isFileBelow(folder, path) && readFileSync(path, 'utf8') === text) continue;
    // A folder here means that an agent has run `git init`. It is moved aside, so that its commits stay at hand.
    if (lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) renameSync(path, `${gitDir}-${randomUUID()}`);
    writeBelow(folder, name, text);
  }
}

/** Copies the user's branches and tags, for `git describe` and the like, and makes `commit` the head. */
export async function writeRefs(
  { root }: GitRepository,
  gitDir: string,
  commit: string,
  branch?: string,
): Promise<void> {
  const args = ['for-each-ref', '--format=%(objectname) %(refname)', 'refs/heads/', 'refs/remotes/', 'refs/tags/'];
  const refs = (await gitLines(root, args)).filter((line) => !/ refs\/(heads|remotes\/[^/]+)\/wave\//.test(line));
  await rm(join(gitDir, 'refs'), { recursive: true, force: true });
  mkdirSync(join(gitDir, 'refs'));
  writeBelow(gitDir, 'packed-refs', refs.map((line) => `${line}\n`).join(''));
  if (branch) writeBelow(gitDir, `refs/heads/${branch}`, `${commit}\n`);
  writeBelow(gitDir, 'HEAD', branch ? `ref: refs/heads/${branch}\n` : `${commit}\n`);
}

/** Writes the user's settings to a file of their own, so that renewing them keeps what the set-up has configured. */
export function inheritSettings(repository: GitRepository, gitDir: string): void {
  const settings = inheritedSettings(repository);
  writeBelow(gitDir, INHERITED, settingsText([...settings, ...hookSettings(repository)]));
  writeBelow(gitDir, IDENTITY, settingsText(settings.filter(([key]) => /^(user\.(name|email)|init\..*)$/.test(key))));
}

/** Changes whenever a worktree would get other settings or hooks. */
export const settingsDigest = (repository: GitRepository): string =>
  shortDigest([inheritedSettings(repository), hooksStamp(repository)]);

/** Writes everything of a git directory but the refs and hooks. */
export async function makeGitDir(repository: GitRepository, gitDir: string, own: GitSetting[] = []): Promise<void> {
  clearWay(gitDir, 'objects/pack/none');
  inheritSettings(repository, gitDir);
  // Git follows no include to learn a repository's format.
  const format = inheritedSettings(repository).filter(([key]) => key.startsWith('extensions.'));
  writeBelow(gitDir, 'config', settingsText([['include.path', INHERITED], ...format, ...ALWAYS, ...own]));
  for (const name of COPIED.filter((path) => existsSync(join(repository.common, path)))) {
    clearWay(gitDir, name);
    await cp(join(repository.common, name), join(gitDir, name), { recursive: true, dereference: true });
  }
}

/** Gives the files in `dir` a git directory whose head is `commit`, on `branch` if there is one. */
export async function initGitDir(
  repository: GitRepository,
  dir: string,
  gitDir: string,
  commit: string,
  branch?: string,
): Promise<void> {
  await makeGitDir(repository, gitDir);
  await writeRefs(repository, gitDir, commit, branch);
  linkGitDir(repository.common, dir, gitDir);
}
