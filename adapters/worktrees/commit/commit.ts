// Turns what an agent left in its worktree into commits on the row's branch. Wave stages the files itself, runs the
// repository's hooks, squashes history that must not be published, and signs. The other files here find what a person
// must approve in the change, and take in people's own commits and edits.

import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { defusedClosings } from '../../../domain/base/defuse.js';
import { findingsOf, type SecretMatch } from '../../../domain/base/secrets/findings.js';
import { printable } from '../../../domain/base/text.js';
import type { Inspection } from '../../../domain/task/evidence.js';
import { quoteFailure } from '../../../domain/task/failure-quote.js';
import type { GitResult } from '../../git/call.js';
import { git, LITERAL } from '../../git/git.js';
import { asPlaceholder, holdsPlaceholder } from '../../git/placeholders.js';
import { isAncestor, resolveCommit } from '../../git/repository.js';
import { readRepository } from '../../git/settings.js';
import { withoutSecrets } from '../../system/secrets/outgoing.js';
import { redact } from '../../system/secrets/secrets.js';
import { refreshSettings } from '../make/fill.js';
import { importCommit, importHead, signNewCommits } from '../make/import-commits.js';
import { keepHead, saveCommit, saveFromWorktree } from '../make/saving.js';
import { type RowFiles, stage, untouchedRewrites } from '../make/staging.js';
import { keepStrandedWork, presentSubmodules } from '../make/submodules.js';
import { gitIn, type WorktreeGit } from '../make/worktree-git.js';
import { mergeCommits } from '../merge/change.js';
import { takenFromDefault } from '../merge/upstream.js';
import type { GitWorkspace, Workspace } from '../place/place.js';
import { isTaken, saveRecord, type Worktree } from '../place/record.js';
import { historyHasMarkers, stagedMarkers } from './markers.js';
import { hidesLargeFile } from './unwanted-files.js';

/** Puts the row's branch at the worktree's head. What is there is the work, whichever branch the agent was on. */
async function returnToBranch(workspace: GitWorkspace, worktree: Worktree, head: string): Promise<void> {
  const [here, ref] = [gitIn(workspace, worktree), `refs/heads/${worktree.target}`];
  const tip = await here.git(['rev-parse', '--verify', '--quiet', ref], { expect: [1] });
  if (tip) await saveFromWorktree(workspace, worktree, tip);
  await here.run(['update-ref', ref, head]);
  await here.run(['symbolic-ref', 'HEAD', ref]);
}

/**
 * Whether the agent's own commits hold what must not be in history: a copied secret, the set-up's edit, conflict
 * markers, a message that would close an issue, or a huge file that a later commit removes.
 */
async function mustSquash(root: string, anchor: string, tip: string, worktree: Worktree): Promise<boolean> {
  const range = `${anchor}..${tip}`;
  const messages = await git(root, ['log', '--no-show-signature', '--format=%B', range]);
  if (defusedClosings(messages) !== messages || (await historyHasMarkers(root, range))) return true;
  if (await hidesLargeFile(root, anchor, tip)) return true;
  async function touches(from: string, paths: string[]): Promise<boolean> {
    const args = ['rev-list', '--count', '--full-history', tip, `^${anchor}`, `^${from}`, '--', ...paths];
    return paths.length > 0 && (await git(root, args, LITERAL)) !== '0';
  }
  return (await touches(anchor, worktree.copied)) || touches(worktree.synced, await untouchedRewrites(worktree));
}

/** An anchor that also holds `taken`, so that the default branch's changes do not count as the row's. */
async function advanceAnchor(
  workspace: Workspace,
  here: WorktreeGit,
  anchor: string,
  taken: string,
  base: string,
): Promise<string> {
  if (await isAncestor(workspace.place.root, anchor, taken)) return taken;
  const message = `Merge ${base}, for ${workspace.ref.row} to build on`;
  const merged = await mergeCommits(workspace, anchor, { head: taken }, message);
  if ('conflicts' in merged) return anchor;
  // Other hosts get an anchor only as an ancestor of the head.
  await here.run(['reset', '--soft', merged.commit]);
  return merged.commit;
}

interface StagedIndex {
  hasChanges: boolean;
  conflictMarkers: string[];
}

async function readIndex(here: WorktreeGit, anchor: string): Promise<StagedIndex> {
  const [{ exitCode }, conflictMarkers] = await Promise.all([
    here.run(['diff', '--cached', '--shortstat', '--exit-code', '--ignore-submodules=none'], { expect: [1] }),
    stagedMarkers(here, anchor),
  ]);
  return { hasChanges: exitCode === 1, conflictMarkers };
}

/** Commits what is staged, and then has `collect` take the result. `hookRefusal` is what a hook said against it. */
async function commitStaged<Collected>(
  workspace: Workspace,
  here: WorktreeGit,
  message: string,
  { restage, collect }: { restage(): Promise<unknown>; collect(): Promise<Collected> },
): Promise<Collected & { hookRefusal?: string }> {
  const options = { input: message, minutes: workspace.config.git.minutes, env: { CI: 'true' }, expect: [1] };
  const attempt = (): Promise<[GitResult, Collected]> =>
    Promise.all([here.run(['commit', '--no-gpg-sign', '--file=-', '--cleanup=whitespace'], options), collect()]);
  let [result, collected] = await attempt();
  // A formatter's hook mends the files and fails, and its user then commits again.
  if (result.exitCode === 1 && (await here.run(['diff', '--quiet'], { expect: [1] })).exitCode === 1) {
    await restage();
    [result, collected] = await attempt();
  }
  const said = (): string => quoteFailure(printable(redact(`${result.stdout}\n${result.stderr}`)), 3000);
  return { ...collected, hookRefusal: result.exitCode === 0 ? undefined : said() };
}

