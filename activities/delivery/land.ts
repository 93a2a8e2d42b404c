import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Forge, MergeAnswer } from '../../adapters/forges/forge.js';
import { closedError } from '../../adapters/forges/forge.js';
import { fastForward } from '../../adapters/git/checkout.js';
import { mergeCommits } from '../../adapters/git/merge.js';
import { baseTip, openRemote } from '../../adapters/git/remote.js';
import { isAncestor, resolveCommit } from '../../adapters/git/repository.js';
import { removeWorktree } from '../../adapters/git/worktrees.js';
import { once } from '../../adapters/system/files.js';
import { redact } from '../../adapters/system/secrets.js';
import { runChecks } from '../../adapters/workspace/checks.js';
import type { Workspace } from '../../adapters/workspace/place.js';
import { commitSubject } from '../../domain/documents/pull-request.js';
import { WaveError } from '../../domain/errors.js';
import type { ForgeEvent } from '../../domain/orders.js';
import { EVENT_LIMIT, eventOf, type Landed, type Obstacle } from '../../domain/row/delivery.js';
import { allPassed, type PullRequest } from '../../domain/row/evidence.js';
import { clip } from '../../domain/text.js';
import { type Delivered, type Keyed, movedHead } from './delivered.js';

/** CI that is still running after this long has hung. */
const CI_HOURS = 12;
/** A forge takes a while to see a push or another merge. Pauses double from a quarter of a second, to a minute in all. */
const MOST_ASKS = 9;

type HasLanded = { kind: 'landed'; landed: Landed };
type HeadMoved = Extract<Obstacle, { kind: 'head-moved' }>;
type Objection = Extract<ForgeEvent, { kind: 'changes-requested' }>;
type Mergeable = { kind: 'mergeable'; onto: string; commit: string };

async function forgeOf(
  { place, config }: Workspace,
  { pr }: Delivered,
): Promise<{ forge: Forge; pr: PullRequest } | null> {
  const forge = (await openRemote(place.root, config))?.forge;
  return forge && pr ? { forge, pr } : null;
}

async function landedAs(workspace: Workspace, { base, head }: Delivered, commit: string): Promise<HasLanded> {
  return {
    kind: 'landed',
    landed: { commit, squashed: !(await isAncestor(workspace.place.root, head, await baseTip(workspace, base))) },
  };
}

/** It was merged by hand, or by a try of this landing whose answer was lost. */
async function findMerge(workspace: Workspace, request: Delivered, onto: string): Promise<HasLanded | null> {
  const onForge = await forgeOf(workspace, request);
  const state = await onForge?.forge.look(onForge.pr);
  if (state?.state === 'merged') return landedAs(workspace, request, state.mergeCommit ?? onto);
  return (await isAncestor(workspace.place.root, request.head, onto))
    ? { kind: 'landed', landed: { commit: onto, squashed: false } }
    : null;
}

/** Merges the row onto the default branch, on no branch, and runs the merge check there. */
export async function checkMerge(
  workspace: Workspace,
  request: Keyed & { checks: string[] },
): Promise<Mergeable | HasLanded | Obstacle> {
  const { root, dir, probe } = workspace.place;
  const { job, key, head, base } = request;
  const tried = await once(join(dir, `merge-${key}.json`), async (): Promise<Mergeable | HasLanded | Obstacle> => {
    const onto = await baseTip(workspace, base);
    const merged = await findMerge(workspace, request, onto);
    if (merged) return merged;
    const found = await movedHead(workspace, request);
    if (found) return { kind: 'head-moved', found };
    // A forge makes its own merge, and cannot regenerate a file.
    const merger = (await forgeOf(workspace, request))
      ? { ...workspace, config: { ...workspace.config, sharedFiles: [] } }
      : workspace;
    const result = await mergeCommits(merger, {
      key,
      ours: onto,
      theirs: head,
      message: `Merge ${commitSubject(job.spec)}`,
    });
    return 'conflicts' in result
      ? { kind: 'conflict', files: result.conflicts.slice(0, 50) }
      : { kind: 'mergeable', onto, ...result };
  });
  const commands = [...new Set(workspace.config.verify.merge ?? request.checks)];
  if (tried.kind !== 'mergeable' || commands.length === 0) return tried;

  const checks = await runChecks(workspace, `merge-${key}`, tried.commit, commands);
  await removeWorktree(root, probe);
  return allPassed(checks)
    ? tried
    : { kind: 'merge-check', checks: checks.filter(({ result }) => result === 'failed') };
}

