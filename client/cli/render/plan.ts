import { compact } from 'es-toolkit';
import { count, listed, oneLine } from '../../../domain/base/text.js';
import type { WavePlan } from '../../../domain/sources/common/wave-plan.js';
import { predecessors } from '../../../domain/task/order.js';
import type { Gate, RowSpec } from '../../../domain/task/plan-row.js';
import { shownRisk } from '../../../domain/task/plan-row.js';
import { aligned, clipToWidth } from './columns.js';

const MOST_CONFLICTS = 30;
const RESULTS: Record<Gate['result'], string> = { fail: 'fails', warn: 'warning', unchecked: 'unchecked' };

function some(items: readonly string[]): string {
  return listed(items.length > 6 ? [...items.slice(0, 5), `${items.length - 5} more`] : items);
}

const fails = (plan: WavePlan, id: string): boolean =>
  plan.gates.some(({ row, result }) => row === id && result === 'fail');

function timing(plan: WavePlan, row: RowSpec): string {
  if (fails(plan, row.id)) return 'not ready';
  const after = predecessors(row);
  const hold = row.gate && `held ${row.gate.on === 'human' ? 'for you' : 'until'}: ${row.gate.act}`;
  return [after.length > 0 && `after ${some(after)}`, hold].filter(Boolean).join('; ') || 'starts at once';
}

function effectOn(row: RowSpec | undefined, earlier: string): string {
  if (!row) return 'another wave has it';
  if (!row.overlaps.includes(earlier)) return `${row.id} builds on ${earlier}`;
  return predecessors(row).includes(earlier) ? `${row.id} runs after ${earlier}` : 'they may run side by side';
}

function conflictLines(plan: WavePlan): string[] {
  const rows = new Map(plan.rows.map((row) => [row.id, row]));
  const lines = plan.conflicts.slice(0, MOST_CONFLICTS).map(({ a, b, files }) => {
    return [`${a} and ${b}`, `share ${some(files)}; ${effectOn(rows.get(b), a)}`];
  });
  const more = plan.conflicts.length - lines.length;
  return [...aligned(lines), ...(more > 0 ? [`  and ${more} more; --json lists them all`] : [])];
}

/** The rows, with their holds, conflicts and readiness, and what is left out. */
export function renderPlan(plan: WavePlan): string {
  const part = (heading: string, lines: readonly string[]): string =>
    lines.length > 0 ? [heading, ...lines].join('\n') : '';
  const rows = plan.rows.map((row) => [
    row.id,
    clipToWidth(row.title, 50),
    compact([shownRisk(row.risk), timing(plan, row)]).join('; '),
  ]);
  const gates = plan.gates.map(({ row, result, detail }) => [RESULTS[result], `${row} ${detail}`]);
  return [
    plan.nothingToRun ?? part(`${oneLine(plan.title)}: ${count(rows.length, 'row')}\n`, aligned(rows)),
    part('Conflicts', conflictLines(plan)),
    part('Readiness', aligned(gates)),
    part('Left out', aligned(plan.leftOut.map(({ id, title, why }) => [id, clipToWidth(title, 50), why]))),
    plan.notes.map(oneLine).join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** What `wave plan --json` prints. */
export function planJson(plan: WavePlan): object {
  const { source, title, conflicts, gates, leftOut, notes, nothingToRun, failures } = plan;
  const rows = plan.rows.map((row) => {
    const details = (wanted: Gate['result']): string[] =>
      gates.filter((gate) => gate.row === row.id && gate.result === wanted).map(({ detail }) => `${row.id} ${detail}`);
    return {
      ...row,
      waitsOn: plan.declared[row.id],
      criteria: plan.texts[row.id]?.criteria,
      ready: !fails(plan, row.id),
      problems: details('fail'),
      warnings: details('warn'),
      unchecked: details('unchecked'),
    };
  });
  return { source, title, rows, conflicts, leftOut, notes, nothingToRun, problems: failures };
}
