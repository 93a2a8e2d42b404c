import { randomUUID } from 'node:crypto';
import { holdsPlaceholder, isDemo } from '../../adapters/git/placeholders.js';
import { resolveCommit, updateRefs } from '../../adapters/git/repository.js';
import { findSecrets } from '../../adapters/git/secrets/search.js';
import { redact } from '../../adapters/system/secrets/secrets.js';
import { published } from '../../adapters/worktrees/check/refuse-secrets.js';
import { commitLeftovers } from '../../adapters/worktrees/commit/commit.js';
import { findLeftOut } from '../../adapters/worktrees/commit/left-out.js';
import { findProtectedChanges } from '../../adapters/worktrees/commit/protected-changes.js';
import { type LastSeen, takeInOutsideCommits } from '../../adapters/worktrees/commit/sync.js';
import {
  ensureRowWorktree,
  hasCarriedFiles,
  leaveTakenFolder,
} from '../../adapters/worktrees/commit/taken-worktree.js';
import { changedEntries, findUnwantedFiles } from '../../adapters/worktrees/commit/unwanted-files.js';
import { ensureWorktree } from '../../adapters/worktrees/make/worktrees.js';
import type { Job, Workspace } from '../../adapters/worktrees/place/place.js';
import { takenInRef } from '../../adapters/worktrees/place/row-branch.js';
import { commitSubject } from '../../domain/agents/commit-subject.js';
import type { Report } from '../../domain/agents/results.js';
import { WaveError } from '../../domain/base/errors.js';
import { matchesFile } from '../../domain/base/files.js';
import { type SecretMatch, unapproved } from '../../domain/base/secrets/findings.js';
import { clip } from '../../domain/base/text.js';
import { verifyCommands } from '../../domain/task/check-commands.js';
import { recipeOf } from '../../domain/task/compile-recipe.js';
import type { Inspection } from '../../domain/task/evidence.js';
import { judgeOwnership, type OwnershipScope } from '../../domain/task/ownership.js';
import { isTestFile } from '../../domain/task/protection/test-files.js';
import { mayChangeNothing, objectionTo } from '../../domain/wave/closure/duties.js';
import { inspectPart } from './role-duties.js';

const MOST_FILES = 50;

export interface InspectRequest extends LastSeen {
  job: Job;
  anchor: string;
  /** The default branch, unless an operator has named the anchor. */
  base: string | null;
  report: Report | null;
  title: string | null;
  /** The protected paths that the row may change without asking. */
  exempt?: string[];
  /** The keys of the findings that a person has approved. */
  admitted?: string[];
  byPlaceholder?: boolean;
}

const isCommitId = (name: string): boolean => /^[\da-f]{40}$/.test(name);
const bounded = (files: string[]): string[] => files.slice(0, MOST_FILES).map((file) => clip(file, 200));

/**
 * The secrets in a row's change. For work that is handed in, a mere match of a pattern is judged later, in the row that
 * gathers the work, so that one approval is enough.
 */
async function secretsOf(
  workspace: Workspace,
  { job: { spec }, base, admitted = [] }: InspectRequest,
  anchor: string,
  head: string,
): Promise<SecretMatch[]> {
  const { place, config } = workspace;
  const old = await published(workspace, base);
  const found = await findSecrets(place.root, config, { ...old, head, before: [anchor, ...old.before] });
  return recipeOf(spec).delivery.as === 'hand-in' ? found.filter(({ key }) => !key) : unapproved(found, admitted);
}

/** Reads what the Worker did from git, never from its report. */
export async function inspect(
  workspace: Workspace,
  request: InspectRequest,
  plan: OwnershipScope,
): Promise<{ inspection: Inspection; anchor: string; upstream: string[] }> {
  const { root, worktree } = workspace.place;
  const { branch, anchor: named } = request;
  const { spec } = request.job;
  const start = isCommitId(named) ? named : await resolveCommit(root, named);
  if (!start) throw new WaveError(`The anchor "${named}" is not a commit of this repository.`);
  const found = hasCarriedFiles(workspace.place)
    ? await ensureRowWorktree(workspace, branch, `carried-${randomUUID().slice(0, 8)}`)
    : await ensureWorktree(workspace, worktree, { branch });
  const { worktree: record, fromOrigin } = await takeInOutsideCommits(workspace, spec, found, request);
  const search = (head: string, anchor: string): Promise<SecretMatch[]> => secretsOf(workspace, request, anchor, head);
  const byPlaceholder = request.byPlaceholder === true && !(await isDemo(workspace.place.home));
  const subject = commitSubject(spec, request.title);
  const committing = { spec, subject, anchor: start, base: request.base, search, byPlaceholder };
  const { anchor, head, conflictMarkers, upstream, tracked, ...faults } = await commitLeftovers(
    workspace,
    record,
    committing,
  );
  if (fromOrigin) await updateRefs(root, [`update ${takenInRef(workspace.place)} ${fromOrigin}`]);
  const entries = await changedEntries(root, anchor, head);
  const changed = entries.map(({ path }) => path);
  const { config } = workspace;
  const commands = [...spec.checks, ...verifyCommands(config), ...(config.verify.merge ?? [])];
  const [placeholder, misfits, protectedChanges, leftOut] = await Promise.all([
    byPlaceholder || published(workspace, request.base).then(({ before }) => holdsPlaceholder(root, head, before)),
    findUnwantedFiles(root, anchor, head, entries, spec.files, request.admitted ?? []),
    findProtectedChanges({ root, config, anchor, head, entries, commands, exempt: request.exempt ?? [] }),
    findLeftOut(workspace, record, spec, { changed, tracked }),
  ]);
  const tests = changed.filter((path) => isTestFile(config, path)).length;
  const { forbidden, contested, outside } = judgeOwnership(spec, changed, plan);
  const duties = await inspectPart(workspace, { spec, record, changed, outside });
  const inspection = {
    ...duties,
    ...faults,
    ...(protectedChanges.length > 0 && { protectedChanges, guarded: recipeOf(spec).protectedChanges === 'stop' }),
    ...(tests > 0 && tests < changed.length && { testsAndCode: true }),
    ...(misfits.length > 0 && { misfits }),
    ...(leftOut.length > 0 && { leftOut: leftOut.map(redact) }),
    ...(spec.part && { objection: objectionTo(spec.part, request.report) }),
    ...((duties.ignoredWork || mayChangeNothing(spec.part)) && { mayBeEmpty: true }),
    head,
    placeholder,
    changedCount: changed.length,
    changed: bounded(changed),
    conflictMarkers: bounded(conflictMarkers),
    forbidden: bounded(forbidden),
    contested: contested.slice(0, MOST_FILES),
    outside: bounded(outside),
    trusted: changed.some((file) => matchesFile(workspace.config.review.trustPaths, file)),
  };
  const isCommitted = !conflictMarkers.length && faults.hookRefusal === undefined;
  // Work in a submodule cannot be carried, and the stop asks the person to push it.
  if (!faults.stranded) await leaveTakenFolder(workspace, branch, isCommitted ? null : spec);
  return { inspection, anchor, upstream };
}
