import { sum } from '../base/numbers.js';
import { isSameSource } from '../task/plan-row.js';
import { unpricedAt } from './budget.js';
import { humanQuestions } from './coordination/records.js';
import type { WaveIdentity } from './input.js';
import { awaitsClosing, awaitsLanding } from './landing/candidates.js';
import type { Board } from './row-update.js';
import type { Settlement } from './signals.js';
import type { WaveView } from './view.js';

export function settlementOf({ name, source }: WaveIdentity, view: WaveView, board: Board): Settlement {
  const rows = board.rows.flatMap(({ id }) => board.updates.get(id) ?? []);
  const kept = rows.filter(({ phase }) => phase !== 'dropped');
  const last = rows.at(-1);
  const delivered = kept.every(({ phase }) => phase === 'delivered');
  return {
    wave: name,
    at: view.settled?.at ?? 0,
    cancelled: view.cancelled,
    delivered,
    landed: delivered && !kept.some((row) => awaitsLanding(row) || awaitsClosing(row)),
    pr: (last?.phase === 'delivered' && last.delivery?.pr) || null,
    costUsd: sum(rows.map(({ costUsd }) => costUsd)),
    unpricedAt: unpricedAt(rows, view.resumed),
    openDisclosures: sum(rows.map(({ openDisclosures }) => openDisclosures)),
    questions: humanQuestions(view.records).length,
    rows: board.rows.filter((row) => !row.source || isSameSource(row.source, source)).map(({ id }) => id),
  };
}
