import { WaveError } from '../../domain/base/errors.js';
import { gitPaths, runGit } from '../git/git.js';
import { isOnPath } from '../system/path.js';

/** Git passes over a filter that is not configured, and would give an agent ciphertext or LFS pointers without a word. */
export async function requireFilters(root: string): Promise<void> {
  const search = [
    'grep',
    '--cached',
    '-h',
    '-o',
    '-E',
    'filter=(lfs|git-crypt[-_[:alnum:]]*)',
    '--',
    ':(glob)**/.gitattributes',
  ];
  const { stdout } = await runGit(root, search, { expect: [1] });
  for (const name of new Set(stdout.match(/(?<=filter=).+/g))) {
    const [file] = await gitPaths(root, ['ls-files', '-z', '--', `:(attr:filter=${name})`]);
    const driver = await runGit(root, ['config', '--get-regexp', `^filter\\.${name}\\.(smudge|process)$`], {
      expect: [1],
    });
    if (!file || (driver.exitCode === 0 && (!driver.stdout.includes('git-lfs') || isOnPath('git-lfs')))) continue;
    const cause =
      name === 'lfs'
        ? 'is in Git LFS, which is not set up here. Install git-lfs, and run `git lfs install`'
        : 'is encrypted, and git-crypt is locked. Run `git-crypt unlock`';
    throw new WaveError(`${file} ${cause}. If no task needs such files: git config filter.${name}.smudge cat`);
  }
}
