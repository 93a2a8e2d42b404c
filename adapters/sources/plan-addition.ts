import { UsageError } from '../../domain/base/errors.js';
import { rowName } from '../../domain/base/ids.js';
import { byteLength } from '../../domain/base/text.js';
import { isDropped } from '../../domain/row/record.js';
import { MOST_REQUEST_BYTES } from '../../domain/row/signals.js';
import { findConflicts } from '../../domain/task/conflicts.js';
import { isSameSource, type RowSpec, type SourceRef, sourceOfRow } from '../../domain/task/plan-row.js';
import type { Addition } from '../../domain/wave/signals.js';
import { isLive, type Spine } from '../../domain/wave/spine.js';
import type { Project } from '../project/project.js';
import { chooseSource } from './choose-source.js';
import { type PlanOptions, planWave, type WavePlan } from './plan-wave.js';
import { surveyRepositories } from './repositories.js';
import { saveTexts } from './row-texts.js';

/** The source's rows that the wave has. */
const rowsFrom = ({ wave, rows }: Spine, source: SourceRef): Spine['rows'] =>
  rows.filter(({ spec }) => isSameSource(sourceOfRow(wave, spec), source));

/** The rows that would join an open wave. They wait on `after`, and on those of its rows that their source names. */
export async function planAddition(
  project: Project,
  spine: Spine,
  { after = [], ...options }: PlanOptions & { after?: string[] },
): Promise<WavePlan> {
  const { name } = spine.wave;
  const source = await chooseSource(project, options);
  const own = rowsFrom(spine, source);
  const present = options.present ?? own.filter(({ record }) => !isDropped(record)).map(({ spec }) => spec.id);
  // A row's workflow keeps its id for as long as the wave is open, so a parked row cannot join again.
  const dropped = own.filter(({ record }) => isDropped(record)).map(({ spec }) => ({ wave: name, source, row: spec }));
  const claims = [
    ...(options.claims ?? []).filter((claim) => claim.wave !== name),
    ...dropped.map((claim) => ({ ...claim, row: { ...claim.row, files: [] } })),
  ];
  const plan = await planWave(project, { ...options, source, claims, present });

  const open = spine.rows.filter(isLive).map(({ spec }) => spec);
  const isOpen = (id: string): boolean => open.some((row) => row.id === id);
  const meetings = findConflicts([...open, ...plan.rows], spine.plan.sharedFiles).filter(
    ({ a, b }) => isOpen(a) && !isOpen(b),
  );
  const rows = plan.rows.map((row): RowSpec => {
    const declared = plan.declared[row.id]?.filter((id) => present.includes(id) && isOpen(id)) ?? [];
    const waitsOn = [...new Set([...declared, ...after, ...row.waitsOn])];
    const met = meetings.filter(({ a, b }) => b === row.id && !waitsOn.includes(a)).map(({ a }) => a);
    return { ...row, waitsOn, overlaps: [...met, ...row.overlaps] };
  });
  const twin = rows.find((row) => spine.rows.some(({ spec }) => spec.id.toLowerCase() === row.id.toLowerCase()));
  if (twin)
    throw new UsageError(`Wave ${name} already has another row ${rowName(twin.id)}. Start a wave for this one.`);
  return { ...plan, rows, conflicts: [...meetings, ...plan.conflicts] };
}

/** The payload of the signal that adds these rows. The rows' texts are kept on this host first. */
export async function additionOf(project: Project, wave: string, plan: WavePlan): Promise<Addition> {
  const rows = plan.rows.map((row) => ({ ...row, source: sourceOfRow(plan, row) }));
  const isElsewhere = rows.some(({ repo }) => repo);
  const addition = {
    rows,
    gates: plan.gates,
    ...(isElsewhere && { repos: (await surveyRepositories(project, rows)).repos }),
  };
  if (byteLength(JSON.stringify(addition)) > 0.9 * MOST_REQUEST_BYTES)
    throw new UsageError(`These ${rows.length} rows are too many to add at once. Add them in parts, with --limit.`);
  await saveTexts(project.root, wave, plan.texts);
  return addition;
}
