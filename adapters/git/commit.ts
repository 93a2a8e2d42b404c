import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { defusedClosings } from '../../domain/defuse.js';
import { commitSubject } from '../../domain/documents/pull-request.js';
import { matchesFile } from '../../domain/plan/files.js';
import type { RowSpec } from '../../domain/plan/row.js';
import type { Workspace } from '../workspace/place.js';
import { git, runGit } from './git.js';
import { historyHasMarkers, stagedMarkers } from './markers.js';
import { mergeCommits } from './merge.js';
import { isAncestor, resolveCommit, updateRefs } from './repository.js';
import { takenFromDefault } from './upstream.js';
import type { WorktreeRecord } from './worktrees.js';

type Owner = Pick<RowSpec, 'id' | 'files'>;

const LITERAL = { GIT_LITERAL_PATHSPECS: '1' };

/** Keeps a commit that is about to lose its name. A `saved` one stays for good; a `kept` one until its wave closes. */
export async function saveCommit(
  { place }: Pick<Workspace, 'place'>,
  commit: string,
  as: 'saved' | 'kept' = 'saved',
): Promise<string> {
  const ref = `${place.refs}/${as}/${commit.slice(0, 12)}`;
  await updateRefs(place.root, [`update ${ref} ${commit}`]);
  return ref;
}

/** Keeps the commit that Wave has inspected until the wave closes, whatever becomes of its branch. */
export function keepHead({ place: { root, refs } }: Pick<Workspace, 'place'>, head: string): Promise<void> {
  return updateRefs(root, [`update ${refs}/kept/${head.slice(0, 12)} ${head}`, `update ${refs}/kept/head ${head}`]);
}

/** Stages everything but what Wave itself put into the worktree. */
async function stage(
  dir: string,
  spec: Owner,
  { copied, generated }: WorktreeRecord,
  env: Record<string, string> = {},
): Promise<void> {
  await git(dir, ['add', '--all', '--verbose'], { env });
  const owned = (path: string): boolean =>
    matchesFile(spec.files, path) || spec.files.some((file) => file.startsWith(path));
  const unwanted = [...copied, ...generated.filter((path) => !owned(path))];
  if (!unwanted.length) return;
  const args = ['rm', '-r', '--cached', '--force', '--ignore-unmatch', '--pathspec-from-file=-', '--pathspec-file-nul'];
  await git(dir, args, { input: unwanted.join('\0'), env: { ...env, ...LITERAL } });
}

/** What is in the worktree is the work, whichever branch the agent left it on. */
async function returnToBranch(workspace: Workspace, branch: string): Promise<void> {
  const { worktree } = workspace.place;
  const tip = await resolveCommit(worktree, `refs/heads/${branch}`);
  if (tip) await saveCommit(workspace, tip);
  await updateRefs(worktree, [`update refs/heads/${branch} ${await git(worktree, ['rev-parse', 'HEAD'])}`]);
  await git(worktree, ['symbolic-ref', 'HEAD', `refs/heads/${branch}`]);
}

/** Whether the agent's own commits hold a copied secret, conflict markers, or a message that would close an issue. */
async function mustSquash(dir: string, anchor: string, { copied }: WorktreeRecord): Promise<boolean> {
  const range = `${anchor}..HEAD`;
  const messages = await git(dir, ['log', '--no-show-signature', '--format=%B', range]);
  if (defusedClosings(messages) !== messages || (await historyHasMarkers(dir, range))) return true;
  const count = ['rev-list', '--count', '--full-history', range, '--', ...copied];
  return copied.length > 0 && (await git(dir, count, { env: LITERAL })) !== '0';
}

/** An anchor that also holds `taken`, so that the default branch's changes do not count as the row's. */
async function advanceAnchor(workspace: Workspace, anchor: string, taken: string, base: string): Promise<string> {
  const { root, worktree } = workspace.place;
  if (await isAncestor(root, anchor, taken)) return taken;
  const merged = await mergeCommits(
    workspace,
    anchor,
    { head: taken },
    `Merge ${base}, for ${workspace.ref.row} to build on`,
  );
  if ('conflicts' in merged) return anchor;
  // Other hosts get an anchor only as an ancestor of the head.
  await git(worktree, ['reset', '--soft', merged.commit]);
  return merged.commit;
}

export interface Leftovers {
  anchor: string;
  head: string;
  /** If there are any, nothing was committed. */
  conflictMarkers: string[];
  upstream: string[];
}

/** Commits what the Worker left uncommitted, with the repository's own hooks and signing. `base` is the default branch. */
export async function commitLeftovers(
  workspace: Workspace,
  {
    spec,
    branch,
    base,
    record,
    ...given
  }: { spec: RowSpec; branch: string; anchor: string; base: string | null; record: WorktreeRecord },
): Promise<Leftovers> {
  const { worktree } = workspace.place;
  const where = await git(worktree, ['rev-parse', '--absolute-git-dir', 'HEAD', '--symbolic-full-name', 'HEAD']);
  const [gitDir = '', tip = '', current] = where.split('\n');
  // Every process of the row has ended, so a lock here is one that a killed git left.
  await rm(join(gitDir, 'index.lock'), { force: true });
  if (current !== `refs/heads/${branch}`) await returnToBranch(workspace, branch);

  const taken = base && tip !== given.anchor ? await takenFromDefault(workspace, base, given.anchor, tip) : null;
  const anchor = taken && base ? await advanceAnchor(workspace, given.anchor, taken, base) : given.anchor;
  if (tip !== anchor && (await mustSquash(worktree, anchor, record))) await git(worktree, ['reset', '--soft', anchor]);
  await stage(worktree, spec, record);
  const [staged, conflictMarkers] = await Promise.all([
    runGit(worktree, ['diff', '--cached', '--shortstat', '--exit-code'], { expect: [1] }),
    stagedMarkers(worktree, anchor),
  ]);
  if (staged.exitCode === 1 && !conflictMarkers.length) {
    // Git's housekeeping is left to the user's own commands: it would race the other rows.
    await git(worktree, ['-c', 'maintenance.auto=false', 'commit', '--file=-', '--cleanup=whitespace'], {
      input: commitSubject(spec),
      minutes: workspace.config.git.minutes,
    });
  }
  return { anchor, head: await git(worktree, ['rev-parse', 'HEAD']), conflictMarkers, upstream: taken ? [taken] : [] };
}

/** Puts whatever the branch lacks on a ref, touching neither branch nor index. Null if it lacks nothing. */
export async function saveUncommitted(
  workspace: Pick<Workspace, 'place'>,
  spec: Owner,
  branch: string,
  record: WorktreeRecord,
): Promise<string | null> {
  const { worktree, dir } = workspace.place;
  const env = { GIT_INDEX_FILE: join(dir, 'saving.index') };
  await rm(`${env.GIT_INDEX_FILE}.lock`, { force: true });
  await git(worktree, ['read-tree', 'HEAD'], { env });
  await stage(worktree, spec, record, env);
  const tree = await git(worktree, ['write-tree'], { env });
  const [head = '', headTree] = (await git(worktree, ['rev-parse', 'HEAD', 'HEAD^{tree}'])).split('\n');
  if (tree === headTree)
    return head === (await resolveCommit(worktree, `refs/heads/${branch}`)) ? null : saveCommit(workspace, head);
  const input = `Uncommitted work of ${spec.id}`;
  return saveCommit(workspace, await git(worktree, ['commit-tree', tree, '-p', head], { input }));
}
