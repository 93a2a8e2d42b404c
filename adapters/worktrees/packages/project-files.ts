import { join } from 'node:path';
import { namesHosts } from '../../../domain/config/sandbox/hosts.js';
import { gitPaths } from '../../git/git.js';
import { namesIn, textOf } from '../../system/files.js';
import { readOnce } from '../../system/read-once.js';

/** The package managers' files in the user's checkout. A row's own files are never read, so it gains nothing by them. */
export interface PackageFiles {
  root: string;
  paths: string[];
}

const MANIFESTS = /(^|\/)(package\.json|go\.(mod|sum)|Cargo\.toml|Gemfile|\.pre-commit-config\.yaml)$/;
const SAMPLES = /(^|\/)(_*fixtures?_*|testdata|node_modules|src\/(test|it))\//;

export const packageFiles = (root: string): Promise<PackageFiles> => readOnce(`packages ${root}`, () => list(root));

async function list(root: string): Promise<PackageFiles> {
  // The top folder's settings count even where git ignores them.
  const lists = await Promise.all([namesIn(root), gitPaths(root, ['ls-files', '-z']).catch(() => [])]);
  const isWanted = (path: string): boolean =>
    MANIFESTS.test(path) || namesHosts(path) || path.includes('.yarn/releases/');
  return { root, paths: [...new Set(lists.flat())].filter((path) => isWanted(path) && !SAMPLES.test(path)) };
}

export const pathsOf = ({ root, paths }: PackageFiles, name: RegExp): string[] =>
  paths.filter((path) => name.test(path)).map((path) => join(root, path));

export const has = ({ paths }: PackageFiles, name: RegExp): boolean => paths.some((path) => name.test(path));

export const textsOf = (files: PackageFiles, name: RegExp): string => pathsOf(files, name).map(textOf).join('\n');
