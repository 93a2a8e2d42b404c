import { git, LITERAL } from '../../git/git.js';
import { PLAIN_DIFF } from '../../git/repository.js';
import type { WorktreeGit } from '../make/worktree-git.js';

// A line of equals signs alone is also a Markdown heading.
const MARKER = '^(<{7}|>{7})( |$)';

/** The staged files with conflict markers that the anchor does not have. */
export async function stagedMarkers(here: WorktreeGit, anchor: string): Promise<string[]> {
  const flags = ['--cached', '--name-only', '-z', '--diff-filter=d', `-G${MARKER}`];
  const touched = await here.paths([...PLAIN_DIFF, ...flags, anchor, '--']);
  if (!touched.length) return [];
  const args = ['grep', '--cached', '--no-color', '-l', '-z', '-E', MARKER, '--', ...touched];
  return here.paths(args, { expect: [1], ...LITERAL });
}

/** Whether any commit in the range adds or removes a marker. */
export async function historyHasMarkers(dir: string, range: string): Promise<boolean> {
  const flags = ['--no-show-signature', '--no-textconv', '--diff-merges=first-parent', '--no-patch', '--format=%H'];
  return (await git(dir, ['log', ...flags, `-G${MARKER}`, range])) !== '';
}
