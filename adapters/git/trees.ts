import { gitPaths, LITERAL } from './git.js';

/** The modes that git gives to entries which are not plain files. */
export const MODE = { deleted: '000000', link: '120000', submodule: '160000' };

export interface TreeEntry {
  mode: string;
  id: string;
  path: string;
  /** The entry as `git ls-tree` printed it, which `git update-index --index-info` takes back. */
  line: string;
}

export function parseTreeEntry(line: string): TreeEntry {
  const tab = line.indexOf('\t');
  const [mode = '', , id = ''] = line.slice(0, tab).split(' ');
  return { mode, id, path: line.slice(tab + 1), line };
}

/** A commit's entries at these paths, or all of them if no path is given. */
export async function listTree(dir: string, commit: string, paths: string[], ...flags: string[]): Promise<TreeEntry[]> {
  return (await gitPaths(dir, ['ls-tree', ...flags, '-z', commit, '--', ...paths], LITERAL)).map(parseTreeEntry);
}

/** The id that stands for no object, in the repository that has the object `sample`. */
export const nullId = (sample: string): string => '0'.repeat(sample.length);
