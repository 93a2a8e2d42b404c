import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from 'es-toolkit';
import { pathFolders } from '../../system/path.js';
import { readPlainFile } from '../../system/untrusted-files.js';
import { IDENTITY, INHERITED } from '../place/record.js';

/** Settings that have git start another program, or that lead to more settings. */
const LEADS_FURTHER = /filter|hook|driver|textconv|trailer|promisor|partialclone|worktreeconfig|include/i;
const OWN_INCLUDE = `[include] path = "${INHERITED}"\n`;
/** What Git LFS puts in the settings of every machine that has it. Its program is as much the system's as git is. */
const LFS_FILTER = /^\[filter "lfs"\] \w+ = "(git-lfs (clean -- %f|smudge -- %f|filter-process)|true)"$/gm;

function isTheSystems(program: string): boolean {
  const folder = pathFolders().find((each) => existsSync(join(each, program)));
  return folder !== undefined && realpathSync.native(join(folder, program)) === join('/usr/bin', program);
}

function namesPrograms(gitDir: string): boolean {
  const texts = ['config', INHERITED, IDENTITY].map((name) => readPlainFile(join(gitDir, name)));
  const settings = texts.join('\n').replace(OWN_INCLUDE, '');
  return LEADS_FURTHER.test(isTheSystems('git-lfs') ? settings.replace(LFS_FILTER, '') : settings);
}

const holdsAny = (folder: string): boolean => existsSync(folder) && readdirSync(folder).length > 0;

/**
 * Whether the system's own git does all the work in this git directory, and so can do with a much smaller sandbox. An
 * agent that fools this test gains nothing: its program then runs in the smaller one.
 */
export function worksAlone(gitDir: string): boolean {
  if (process.platform !== 'linux' || !isTheSystems('git')) return false;
  const hasMore = (): boolean => ['hooks', 'modules'].some((name) => holdsAny(join(gitDir, name)));
  return attempt(() => hasMore() || namesPrograms(gitDir))[1] === false;
}
