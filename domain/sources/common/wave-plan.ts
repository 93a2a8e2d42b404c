// domain/sources/ turns a user's file or tracker into a wave's plan. Each format has a folder, whose reader gives a
// `SourceContent`: the rows as their author wrote them, with a line number for every value. `composeWave` then does the
// same for all formats. It chooses the rows (selection.ts), checks that each is ready (readiness.ts), finds those that
// share files, and puts them in order. A format that Wave writes back to has its edits in the same folder.

import { uniq } from 'es-toolkit';
import { InputError, type Problem, UsageError } from '../../base/errors.js';
import { byteLength, clip, listed } from '../../base/text.js';
import type { Config } from '../../config/config.js';
import { type Conflict, findConflicts, sharedGlobs } from '../../task/conflicts.js';
import { type BlockerGraph, blockersBehind, cycleThrough, mergeOrder } from '../../task/order.js';
import {
  asWritten,
  type Claim,
  type Gate,
  isSameSource,
  isTaskFile,
  type RowSpec,
  type RowText,
  type SourceRef,
} from '../../task/plan-row.js';
import type { Plan } from '../../task/settings.js';
import type { Inventory } from './inventory.js';
import type { DocsRequest } from './library-docs.js';
import { type JudgedRow, judgeRow } from './readiness.js';
import { type LeftOutRow, Selection } from './selection.js';
import { fail, type GateFinding, type SourceContent, type SourceRow, valuesIn, warn } from './source-row.js';

/** Temporal takes 2 MB in one payload, and 4 MB in the workflow task that starts the rows. */
const MOST_PLAN_BYTES = 1_500_000;

/** The flags that take fewer rows than the source offers. */
export interface Narrowing {
  limit?: number;
  readyOnly?: boolean;
  skipUnready?: boolean;
}

export interface WavePlan {
  source: SourceRef;
  title: string;
  /** The wave, in merge order. */
  rows: RowSpec[];
  texts: Record<string, RowText>;
  /**
   * Each row's dependencies as its source declares them, landed ones included. Rows that are left out have theirs too.
   */
  declared: Record<string, string[]>;
  gates: Gate[];
  /** A row that another wave has claimed is named `<wave>/<row>`. */
  conflicts: Conflict[];
  /** The failed gates of the wave's rows. With any, the wave must not start. */
  failures: Problem[];
  leftOut: LeftOutRow[];
  notes: string[];
  nothingToRun: string | null;
  /** The library docs to fetch for a wave file's rows. */
  docs?: Record<string, DocsRequest>;
}

export interface PlanInput extends Narrowing {
  source: SourceRef;
  content: SourceContent;
  config: Config;
  inventory: Inventory | null;
  /** The other repositories that rows edit. */
  repos?: ReadonlyMap<string, Pick<PlanInput, 'config' | 'inventory'>>;
  /** Other waves' claims. */
  claims: readonly Claim[];
  /** The only rows that may be taken, where the caller names them. */
  only: readonly string[] | null;
}

interface Assessed extends JudgedRow {
  row: SourceRow;
}

function dependencyFindings(
  row: SourceRow,
  known: ReadonlySet<string>,
  graph: BlockerGraph,
  source: SourceRef,
): GateFinding[] {
  const where = isTaskFile(source) ? 'in the file' : source.kind === 'plan' ? 'in the table' : 'among the issues';
  const findings = row.blockers
    .filter(({ value }) => !known.has(value))
    .map(({ value, line }) => fail('blockers', line, `waits on "${clip(value, 80)}", which is not ${where}.`));
  const cycle = cycleThrough(graph, row.id);
  const line = row.blockers[0]?.line ?? row.line;
  return cycle
    ? [...findings, fail('cycle', line, `waits on itself: ${cycle.join(' → ')}. Remove one of these.`)]
    : findings;
}

function conflictsAmong(
  rows: readonly Pick<RowSpec, 'id' | 'files' | 'repo'>[],
  { config, inventory }: PlanInput,
): Conflict[] {
  return findConflicts(rows, sharedGlobs(config), (path) => inventory?.isFile(path) ?? false);
}

/** Adds a warning to each row that meets a claimed one, and returns those conflicts. */
function checkClaims(rows: ReadonlyMap<string, Assessed>, input: PlanInput): Conflict[] {
  if (input.claims.length === 0) return [];
  const claimed = input.claims.map(({ wave, row }) => ({ id: `${wave}/${row.id}`, files: row.files, repo: row.repo }));
  const specs = [...rows.values()].map(({ spec }) => spec);
  const conflicts = conflictsAmong([...specs, ...claimed], input).filter(({ a, b }) => rows.has(a) && !rows.has(b));
  for (const { a, b, files } of conflicts) {
    const { row, findings } = rows.get(a) as Assessed;
    findings.push(warn('overlap', row.line, `shares ${listed(files)} with ${b}, a row of another open wave.`));
  }
  return conflicts;
}

