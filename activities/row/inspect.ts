import { commitLeftovers, keepHead } from '../../adapters/git/commit.js';
import { gitPaths } from '../../adapters/git/git.js';
import { changedFiles, PLAIN_DIFF, resolveCommit } from '../../adapters/git/repository.js';
import { type LastSeen, takeInOutsideCommits } from '../../adapters/git/sync.js';
import { ensureWorktree } from '../../adapters/git/worktrees.js';
import type { Workspace } from '../../adapters/workspace/place.js';
import type { Report } from '../../domain/agents/results.js';
import { WaveError } from '../../domain/errors.js';
import { mayChangeNothing, objectionTo } from '../../domain/plan/duties.js';
import { matchesFile } from '../../domain/plan/files.js';
import { judgeOwnership, type Territory } from '../../domain/plan/ownership.js';
import type { RowSpec } from '../../domain/plan/row.js';
import type { Inspection } from '../../domain/row/evidence.js';
import { clip } from '../../domain/text.js';
import { inspectPart } from './part-facts.js';

// A line of equals signs alone is also a Markdown heading.
const MARKER = '^(<{7}|>{7})( |$)';
const MOST_FILES = 50;

async function filesWithNewMarkers(dir: string, anchor: string, head: string): Promise<string[]> {
  const touched = await gitPaths(dir, [
    ...PLAIN_DIFF,
    '--name-only',
    '-z',
    '--diff-filter=d',
    `-G${MARKER}`,
    anchor,
    head,
    '--',
  ]);
  if (!touched.length) return [];
  const args = ['grep', '--no-color', '-l', '-z', '-E', MARKER, head, '--', ...touched];
  const found = await gitPaths(dir, args, { expect: [1], env: { GIT_LITERAL_PATHSPECS: '1' } });
  return found.map((path) => path.slice(head.length + 1));
}

const isCommitId = (name: string): boolean => /^[\da-f]{40}$/.test(name);
const bounded = (files: string[]): string[] => files.slice(0, MOST_FILES).map((file) => clip(file, 200));

/** Reads what the Worker did from git, never from its report. */
export async function inspect(
  workspace: Workspace,
  request: LastSeen & { spec: RowSpec; anchor: string; territory: Territory; report: Report | null },
): Promise<{ inspection: Inspection; anchor: string }> {
  const { root, worktree } = workspace.place;
  const { spec, branch, anchor: named, territory } = request;
  const anchor = isCommitId(named) ? named : await resolveCommit(root, named);
  if (!anchor) throw new WaveError(`The anchor "${named}" is not a commit of this repository.`);
  const record = await ensureWorktree(workspace, worktree, { branch });
  await takeInOutsideCommits(workspace, request);
  const head = await commitLeftovers(workspace, { spec, branch, anchor, record });

  const [changed, conflictMarkers] = await Promise.all([
    changedFiles(root, anchor, head),
    filesWithNewMarkers(root, anchor, head),
    keepHead(workspace, head),
  ]);
  const { forbidden, contested, outside } = judgeOwnership(spec, changed, territory);
  const duties = await inspectPart(workspace, { spec, record, changed, outside });
  const inspection = {
    ...duties,
    ...(spec.part && { objection: objectionTo(spec.part, request.report) }),
    ...((duties.ignoredWork || mayChangeNothing(spec.part)) && { mayBeEmpty: true }),
    head,
    changedCount: changed.length,
    changed: bounded(changed),
    conflictMarkers: bounded(conflictMarkers),
    forbidden: bounded(forbidden),
    contested: contested.slice(0, MOST_FILES),
    outside: bounded(outside),
    trusted: changed.some((file) => matchesFile(workspace.config.review.trustPaths, file)),
  };
  return { inspection, anchor };
}
