import { adaptedOn } from '../../domain/row/delivery-moves.js';
import { reasonOf } from '../../domain/row/nothing-to-do.js';
import { isGatedBeforeLanding, isPlaceholder, positionOf } from '../../domain/row/position.js';
import type { StepResult } from '../../domain/row/routes.js';
import type { Committed } from '../../domain/row/steps.js';
import { pullRequestFactsOf } from '../../domain/views/documents/pull-request.js';
import { callInPlace, patiently } from './calls.js';
import type { RowRun } from './row-run.js';
import { announceStop, takeStep } from './step.js';

/** Gives the approved commit to others. A row that is sent back later comes here again, and updates the same PR. */
export async function deliver(row: RowRun): Promise<void> {
  const publish = row.recipe.delivery.as === 'hand-in' ? handIn : openPullRequest;
  await takeStep(row, 'publish', row.record.claim ? conclude : publish);
}

/** A row with nothing to do has no PR, so one from an earlier round is closed. */
async function conclude(row: RowRun, { branch, head }: Committed): Promise<null> {
  const { job, record } = row;
  const [pr, why] = [record.delivery?.pr, record.claim ? reasonOf(record.claim) : undefined];
  if (pr) {
    // A closed PR no longer shows who objects to it.
    const request = { job, pr, observed: record.observed };
    const opposition = await patiently(row, () => row.onHome('Read its PR', (a) => a.readOpposition(request)));
    if (opposition) row.write({ type: 'opposed', why: opposition });
    await patiently(row, () => row.onHome('Close its PR', (a) => a.closePullRequest({ job, pr, why })));
  }
  await row.onHost('Put its worktree away', (a) => a.putAway({ job, branch }));
  row.write({ type: 'concluded', head });
  return null;
}

async function handIn(row: RowRun, { head }: Committed): Promise<null> {
  row.write({ type: 'handed-in', head });
  return null;
}

/** Makes the PR a draft, so that a ready PR never gains an unapproved commit. False if the forge has no drafts. */
async function makeDraft(row: RowRun): Promise<boolean> {
  const { job, pr } = row;
  return !pr || patiently(row, () => row.onHome('Make its PR a draft', (a) => a.makeDraft({ job, pr })));
}

async function openPullRequest(row: RowRun, commit: Committed): Promise<StepResult | null> {
  const { record, spec, wave } = row;
  const { after, anchor, pushes, forge } = row.settings;
  if (pushes && isPlaceholder(record, row.settings)) return { of: 'placeholder' };
  const gated = isGatedBeforeLanding(row.task);
  const { apiApproved, gatedBeforeDelivery } = positionOf(record, row.task);
  if (gatedBeforeDelivery && !apiApproved) return { of: 'unapproved' };
  const awaitsApproval = gated && !apiApproved;
  const draft = forge && (awaitsApproval || row.slot.behindGate);
  const request = {
    ...row.delivered(commit),
    account: pullRequestFactsOf(spec, record),
    awaitsApproval,
    source: wave.source,
    landFirst: record.landing.restacked ? [] : [...commit.builtOn, ...adaptedOn(record)].map((base) => base.row),
    // A draft that a person made is left a draft.
    draft: draft || record.delivery?.draft ? draft : undefined,
  };
  const upstream = [...(after ? [] : [anchor]), ...commit.upstream];
  if (
    pushes &&
    (await row.onHost('Look for a force-push', (a) => a.holdsDroppedCommit({ ...row.delivered(commit), upstream })))
  ) {
    row.write({ type: 'tainted' });
    return null;
  }
  if (forge && awaitsApproval && !(await makeDraft(row))) return { of: 'no-drafts' };
  if (row.host !== wave.home) await row.onHost('Push its branch', (a) => a.pushBranch(request));
  const pr = await (pushes
    ? patiently(row, () => row.onHome('Open the pull request', (a) => a.openPullRequest(request)))
    : callInPlace(row, wave.home, 'Open the pull request', 'openPullRequest', request));
  if (!pr) return { of: 'no-drafts' };
  row.write({ type: 'published', pr, gated, draft });
  announceStop(row);
  return null;
}
