// What people and series ask of a wave. Anyone can send a signal, so each is parsed and judged before the wave acts.

import { parseSignal, requestIdOf } from '../../domain/row/signals.js';
import { judgeAddition } from '../../domain/wave/additions.js';
import { judgeControl } from '../../domain/wave/control.js';
import { judgeShown, namedBy } from '../../domain/wave/landing/requests.js';
import { Addition, Allowance, Control, type LandControl, LaunchRequest } from '../../domain/wave/signals.js';
import { handleOnce } from '../common/requests.js';
import type { WaveRun } from './wave-run.js';

/** Carries a request out, and returns null. Otherwise it returns why not. */
type Handler = (run: WaveRun, payload: unknown) => string | null;

/** A request that is sent twice counts once, and a refusal is journalled for its sender to read. */
export const withReceipt =
  (handle: Handler) =>
  (run: WaveRun, payload: unknown): void => {
    const { requestId, refusal = null } = handleOnce(run.view.receipts, payload, () => handle(run, payload)) ?? {};
    if (refusal !== null) run.write({ type: 'refused', requestId, refusal });
  };

export const launch = withReceipt((run, payload) => {
  const given = LaunchRequest.safeParse(payload).data;
  if (!given || run.settings || !given.plan.rows.every(({ id }) => run.updates.has(id)))
    return `Wave ${run.wave.name} is no draft of those rows.`;
  run.launch(given, requestIdOf(payload));
  return null;
});

export const add = withReceipt((run, payload) => {
  const parsed = parseSignal(Addition, payload);
  const judged = 'value' in parsed ? judgeAddition(run.wave, run.view, run.board, parsed.value) : parsed;
  if ('refusal' in judged) return judged.refusal;
  run.add(judged.addition);
  return null;
});

/** A signal that names no commits is a yes to the rows as they are now. */
function land(run: WaveRun, request: LandControl): string | null {
  const { board, candidates } = run;
  const refusal = request.shown && judgeShown(request.shown, board, candidates);
  if (refusal) return refusal;
  const named = namedBy(request, board);
  const { seen, refusals } = candidates.agree(named);
  const given = request.shown ?? request.seen;
  run.accept(given ? request : { ...request, seen });
  const rows = named.filter((id) => !Object.hasOwn(given ?? seen, id));
  const why = rows.map((id) => refusals.get(id) ?? 'It was not ready yet.');
  if (rows.length) run.write({ type: 'passed-over', rows, why });
  return null;
}

export const control = withReceipt((run, payload) => {
  const parsed = parseSignal(Control, payload);
  if ('refusal' in parsed) return parsed.refusal;
  const view = run.view.pending.close ? { ...run.view, status: 'closed' as const } : run.view;
  const refusal = judgeControl(view, run.wave.name, run.board, parsed.value);
  if (refusal !== null) return refusal;
  if (parsed.value.action === 'land') return land(run, parsed.value);
  run.accept(parsed.value);
  return null;
});

/** A series says how much its wave may spend. */
export function allow(run: WaveRun, payload: unknown): void {
  const { budgetUsd } = Allowance.safeParse(payload).data ?? {};
  if (budgetUsd !== undefined && run.wave.parent && !run.view.pending.close) run.allow(budgetUsd);
}