export interface CommittedWork
  extends Pick<Inspection, 'head' | 'conflictMarkers' | 'hookRefusal' | 'stranded' | 'secrets'> {
  anchor: string;
  upstream: string[];
  /** The files that the worktree's git tracks. */
  tracked: string[];
}

type Commit = Pick<CommittedWork, 'tracked' | 'conflictMarkers' | 'hookRefusal'> & { made: string };

interface Committing {
  spec: RowFiles;
  subject: string;
  anchor: string;
  /** The default branch. */
  base: string | null;
  /** Whether the `local` executor has worked on the row. */
  byPlaceholder: boolean;
  /** The secrets that are new in a commit, and that nobody has approved. */
  search(head: string, anchor: string): Promise<SecretMatch[]>;
}

/** Where a squash begins: after the commits that origin has, which cannot be taken back. */
async function lastPublished(root: string, branch: string, anchor: string, head: string): Promise<string> {
  const pushed = await resolveCommit(root, `refs/remotes/origin/${branch}`);
  return pushed && (await isAncestor(root, anchor, pushed)) && (await isAncestor(root, pushed, head)) ? pushed : anchor;
}

/** Commits what the Worker left, with the repository's hooks and signing, and puts the result on the row's branch. */
export async function commitLeftovers(
  workspace: Workspace,
  found: Worktree,
  { spec, subject, base, search, byPlaceholder, ...given }: Committing,
): Promise<CommittedWork> {
  const { root } = workspace.place;
  const repository = await readRepository(root);
  const worktree = await refreshSettings(repository, found);
  const here = gitIn(workspace, worktree);
  // Every process of the row has ended, so a lock here is one that a killed git left.
  await rm(join(here.gitDir, 'index.lock'), { force: true });
  const submodules = await presentSubmodules(workspace, worktree);
  const staging = { workspace, here, worktree, spec, submodules: Object.keys(submodules) };
  const stranded = await keepStrandedWork(workspace, worktree, submodules);
  const [position, first] = await stage(staging, () =>
    Promise.all([here.git(['rev-parse', 'HEAD', '--symbolic-full-name', 'HEAD']), readIndex(here, given.anchor)]),
  );
  const [tip = '', current] = position.split('\n');
  if (current !== `refs/heads/${worktree.target}`) await returnToBranch(workspace, worktree, tip);
  await importCommit(here, root, tip, worktree.synced);
  // A person's own commits outlast a squash.
  if (tip !== worktree.synced && isTaken(worktree.dir)) await saveCommit(workspace, tip);
  // The placeholder's mark is repeated in the new commit, since a squash would lose it.
  const isMarked = byPlaceholder || (tip !== given.anchor && (await holdsPlaceholder(root, tip, [given.anchor])));
  const message = await withoutSecrets(isMarked ? asPlaceholder(subject) : subject);
  const taken = base && tip !== given.anchor ? await takenFromDefault(workspace, base, given.anchor, tip) : null;
  const anchor = taken && base ? await advanceAnchor(workspace, here, given.anchor, taken, base) : given.anchor;
  const isSquashed = tip !== anchor && (await mustSquash(root, anchor, tip, worktree));
  if (isSquashed) await here.run(['reset', '--soft', anchor]);

  const restage = (): Promise<StagedIndex> => stage(staging, () => readIndex(here, anchor));
  async function collect(): Promise<Pick<Commit, 'made' | 'tracked'>> {
    const [made, tracked] = await Promise.all([importHead(here, root, tip), here.paths(['ls-files', '-z'])]);
    return { made, tracked };
  }
  async function commitAll({ hasChanges, conflictMarkers }: StagedIndex): Promise<Commit> {
    const isDue = hasChanges && !conflictMarkers.length && !stranded.length;
    return {
      conflictMarkers,
      ...(await (isDue ? commitStaged(workspace, here, message, { restage, collect }) : collect())),
    };
  }

  let committed = await commitAll(isSquashed || anchor !== given.anchor ? await readIndex(here, anchor) : first);
  let sightings = await search(committed.made, anchor);
  if (sightings.some(({ isPresent }) => !isPresent)) {
    await here.run(['reset', '--soft', await lastPublished(root, worktree.target, anchor, committed.made)]);
    committed = await commitAll(await restage());
    sightings = await search(committed.made, anchor);
  }

  const { made, tracked, conflictMarkers, hookRefusal } = committed;
  const head = await signNewCommits(workspace, repository, anchor, made);
  if (head !== made) await here.run(['reset', '--soft', head]);
  const onBranch = await resolveCommit(root, `refs/heads/${worktree.target}`);
  // A plain Error is retried, and the next try takes that commit in.
  if (onBranch && onBranch !== worktree.synced) throw new Error(`${worktree.target} moved while it was inspected.`);
  await keepHead(workspace, worktree.target, head, onBranch);
  await saveRecord({ ...worktree, synced: head });
  const faults = {
    conflictMarkers,
    ...(hookRefusal !== undefined && { hookRefusal }),
    ...(stranded.length > 0 && { stranded }),
    ...(sightings.length > 0 && { secrets: findingsOf(sightings) }),
  };
  return { anchor, head, tracked, upstream: taken ? [taken] : [], ...faults };
}
