import { uniq } from 'es-toolkit';
import { coversPath, formatEntry, globsOf, parseEntry } from '../../base/files.js';
import { expandBraces, isLiteral, MAX_ALTERNATIVES } from '../../base/glob.js';
import { clip, keyOf, listed } from '../../base/text.js';
import type { Config } from '../../config/config.js';
import { expectedChecks } from '../../task/check-commands.js';
import { asWritten, MAX_PATH_LENGTH, ORDINARY_RISK, Risk, type RowSpec } from '../../task/plan-row.js';
import type { Inventory } from './inventory.js';
import {
  fail,
  type GateFinding,
  isTooLong,
  MAX_ENTRIES,
  type SourceRow,
  type Stated,
  TOO_LONG,
  valuesIn,
  warn,
} from './source-row.js';

const AGENT_WORKERS = ['background', 'background-heavy'];
const HUMAN_WORKERS = ['foreground', 'HITL-required'];

export interface JudgedRow {
  /** `waitsOn` and `overlaps` are still empty. */
  spec: RowSpec;
  findings: GateFinding[];
}

/** The known word that a value spells. A value that spells none becomes a finding. */
function choose<T extends string>(
  gate: string,
  stated: Stated | null,
  known: readonly T[],
  findings: GateFinding[],
): T | null {
  const found = known.find((name) => stated && keyOf(name) === keyOf(stated.value));
  if (stated && !found) {
    findings.push(
      fail(gate, stated.line, `has the unknown ${gate} "${clip(stated.value, 60)}". Use ${listed(known, 'or')}.`),
    );
  }
  return found ?? null;
}

function pathFault(entry: string): string | null {
  if (entry.length > MAX_PATH_LENGTH) return `is longer than ${MAX_PATH_LENGTH} characters. Separate paths with commas`;
  const choices = expandBraces(parseEntry(entry).path);
  if (choices.length > MAX_ALTERNATIVES) return `has more than ${MAX_ALTERNATIVES} alternatives. Use a wider glob`;
  if (entry.startsWith('!')) return 'is a negation. List it under "Must not touch:"';
  const outside = choices.some((path) => /^(\/|~\/|[a-z]+:\/|\.git(\/|$))|(^|\/)\.\.(\/|$)/i.test(path));
  return outside ? "lies outside the repository's files. Write it from the repository's root" : null;
}

/** The entries that are usable paths, with a slash after each folder. The others become findings. */
function soundEntries(stated: readonly Stated[], inventory: Inventory | null, findings: GateFinding[]): Stated[] {
  const [first] = stated;
  if (first && stated.length > MAX_ENTRIES) {
    findings.push(fail('files', first.line, `lists more than ${MAX_ENTRIES} files. Name their folders instead.`));
    return [];
  }
  return stated.flatMap(({ value, line }) => {
    const fault = pathFault(value);
    if (fault) {
      findings.push(fail('paths', line, `lists "${clip(value, 80)}", which ${fault}.`));
      return [];
    }
    const { path, symbols } = parseEntry(value);
    return [{ value: inventory?.isFolder(path) ? formatEntry({ path: `${path}/`, symbols }) : value, line }];
  });
}

function existence(row: SourceRow, files: readonly Stated[], inventory: Inventory | null): GateFinding[] {
  const detail = 'has files that were not looked up: git tracks none yet.';
  if (!inventory) return [{ gate: 'files-exist', result: 'unchecked', line: row.line, detail }];
  return files.flatMap(({ value, line }) => {
    const { globs, path } = parseEntry(value);
    if (inventory.find(globs, 1).length > 0) return [];
    const absence = globs.every(isLiteral) ? 'does not exist' : 'matches nothing';
    return [warn('files-exist', line, `owns ${path}, which ${absence} yet.`)];
  });
}

