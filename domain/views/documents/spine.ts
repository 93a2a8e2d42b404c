import { OPTIONAL_STEP_NAMES, OPTIONAL_STEPS } from '../../agents/optional-steps/steps.js';
import { knownModel } from '../../agents/outcome.js';
import { blocks, inline, section, table, textList } from '../../base/markdown.js';
import type { Run } from '../../row/ledger.js';
import { nothingToDoOf, reasonOf } from '../../row/nothing-to-do.js';
import { landedOf, type RowRecord, stopOf } from '../../row/record.js';
import { findConflicts } from '../../task/conflicts.js';
import { shownRisk } from '../../task/plan-row.js';
import { passedOver, type Spine } from '../../wave/spine.js';
import { describeRecord } from './coordination.js';
import { describeRuling } from './pull-request.js';

const tableSection = (title: string, header: string[], rows: string[][]): string =>
  section(title, rows.length ? table(header, rows) : 'None.');

function results({ reports, reviews }: RowRecord): string {
  if (!reports.length && !reviews.length) return '';
  const reported = reports.map(({ iteration, report }) => `r${iteration} ${report.outcome}`);
  const reviewed = reviews.map(({ iteration, verdict }) => `v${iteration} ${verdict.verdict}`);
  return `${reported.join(', ') || 'none'} → ${reviewed.join(', ') || 'none'}`;
}

function runCells({ role, iteration, agent, fallback, end, usage }: Run): string[] {
  const name = [agent.executor, knownModel(agent), fallback && '(fallback)'].filter(Boolean).join(' ');
  const tokens = usage ? String(usage.inputTokens + usage.outputTokens) : '';
  const cost = usage ? (usage.costUsd?.toFixed(4) ?? 'unknown') : '';
  return [String(iteration), role, name, end ?? '', tokens, cost];
}

function optionalStepTables(runs: Run[]): string[] {
  return OPTIONAL_STEP_NAMES.flatMap((name) => {
    const own = runs.flatMap(({ agent, usage, [name]: mark }) => (mark ? { agent, usage, mark } : []));
    const { title, header, rows } = OPTIONAL_STEPS[name].summarise(own);
    return rows.length ? tableSection(title, header, rows) : [];
  });
}

export function renderSpine(spine: Spine): string {
  const { wave, title, view, plan, rows, settings } = spine;
  const behind = passedOver(spine);
  const planTable = rows.map(({ spec, record: row }) => [
    spec.id,
    spec.title,
    spec.worker,
    shownRisk(spec.risk),
    row.runs.findLast(({ role }) => role === 'reviewer')?.agent.executor ?? '',
    row.delivery?.pr?.url ?? '',
    row.state,
    String(row.round.number),
    results(row),
  ]);
  const readiness = plan.rows.flatMap(({ id }) => {
    const gates = plan.gates.filter(({ row }) => row === id);
    return gates.length
      ? gates.map(({ gate, result, detail }) => [id, gate, result, detail])
      : [[id, 'all', 'pass', '']];
  });
  const conflicts = findConflicts(plan.rows, plan.sharedFiles).map(({ a, b, files }) => [a, b, files.join(', ')]);
  const prLog = rows.flatMap(({ record: row }) => {
    const { checkout, delivery } = row;
    if (!checkout || !delivery?.pr) return [];
    return [[row.id, delivery.pr.url, checkout.branch, delivery.pr.head, row.state, landedOf(row)?.commit ?? '']];
  });
  const stops = rows
    .flatMap(({ record }) => stopOf(record) ?? [])
    .map((stop) => [stop.id, stop.reason, stop.question, stop.options.join(', ')]);
  const unchanged = rows.flatMap(({ record }) => {
    const claim = nothingToDoOf(record);
    return claim ? [[record.id, reasonOf(claim)]] : [];
  });
  const rulings = rows.flatMap(({ record: row }) =>
    row.rulings.map((ruling) => [
      row.id,
      String(ruling.iteration),
      new Date(ruling.at).toISOString(),
      describeRuling(ruling),
    ]),
  );
  const disclosures = rows.flatMap((row) =>
    row.record.disclosures.map((item) => [item.ref, item.source, item.text, item.disposition]),
  );
  const runs = rows.flatMap(({ record: row }) => row.runs.map((run) => [row.id, ...runCells(run)]));
  const notices = [
    ...view.notices,
    ...rows.flatMap((row) => row.record.notices.map((text) => `${row.spec.id}: ${text}`)),
  ];

  return `${blocks(
    `# Wave ${inline(wave.name)}: ${inline(title)}`,
    `**Status:** ${view.status}`,
    settings && `**Anchor:** ${settings.anchor} on ${inline(settings.defaultBranch)}`,
    tableSection(
      'Plan-Table',
      ['ID', 'Title', 'Worker', 'Risk', 'Reviewer', 'PR', 'State', 'Iter', 'Reports → Verdicts'],
      planTable,
    ),
    stops.length > 0 && tableSection('Stops', ['Stop', 'Reason', 'Question', 'Options'], stops),
    unchanged.length > 0 && tableSection('Nothing to do', ['Row', 'Reason'], unchanged),
    tableSection('DOR-check', ['Row', 'Gate', 'Result', 'Detail'], readiness),
    tableSection('Conflict-Map', ['Row', 'Row', 'Files'], conflicts),
    tableSection('PR-Log', ['Row', 'PR', 'Branch', 'Commit', 'State', 'Landed as'], prLog),
    behind.length > 0 && `Passed over by the landing: ${inline(behind.join(', '))}.`,
    ...optionalStepTables(rows.flatMap(({ record }) => record.runs)),
    section('Coordination', textList(view.records.map(describeRecord))),
    tableSection('Rulings', ['Row', 'Iter', 'Time', 'Ruling'], rulings),
    tableSection('Disclosures', ['Ref', 'Source', 'Text', 'Disposition'], disclosures),
    runs.length > 0 && tableSection('Runs', ['Row', 'Iter', 'Role', 'Agent', 'End', 'Tokens', 'USD'], runs),
    section('Notices', textList(notices)),
  )}\n`;
}
