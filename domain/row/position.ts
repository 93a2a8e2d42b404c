import type { Config } from '../config.js';
import { needsDefectTrial } from '../planted-defects/trials.js';
import { allPassed } from './evidence.js';
import type { Task } from './recipe.js';
import type { RowRecord } from './record.js';
import type { Position } from './routes.js';

export function positionOf(row: RowRecord, { spec, recipe }: Task, config?: Config): Position {
  const { head = null, checks = null, inspection = null } = row.checkout ?? {};
  const hasOwnChanges = row.runs.length > 0 || row.state === 'reviewing';
  return {
    iteration: row.round.number,
    risk: spec.risk,
    needsChecks: recipe.checked && !(checks && allPassed(checks)),
    needsReview: recipe.reviewed === 'always' || (recipe.reviewed === 'own-changes' && hasOwnChanges),
    testsReviewer: config !== undefined && needsDefectTrial(config, spec, inspection?.trusted === true),
    reviewerFailures: row.reviewerFailures,
    approved: head !== null && row.approvedHead === head,
    sentBack: row.landing.sentBack,
    autoRevisions: (config?.host.autoRevise ?? 0) - row.autoRevised,
    objectionsHeard: row.objectionsHeard,
  };
}
