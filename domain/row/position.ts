import { OPTIONAL_STEP_NAMES, OPTIONAL_STEPS } from '../agents/optional-steps/steps.js';
import type { Config } from '../config/config.js';
import { allPassed } from '../task/evidence.js';
import type { Task } from '../task/recipe.js';
import type { Settings } from '../task/settings.js';
import { admittedKeys, isApiApproved } from './consent.js';
import { hasOwnWork } from './ledger.js';
import type { RowRecord } from './record.js';
import type { Position } from './routes.js';

export const isGatedBeforeLanding = ({ spec, recipe }: Task): boolean =>
  spec.risk === 'public-API-change' && recipe.approval === 'before-landing';

function isUnansweredRevision({ delivery, round, reports, reviews }: RowRecord): boolean {
  const last = reports.at(-1);
  const isNewWork = last?.iteration === round.number && reviews.at(-1)?.iteration !== round.number;
  return Boolean(delivery?.pr) && round.kind === 'change' && isNewWork && !last.report.answers?.length;
}

export function positionOf(row: RowRecord, { spec, recipe }: Task, config?: Config): Position {
  const { head = null, checks = null, inspection = null } = row.checkout ?? {};
  const [admitted, { claim }] = [admittedKeys(row), row];
  const hasOwnChanges = hasOwnWork(row) || row.state === 'reviewing';
  return {
    iteration: row.round.number - row.landing.freeRounds,
    claim,
    gatedBeforeDelivery: !claim && spec.risk === 'public-API-change' && recipe.approval === 'before-delivery',
    needsChecks: recipe.checked && !(checks && allPassed(checks)),
    needsReview: recipe.reviewed === 'always' || (recipe.reviewed === 'own-changes' && hasOwnChanges),
    optionalSteps: OPTIONAL_STEP_NAMES.filter(
      (name) => config && !claim && OPTIONAL_STEPS[name].isDue(config, spec, inspection),
    ),
    reviewerFailures: row.reviewerFailures,
    apiApproved: head !== null && isApiApproved(row, head),
    admitted,
    leftOut: inspection?.leftOut,
    // Work that is handed in is judged in the row that gathers it.
    protectedChanges: (inspection?.guarded && recipe.delivery.as !== 'hand-in'
      ? (inspection.protectedChanges ?? [])
      : []
    )
      .filter(({ key }) => !admitted.includes(key))
      .map(({ text }) => text),
    revises: isUnansweredRevision(row) ? (row.delivery?.head ?? null) : null,
    changesApi: spec.risk === 'public-API-change',
    onDefault: row.onDefault,
    unheard: row.unheard,
    taking: row.taking,
    freeRounds: row.landing.freeRounds,
    autoRevisions: (config?.host.autoRevise ?? 0) - row.autoRevised,
    objectionsHeard: row.objectionsHeard,
  };
}

export const hadPlaceholderWorker = ({ runs }: RowRecord): boolean =>
  runs.some(({ role, agent }) => role === 'worker' && agent.executor === 'local');

/**
 * Whether the commit holds what the `local` executor wrote, in this row or one beneath it. Such a commit is neither
 * pushed nor landed.
 */
export function isPlaceholder(row: RowRecord, { flags }: Pick<Settings, 'flags'>): boolean {
  // Inspections of releases up to 0.2.0 lack the field. A row that only gathers others' work has no runs to go by.
  return (
    row.checkout?.inspection?.placeholder ?? (row.runs.length ? hadPlaceholderWorker(row) : flags.executor === 'local')
  );
}
