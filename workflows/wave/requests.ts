// What people and series ask of a wave. Anyone can send a signal, so each is parsed and judged before the wave acts.

import { requestIdOf } from '../../domain/row/signals.js';
import { judgeAddition } from '../../domain/wave/additions.js';
import { judgeControl } from '../../domain/wave/control.js';
import { judgeShown, namedBy } from '../../domain/wave/landing/requests.js';
import { Addition, Allowance, Control, type LandControl, LaunchRequest } from '../../domain/wave/signals.js';
import { handleOnce, parsing, type RequestHandler } from '../common/requests.js';
import type { WaveRun } from './wave-run.js';

/** A request that is sent twice counts once, and a refusal is journalled for its sender to read. */
export function withReceipt(run: WaveRun, handle: RequestHandler): (payload: unknown) => void {
  return (payload) => {
    const { requestId, refusal = null } = handleOnce(run.view.receipts, payload, handle) ?? {};
    if (refusal !== null) run.write({ type: 'refused', requestId, refusal });
  };
}

function launch(run: WaveRun, payload: unknown): string | null {
  const given = LaunchRequest.safeParse(payload).data;
  if (!given || run.settings || !given.plan.rows.every(({ id }) => run.updates.has(id)))
    return `Wave ${run.wave.name} is no draft of those rows.`;
  run.launch(given, requestIdOf(payload));
  return null;
}

function add(run: WaveRun, addition: Addition): string | null {
  const judged = judgeAddition(run.wave, run.view, run.board, addition);
  if ('refusal' in judged) return judged.refusal;
  run.add(judged.addition);
  return null;
}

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

function control(run: WaveRun, request: Control): string | null {
  const view = run.view.pending.close ? { ...run.view, status: 'closed' as const } : run.view;
  const refusal = judgeControl(view, run.wave.name, run.board, request);
  if (refusal !== null) return refusal;
  if (request.action === 'land') return land(run, request);
  run.accept(request);
  return null;
}

/** A series says how much its wave may spend. */
function allow(run: WaveRun, payload: unknown): void {
  const { budgetUsd } = Allowance.safeParse(payload).data ?? {};
  if (budgetUsd !== undefined && run.wave.parent && !run.view.pending.close) run.allow(budgetUsd);
}

export function requestHandlers(
  run: WaveRun,
): Record<'control' | 'launch' | 'add' | 'allow', (payload: unknown) => void> {
  return {
    control: withReceipt(
      run,
      parsing(Control, (request) => control(run, request)),
    ),
    launch: withReceipt(run, (payload) => launch(run, payload)),
    add: withReceipt(
      run,
      parsing(Addition, (addition) => add(run, addition)),
    ),
    allow: (payload) => allow(run, payload),
  };
}
