import { uniq } from 'es-toolkit';
import { matchesFile } from '../base/files.js';
import { recipeOf } from './compile-recipe.js';
import type { Inspection } from './evidence.js';
import { predecessors } from './order.js';
import type { RowSpec, SourceRef } from './plan-row.js';

export interface OwnershipScope {
  rows: readonly RowSpec[];
  sharedFiles: readonly string[];
  source: SourceRef;
}

/** The rows that run strictly before or after this one. */
function orderedWith(id: string, rows: readonly RowSpec[]): Set<string> {
  // Rows are in merge order, so one pass each way finds every chain.
  const before = new Set([id]);
  for (const row of rows.toReversed()) if (before.has(row.id)) for (const other of predecessors(row)) before.add(other);
  const after = new Set([id]);
  for (const row of rows) if (predecessors(row).some((other) => after.has(other))) after.add(row.id);
  return new Set([...before, ...after]);
}

export const LESSONS_FILE = '.wave/lessons.md';

/** A landing would write such a file, or a link in place of its folder, over the lessons. A disk may ignore case. */
const replacesLessons = (file: string): boolean => `${LESSONS_FILE}/`.startsWith(`${file.toLowerCase()}/`);

function filesOfSource(source: SourceRef): string[] {
  if (source.kind === 'issues') return ['.scratch/*/issues/**'];
  return 'path' in source ? [source.path] : [];
}

/** A task that names no files, such as a sentence, cannot stray from them. */
const isBoundToFiles = ({ files, part }: RowSpec): boolean => files.length > 0 || part !== undefined;

/** Sorts the files that a row changed by whose they are. */
export function judgeOwnership(
  spec: RowSpec,
  changed: readonly string[],
  scope: OwnershipScope,
): Pick<Inspection, 'forbidden' | 'contested' | 'outside'> {
  const { source, sharedFiles, rows } = scope;
  const sources = [source, ...rows.flatMap((row) => row.source ?? [])];
  const ownSource = spec.repo ? [] : uniq(sources.flatMap(filesOfSource));
  // A file that the row names outright is its own, even inside a forbidden folder.
  const forbidden = changed.filter(
    (file) =>
      replacesLessons(file) || (matchesFile([...spec.forbidden, ...ownSource], file) && !spec.files.includes(file)),
  );
  const strays = changed.filter((file) => !matchesFile(spec.files, file) && !matchesFile(sharedFiles, file));
  const rivals = recipeOf(spec).ownsFiles ? rows : [];
  const ordered = strays.length && rivals.length ? orderedWith(spec.id, rivals) : new Set<string>();

  const contested: Inspection['contested'] = [];
  const outside: string[] = [];
  for (const file of strays) {
    const owner = rivals.find((row) => row.repo === spec.repo && !ordered.has(row.id) && matchesFile(row.files, file));
    if (owner) contested.push({ file, owner: owner.id });
    else if (isBoundToFiles(spec) && !forbidden.includes(file)) outside.push(file);
  }
  return { forbidden, contested, outside };
}