function failuresOf({ row, findings }: Assessed): Problem[] {
  return findings
    .filter(({ result }) => result === 'fail')
    .map(({ line, detail }) => ({ file: row.file, line, cause: `row ${row.id} ${detail}` }));
}

function inFileOrder(problems: readonly Problem[]): Problem[] {
  return problems.toSorted((a, b) => a.file.localeCompare(b.file) || (a.line ?? 0) - (b.line ?? 0));
}

function narrow(selection: Selection, assessed: ReadonlyMap<string, Assessed>, input: PlanInput): void {
  if (input.skipUnready) {
    selection.leaveOut(({ id }) => {
      const failed = assessed.get(id)?.findings.find(({ result }) => result === 'fail');
      return failed && `it ${failed.detail.replace(/\.$/, '')}`;
    });
  }
  if (input.readyOnly) {
    selection.leaveOut((row) => {
      const act = assessed.get(row.id)?.spec.gate?.act;
      const waits = [...selection.blockersOf(row), ...(act ? [`"${act}"`] : [])];
      return waits.length > 0 && `it waits on ${listed(waits)} (--ready-only)`;
    });
  }
  const within = new Set(mergeOrder(selection.graph()).slice(0, input.limit));
  selection.leaveOut(({ id }) => !within.has(id) && `it is past --limit ${input.limit}`);
}

function orderedSpecs(specs: readonly RowSpec[], graph: BlockerGraph, conflicts: readonly Conflict[]): RowSpec[] {
  const earlier = new Map<string, string[]>(specs.map(({ id }) => [id, []]));
  for (const { a, b } of conflicts) earlier.get(b)?.push(a);
  return specs.map((spec) => {
    const behind = blockersBehind(graph, spec.id);
    const overlaps = (earlier.get(spec.id) ?? []).filter((id) => !behind.has(id));
    return { ...spec, waitsOn: [...(graph.get(spec.id) ?? [])], overlaps };
  });
}

/** Chooses the wave from a source's rows, judges them, and orders them. */
export function composeWave(input: PlanInput): WavePlan {
  const { source, content, only } = input;
  const selection = new Selection(content.rows);
  const claims = input.claims.filter((claim) => isSameSource(claim.source, source));
  selection.leaveOut((row) => {
    const claim = claims.find((other) => other.row.id.toLowerCase() === row.id.toLowerCase());
    return claim
      ? `wave ${claim.wave} has it`
      : (row.withheld ?? (only && !only.includes(row.id) && 'it was not named'));
  });

  const known = new Set(content.rows.map((row) => row.id));
  const candidates = selection.graph();
  const assessed = new Map<string, Assessed>();
  for (const row of selection.rows()) {
    const { config, inventory } = input.repos?.get(row.repo?.value ?? '') ?? input;
    const { spec, findings } = judgeRow(row, config, inventory);
    assessed.set(row.id, { row, spec, findings: [...dependencyFindings(row, known, candidates, source), ...findings] });
  }
  if (content.problems.length > 0) {
    throw new InputError(inFileOrder([...content.problems, ...[...assessed.values()].flatMap(failuresOf)]));
  }
  const claimConflicts = checkClaims(assessed, input);
  narrow(selection, assessed, input);

  const graph = selection.graph();
  const wave = mergeOrder(graph).flatMap((id) => assessed.get(id) ?? []);
  const specs = wave.map(({ spec }) => spec);
  const conflicts = conflictsAmong(specs, input);
  const leftOut = selection.leftOut().filter(({ id }) => !only || only.includes(id));
  const rows = orderedSpecs(specs, graph, conflicts);
  return {
    source,
    title: content.title,
    rows,
    texts: Object.fromEntries(wave.map(({ row }) => [row.id, asWritten(row.text, row)])),
    declared: Object.fromEntries(content.rows.map((row) => [row.id, uniq(valuesIn(row.blockers))])),
    gates: wave.flatMap(({ row, findings }) =>
      findings.map(({ gate, result, detail }) => ({ row: row.id, gate, result, detail })),
    ),
    conflicts: [...conflicts, ...claimConflicts.filter(({ a }) => graph.has(a))],
    failures: inFileOrder(wave.flatMap(failuresOf)),
    leftOut,
    notes: content.notes,
    nothingToRun: selection.whyEmpty(leftOut, only),
  };
}

/** The part of a plan that goes into a wave's history. */
export function frozenPlan(config: Config, { rows, gates }: WavePlan): Plan {
  const plan = { rows, gates, sharedFiles: sharedGlobs(config) };
  if (byteLength(JSON.stringify(plan)) <= MOST_PLAN_BYTES) return plan;
  throw new UsageError(
    "The rows' titles, files and overlaps come to over 1.5 MB. Run the plan in parts, with --limit.",
  );
}
