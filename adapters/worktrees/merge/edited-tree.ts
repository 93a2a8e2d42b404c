import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { git } from '../../git/git.js';
import { oneAtATime } from '../../system/one-at-a-time.js';
import type { Workspace } from '../place/place.js';

/** The tree of a commit or tree, with these lines of `git update-index -z --index-info`. */
export function editedTree(
  { place: { root, dir } }: Pick<Workspace, 'place'>,
  parent: string,
  lines: string,
): Promise<string> {
  const env = { GIT_INDEX_FILE: join(dir, 'record.index') };
  return oneAtATime(env.GIT_INDEX_FILE, async () => {
    await mkdir(dir, { recursive: true });
    await rm(`${env.GIT_INDEX_FILE}.lock`, { force: true });
    await git(root, ['read-tree', parent], { env });
    await git(root, ['update-index', '-z', '--index-info'], { env, input: lines });
    return git(root, ['write-tree'], { env });
  });
}
