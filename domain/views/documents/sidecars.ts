import { describeOptionalSteps, isOptionalRun } from '../../agents/optional-steps/steps.js';
import type { RoleName } from '../../agents/results.js';
import { blocks, fence } from '../../base/markdown.js';
import type { RowRecord } from '../../row/record.js';
import type { RowSpec } from '../../task/plan-row.js';
import { sidecarPath } from './paths.js';

export interface ProjectionFile {
  path: string;
  text: string;
}

export const NO_CHECK = 'No check ran: none covers this change.';

/** The latest result of a role in one iteration, with the facts that the engine supplies. */
export function sidecar(
  wave: string,
  spec: RowSpec,
  row: RowRecord,
  role: RoleName,
  iteration: number,
): ProjectionFile | null {
  const ofIteration = (item: { iteration: number }): boolean => item.iteration === iteration;
  const review = row.reviews.findLast(ofIteration);
  const result = role === 'worker' ? row.reports.findLast(ofIteration)?.report : review?.verdict;
  if (!result) return null;

  const run = row.runs.findLast(
    (item) => ofIteration(item) && item.role === role && item.end === 'result' && !isOptionalRun(item),
  );
  const reviewed = role === 'reviewer' &&
    review && {
      head: review.head,
      changedFiles: review.changed,
      checks: review.checks.map(({ command, result }) => ({ command, result })),
      ...(review.checks.length === 0 && { note: NO_CHECK }),
      ...describeOptionalSteps(review),
    };
  const facts = {
    wave,
    row: row.id,
    iteration,
    risk: spec.risk,
    branch: row.checkout?.branch,
    anchor: row.checkout?.anchor,
  };
  const record = { ...facts, ...result, ...reviewed, ...run?.agent, ...run?.usage };
  const heading = `# ${role === 'worker' ? 'Worker report' : 'Reviewer verdict'}: ${row.id}, iteration ${iteration}`;
  return {
    path: sidecarPath(wave, role, row.id, iteration),
    text: `${blocks(heading, fence(JSON.stringify(record, null, 2), 'json'))}\n`,
  };
}

export function allSidecars(wave: string, spec: RowSpec, row: RowRecord): ProjectionFile[] {
  return Array.from({ length: row.round.number }, (_, index) => index + 1).flatMap((iteration) =>
    (['worker', 'reviewer'] as const).flatMap((role) => sidecar(wave, spec, row, role, iteration) ?? []),
  );
}
