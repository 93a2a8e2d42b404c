import { pullRequestText } from '../../domain/documents/pull-request.js';
import type { Committed } from '../../domain/row/steps.js';
import { viewOf } from '../../domain/wave/row-view.js';
import { callInPlace, patiently } from './calls.js';
import type { RowRun } from './row-run.js';
import { take } from './take.js';

/** Gives the approved commit to others. A row that is sent back later comes here again, and updates the same PR. */
export async function deliver(row: RowRun): Promise<void> {
  await take(row, 'publish', row.recipe.delivery.as === 'hand-in' ? handIn : openPullRequest);
}

async function handIn(row: RowRun, { head }: Committed): Promise<null> {
  row.write({ type: 'handed-in', head });
  return null;
}

async function openPullRequest(row: RowRun, commit: Committed): Promise<null> {
  const { record, spec, wave } = row;
  const request = {
    ...row.delivered(commit),
    text: pullRequestText(spec, viewOf(record)),
    source: wave.source,
    landFirst: record.landing.restacked ? [] : commit.builtOn.map((base) => base.row),
  };
  if (row.host !== wave.home) await row.onHost('Push its branch', (a) => a.pushBranch(request));
  const pr = await (row.settings.pushes
    ? patiently(row, () => row.onHome('Open the pull request', (a) => a.openPullRequest(request)))
    : callInPlace(row, wave.home, 'Open the pull request', 'openPullRequest', request));
  row.write({ type: 'published', pr });
  return null;
}
