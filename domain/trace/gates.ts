import { GATE_NAMES, openFaults } from '../closure/gates.js';
import { recipeOf } from '../plan/recipes.js';
import { openDisclosures } from '../row/disclosures.js';
import { allPassed } from '../row/evidence.js';
import { positionOf } from '../row/position.js';
import { isDelivered, isDropped } from '../wave/row-view.js';
import { boardOf, type Spine, type SpineRow } from '../wave/spine.js';

/** `open` is a gate that the row has not reached, or that waits. It never counts as passed. */
export type GateResult = 'passed' | 'failed' | 'open';

export interface RowGates {
  row: string;
  /** A parked or abandoned row does not count towards the wave's outcome. */
  dropped: boolean;
  gates: Record<string, GateResult>;
}

export interface GateOutcome {
  result: GateResult;
  rows: RowGates[];
}

const judged = (passed: boolean | null | undefined): GateResult =>
  typeof passed !== 'boolean' ? 'open' : passed ? 'passed' : 'failed';

/** A wave file's gates stand on its delivery. One that nothing fails is open until that begins. */
function closureGates({ view }: SpineRow, spine: Spine): Record<string, GateResult> {
  const faults = openFaults(boardOf(spine));
  const result = (name: string): GateResult =>
    view.branch ? 'passed' : faults.some(({ gate }) => gate === name) ? 'failed' : 'open';
  return Object.fromEntries(GATE_NAMES.map((name) => [`closure:${name}`, result(name)]));
}

function rowGates(row: SpineRow, spine: Spine): RowGates {
  const [{ spec, view, record }, { plan, wave }] = [row, spine];
  const recipe = recipeOf(spec);
  const { needsReview } = positionOf(record, { spec, recipe });
  const { inspection, checks } = view;
  const review = view.reviews.findLast(({ iteration }) => iteration === view.iteration);
  const unready = plan.gates.some(({ row, result }) => row === spec.id && result === 'fail');
  const gates = {
    readiness: judged(!unready),
    ...(spec.gate && { release: judged(view.released || null) }),
    ownership: judged(
      inspection && !inspection.forbidden.length && !inspection.contested.length && !inspection.shortfalls?.length,
    ),
    ...(recipe.checked && { checks: judged(checks && allPassed(checks)) }),
    ...(needsReview && { review: judged(review && review.verdict.verdict === 'approve') }),
    ...(recipe.delivery.as === 'gathering' && wave.source.kind === 'wave-file' && closureGates(row, spine)),
    ...(spec.risk === 'public-API-change' && {
      approval: judged((view.head !== null && view.approvedHead === view.head) || null),
    }),
    delivery: judged(isDelivered(view) || null),
    disclosures: judged(openDisclosures(view).length === 0 || null),
  };
  return { row: spec.id, dropped: isDropped(view), gates };
}

/** Where each row's latest iteration stands at each gate between the plan and the wave's close. */
export function gatesOf(spine: Spine): GateOutcome {
  const rows = spine.rows.map((row) => rowGates(row, spine));
  const results = rows.flatMap(({ dropped, gates }) => (dropped ? [] : Object.values(gates)));
  const open = !results.length || results.includes('open');
  return { result: results.includes('failed') ? 'failed' : open ? 'open' : 'passed', rows };
}
