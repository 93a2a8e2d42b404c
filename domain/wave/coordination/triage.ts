import { matchesFile } from '../../base/files.js';
import type { RowSpec } from '../../task/plan-row.js';
import { stageOf } from '../../task/stages.js';
import type { Board } from '../row-update.js';
import { resolved } from './posting.js';
import type { CoordinationRecord } from './records.js';
import { isOpen } from './records.js';

/** After this many agents have left a clarification unanswered, a person is asked. */
const MOST_ROUTES = 2;

export interface Triage {
  board: Board;
  /** The agents to prefer, by capability. */
  preferred: Record<string, string[]>;
  now: number;
}

const wordsOf = ({ summary, detail }: CoordinationRecord): string[] =>
  `${summary} ${detail}`
    .split(/[\s`"',;()?!]+/)
    .map((word) => word.replace(/(:\d+)?[.:]*$/, ''))
    .filter(Boolean);

const named = ({ targets }: CoordinationRecord, kind: string): string[] =>
  targets.flatMap((target) => (target.startsWith(`${kind}:`) ? target.slice(kind.length + 1) : []));

/**
 * Whether a row can still act on a request. A wave file's agent runs again for one; any other row cannot once it is
 * delivered.
 */
function canAct(row: RowSpec, { updates }: Board): boolean {
  const phase = updates.get(row.id)?.phase;
  return row.part?.role !== 'delivery' && phase !== 'dropped' && (phase !== 'delivered' || stageOf(row) >= 0);
}

function helperFor(
  record: CoordinationRecord,
  records: readonly CoordinationRecord[],
  { board, preferred }: Triage,
): string | undefined {
  const rows = board.rows.filter((row) => canAct(row, board) && row.id !== record.agent);
  const direct = named(record, 'agent').find((id) => rows.some((row) => row.id === id));
  if (direct) return direct;
  const load = (id: string): number => records.filter((other) => other.assignee === id && isOpen(other)).length;
  for (const capability of named(record, 'capability')) {
    const able = rows.filter(({ part }) => part?.capabilities?.includes(capability)).map(({ id }) => id);
    // Not localeCompare: a workflow must give the same answer on every machine.
    const byId = (a: string, b: string): number => a.length - b.length || (a < b ? -1 : 1);
    const wished = Object.hasOwn(preferred, capability) ? preferred[capability] : [];
    const chosen = wished?.find((id) => able.includes(id)) ?? able.sort((a, b) => load(a) - load(b) || byId(a, b))[0];
    if (chosen) return chosen;
  }
  return undefined;
}

/**
 * The next row that may know the answer: the one that was asked, the owner of a path or component that the question
 * names, or the steward of its topic.
 */
function routeFor(
  record: CoordinationRecord,
  records: readonly CoordinationRecord[],
  triage: Triage,
): string | undefined {
  const { board } = triage;
  const words = wordsOf(record);
  const paths = words.filter((word) => /[./]/.test(word));
  const steward = words.some((word) => /^(docs?|documentation|readme)\b|\.md$/i.test(word))
    ? 'documentation'
    : 'integration';
  const candidates = [
    ...board.rows.filter(({ id }) => id === helperFor(record, records, triage)),
    ...board.rows.filter(({ files }) => paths.some((path) => matchesFile(files, path))),
    ...board.rows.filter(({ part }) => part?.components?.some((component) => words.includes(component))),
    ...board.rows.filter(({ part }) => part?.role === steward),
  ];
  return candidates.find((row) => row.id !== record.agent && !record.routes.includes(row.id) && canAct(row, board))?.id;
}

/** Whether a record's assignee was dropped, or had the record in a brief and finished without an answer. */
function isUnanswered({ assignee, routedAt }: CoordinationRecord, board: Board): boolean {
  const [row, update] = [board.rows.find(({ id }) => id === assignee), board.updates.get(assignee ?? '')];
  if (!row || !update || !canAct(row, board)) return true;
  return update.phase === 'delivered' && (update.briefedAt ?? 0) >= (routedAt ?? 0);
}

function triageOne(
  record: CoordinationRecord,
  records: readonly CoordinationRecord[],
  triage: Triage,
): CoordinationRecord | null {
  const { board, now } = triage;
  const routed = (assignee: string | undefined): CoordinationRecord =>
    assignee
      ? { ...record, assignee, routes: [...record.routes, assignee], routedAt: now }
      : { ...record, assignee: null, escalated: true };
  if (record.kind === 'request') {
    const lost = record.assignee === null || board.updates.get(record.assignee)?.phase === 'dropped';
    return lost && record.targets.length > 0 ? routed(helperFor(record, records, triage)) : null;
  }
  if (record.kind !== 'clarification-request' || !isUnanswered(record, board)) return null;
  const cites = [...record.dependsOn, ...wordsOf(record)];
  const decision = records.find(
    ({ id, kind, status }) =>
      kind === 'decision' && cites.includes(id) && !['superseded', 'cancelled'].includes(status),
  );
  if (decision) return resolved(record, `Settled by ${decision.id}: ${decision.summary}`, now);
  return routed(record.routes.length < MOST_ROUTES ? routeFor(record, records, triage) : undefined);
}

/** Gives each open request an assignee and each clarification its next route. Returns the records that changed. */
export function triageRecords(triage: Triage): CoordinationRecord[] {
  const records = [...(triage.board.records ?? [])];
  return records.flatMap((record, index) => {
    const changed = isOpen(record) && !record.escalated ? triageOne(record, records, triage) : null;
    if (changed) records[index] = changed;
    return changed ?? [];
  });
}
