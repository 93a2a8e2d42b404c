import { isApiApproved } from '../../row/consent.js';
import { openDisclosures } from '../../row/disclosures.js';
import { positionOf } from '../../row/position.js';
import { isDropped } from '../../row/record.js';
import { isDelivered } from '../../row/steps.js';
import { recipeOf } from '../../task/compile-recipe.js';
import { allPassed } from '../../task/evidence.js';
import { GATE_NAMES, openFaults } from '../../wave/closure/gates.js';
import { boardOf, type Spine, type SpineRow } from '../../wave/spine.js';

/** `open` is a gate that the row has not reached, or is waiting at. An open gate never counts as passed. */
type GateResult = 'passed' | 'failed' | 'open';

interface RowGates {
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

/** A wave file's closure gates, which are shown on its last row. A gate with no fault is open until that row begins. */
function closureGates({ record }: SpineRow, spine: Spine): Record<string, GateResult> {
  const faults = openFaults(boardOf(spine));
  const result = (name: string): GateResult =>
    record.checkout ? 'passed' : faults.some(({ gate }) => gate === name) ? 'failed' : 'open';
  return Object.fromEntries(GATE_NAMES.map((name) => [`closure:${name}`, result(name)]));
}

function rowGates(row: SpineRow, spine: Spine): RowGates {
  const [{ spec, record }, { plan, wave }] = [row, spine];
  const recipe = recipeOf(spec);
  const { needsReview } = positionOf(record, { spec, recipe });
  const { head = null, inspection, checks } = record.checkout ?? {};
  const review = record.reviews.findLast(({ iteration }) => iteration === record.round.number);
  const unready = plan.gates.some(({ row, result }) => row === spec.id && result === 'fail');
  const gates = {
    readiness: judged(!unready),
    ...(spec.gate && { release: judged(record.released || null) }),
    ownership: judged(
      inspection && !inspection.forbidden.length && !inspection.contested.length && !inspection.shortfalls?.length,
    ),
    ...(recipe.checked && { checks: judged(checks && allPassed(checks)) }),
    ...(needsReview && { review: judged(review && review.verdict.verdict === 'approve') }),
    ...(recipe.delivery.as === 'gathering' && wave.source.kind === 'wave-file' && closureGates(row, spine)),
    ...(spec.risk === 'public-API-change' && {
      approval: judged((head !== null && isApiApproved(record, head)) || null),
    }),
    delivery: judged(isDelivered(record) || null),
    disclosures: judged(openDisclosures(record).length === 0 || null),
  };
  return { row: spec.id, dropped: isDropped(record), gates };
}

/** Where each row's latest iteration stands at each gate between the plan and the wave's close. */
export function gatesOf(spine: Spine): GateOutcome {
  const rows = spine.rows.map((row) => rowGates(row, spine));
  const results = rows.flatMap(({ dropped, gates }) => (dropped ? [] : Object.values(gates)));
  const open = !results.length || results.includes('open');
  return { result: results.includes('failed') ? 'failed' : open ? 'open' : 'passed', rows };
}