/** Returns once CI has passed on the head, or with what is wrong. No report is never a pass. */
export async function awaitCi(
  workspace: Workspace,
  request: Keyed & { observed: string[] },
): Promise<Obstacle | Objection | null> {
  const { ci, ciGraceMinutes, pollSeconds } = workspace.config.host;
  const onForge = await forgeOf(workspace, request);
  if (!onForge) return null;
  const { since } = await once(join(workspace.place.dir, `ci-${request.key}.json`), async () => ({
    since: Date.now(),
  }));
  for (;;) {
    const state = await onForge.forge.look(onForge.pr);
    if (state.state === 'merged') return null;
    if (state.state !== 'open') throw closedError(onForge.pr);
    // A forge can take a moment to show a push, so only git is believed about a moved head.
    const found = state.head === request.head ? null : await movedHead(workspace, request);
    if (found) return { kind: 'head-moved', found };
    // It may have come since the watcher last looked.
    const event = eventOf({ ...state, ci: 'none' }, { ...request, stopped: false });
    if (event?.kind === 'changes-requested') return { ...event, text: redact(event.text) };
    const reported = state.head === request.head ? state.ci : 'pending';
    if (reported === 'failed') return { kind: 'ci-failed', excerpt: clip(redact(state.ciFailure), EVENT_LIMIT) };
    if (reported === 'passed' || (reported === 'none' && ci === 'none')) return null;

    const minutes = (Date.now() - since) / 60_000;
    if (reported === 'none' && minutes > ciGraceMinutes) {
      throw new WaveError(
        `No CI has reported on ${onForge.pr.url} in ${ciGraceMinutes} min. If the repository has none, set host.ci to "none". Then retry.`,
      );
    }
    if (minutes > CI_HOURS * 60) throw new WaveError(`CI on ${onForge.pr.url} has not finished in ${CI_HOURS} hours.`);
    await sleep(Math.min(pollSeconds, 15) * 1000, undefined, { signal: workspace.watch.signal });
  }
}

type MergeResult = HasLanded | HeadMoved | { kind: 'stale' } | Extract<MergeAnswer, { kind: 'held' | 'behind' }>;
type Merging = Keyed & Omit<Mergeable, 'kind'>;

/** Null while the default branch and the row's branch are where they were when the merge was checked. */
async function movedSinceCheck(workspace: Workspace, request: Merging): Promise<MergeResult | null> {
  const { base, onto, commit } = request;
  const tip = await baseTip(workspace, base);
  if (tip !== onto)
    return (await isAncestor(workspace.place.root, commit, tip))
      ? { kind: 'landed', landed: { commit, squashed: false } }
      : { kind: 'stale' };
  const found = await movedHead(workspace, request);
  return found ? { kind: 'head-moved', found } : null;
}

async function mergeOnForge(
  workspace: Workspace,
  request: Merging,
  forge: Forge,
  pr: PullRequest,
): Promise<MergeResult> {
  const { job, head, onto } = request;
  const [title, message] = [`${commitSubject(job.spec)} (#${pr.number})`, `Reviewed commit: ${head}`];
  for (let asks = 1; ; asks++) {
    const answer = await forge.merge(pr, { head, method: workspace.config.host.mergeMethod, title, message });
    if (answer.kind === 'merged') return landedAs(workspace, request, answer.commit);
    if (answer.kind === 'held') return answer;
    if (answer.kind === 'behind' && !(await isAncestor(workspace.place.root, onto, head))) return answer;
    if (asks === MOST_ASKS) {
      const why = answer.kind === 'stale' ? answer.why : 'it does not show the latest push';
      throw new WaveError(`The forge will not merge ${pr.url}: ${why}`);
    }
    await sleep(125 * 2 ** asks, undefined, { signal: workspace.watch.signal });
    const moved = await movedSinceCheck(workspace, request);
    if (moved) return moved;
  }
}

/** Moves the default branch, only from the tip that was checked. */
export async function merge(workspace: Workspace, request: Merging): Promise<MergeResult> {
  const { root } = workspace.place;
  const { base, onto, commit } = request;
  const moved = await movedSinceCheck(workspace, request);
  if (moved) return moved;
  const onForge = await forgeOf(workspace, request);
  if (onForge) return mergeOnForge(workspace, request, onForge.forge, onForge.pr);

  const remote = await openRemote(root, workspace.config);
  try {
    await (remote ? remote.push(base, commit, onto) : fastForward(workspace, base, onto, commit));
    return { kind: 'landed', landed: { commit, squashed: false } };
  } catch (error) {
    const now = remote ? await remote.tip(base) : await resolveCommit(root, `refs/heads/${base}`);
    if (now && now !== onto) return { kind: 'stale' };
    throw error;
  }
}