function riskAgainstSize({ files, risk }: RowSpec, line: number, inventory: Inventory | null): GateFinding[] {
  if (risk !== 'mechanical' && risk !== 'cross-feature-refactor') return [];
  const globs = globsOf(files);
  const paths = new Set([
    ...(inventory?.find(globs, 6) ?? []),
    ...globs.filter(isLiteral).flatMap((glob) => glob.literals),
  ]);
  if (risk === 'mechanical')
    return paths.size > 5 ? [warn('risk-size', line, 'is mechanical, but has over five files.')] : [];
  const isOne = paths.size === 1 && globs.every(isLiteral);
  return isOne ? [warn('risk-size', line, 'is a cross-feature-refactor, but has one file.')] : [];
}

function criteriaOutside(row: SourceRow, spec: RowSpec, inventory: Inventory | null): GateFinding[] {
  const globs = globsOf([...spec.files, ...spec.forbidden, ...spec.specs]);
  const words = row.text.criteria.flatMap((criterion) => criterion.split(/[\s`"',;]+/));
  const paths = uniq(words)
    .filter((word) => word.length <= MAX_PATH_LENGTH && /[./]/.test(word))
    .map((word) => word.replace(/^\(|^\.\/|(:\d+)?[.:)]*$/g, ''))
    .filter((word) => inventory?.isFile(word) || /^\.?[\w@-]+(\/[\w@.[\]-]+)+\.[a-z]\w{0,4}$/.test(word))
    .filter((path) => !coversPath(globs, path));
  const names = clip(listed(uniq(paths)), 300);
  return names ? [warn('criteria-paths', row.line, `has criteria that name ${names}, outside its files.`)] : [];
}

function completeness(row: SourceRow): GateFinding[] {
  // With no text to read, that is the one thing to fix.
  if (row.findings.some(({ gate }) => gate === 'text')) return [];
  const findings: GateFinding[] = [];
  if (asWritten(row.text, row).criteria.length === 0) {
    const detail = 'has no criteria. Add "- [ ] …" items; in an issue, under "## Acceptance criteria".';
    findings.push(fail('criteria', row.line, detail));
  }
  if (isTooLong(row.text)) findings.push(fail('size', row.line, TOO_LONG));
  return findings;
}

/** The gates that need only the row and the repository. `inventory` is null when git tracks no file. */
export function judgeRow(row: SourceRow, config: Config, inventory: Inventory | null): JudgedRow {
  const findings = [...row.findings, ...completeness(row)];
  const humans = [...HUMAN_WORKERS, ...config.humanWorkers];
  const risk = choose('risk', row.risk, Risk.options, findings) ?? ORDINARY_RISK;
  const worker = choose('worker', row.worker, [...AGENT_WORKERS, ...humans], findings) ?? 'background';
  const files = soundEntries(row.files, inventory, findings);
  const acts = [row.external, humans.includes(worker) ? (row.needs ?? row.title) : null].filter(Boolean);
  const heavy = worker === 'background-heavy' || risk === 'cross-feature-refactor' || risk === 'public-API-change';
  const spec: RowSpec = {
    id: row.id,
    title: clip(row.title, 250),
    files: valuesIn(files),
    forbidden: soundEntries(row.forbidden, inventory, findings).map(({ value }) => value),
    waitsOn: [],
    overlaps: [],
    gate: acts.length > 0 ? { on: row.external ? 'external' : 'human', act: clip(acts.join('; '), 1000) } : null,
    risk,
    worker,
    tier: heavy ? 'heavy' : 'standard',
    checks: row.checks,
    specs: row.specs,
    reservedIds: row.reservedIds,
    ...(row.repo && { repo: row.repo.value }),
  };
  if (files.length === 0 && row.files.length > 0) return { spec, findings };

  if (expectedChecks(config, spec).length === 0)
    findings.push(warn('check', row.line, 'has no check, and no verify profile covers it.'));
  if (row.needs && !humans.includes(worker)) {
    findings.push(warn('needs', row.line, 'has a "Needs:" line, but is held only with "Worker: HITL-required".'));
  }
  if (files.length === 0) return { spec, findings };

  findings.push(
    ...existence(row, files, inventory),
    ...riskAgainstSize(spec, row.risk?.line ?? row.line, inventory),
    ...criteriaOutside(row, spec, inventory),
  );
  return { spec, findings };
}
