// This folder answers the questions that span a project's waves: which waves exist, which one a name or a row id means,
// which rows they claim, and which must be carried over to a new build. Wave keeps no list of its own. Open waves come
// from Temporal's list of workflows, and closed ones from the archive.

import type { Client, WorkflowExecutionInfo } from '@temporalio/client';
import { compact, uniq } from 'es-toolkit';
import type { Project } from '../../adapters/project/project.js';
import { UsageError } from '../../domain/base/errors.js';
import { laneId, NAME_PATTERN, namesRow, waveId } from '../../domain/base/ids.js';
import { clip, listed } from '../../domain/base/text.js';
import { waveOfSeries } from '../../domain/series/state.js';
import { type Claim, sourceOfRow } from '../../domain/task/plan-row.js';
import { isOver, isSmokeTest, type Spine, type SpineRow } from '../../domain/wave/spine.js';
import { archivedNames, isArchived, readArchive } from '../archive/archive.js';
import { describeRun } from '../events/events.js';
import { readSeries } from '../journals/series.js';
import { readSpine, readWave } from '../journals/spine.js';

export type ProjectRef = Pick<Project, 'root' | 'name'>;

/** The project's workflows of these types that Temporal lists, of every build, newest first. */
export async function listRuns(
  client: Client,
  project: string,
  types: string[],
  which: 'open' | 'all' | { closedAfter: Date },
): Promise<WorkflowExecutionInfo[]> {
  const query = [
    `WorkflowType IN (${types.map((type) => `'${type}'`).join(', ')})`,
    `WorkflowId STARTS_WITH '${waveId(project, '')}'`,
    ...(which === 'open' ? ["ExecutionStatus = 'Running'"] : []),
    ...(typeof which === 'object'
      ? [`ExecutionStatus != 'Running' AND CloseTime > '${which.closedAfter.toISOString()}'`]
      : []),
  ].join(' AND ');
  const runs: WorkflowExecutionInfo[] = [];
  // SQLite compares such a prefix without regard to letter case.
  for await (const run of client.workflow.list({ query }))
    if (run.workflowId.startsWith(waveId(project, ''))) runs.push(run);
  return runs;
}

/** The names of the project's workflows of these types, oldest first. */
export async function workflowNames(
  client: Client,
  { name }: ProjectRef,
  types: string[],
  which: 'open' | 'all',
): Promise<string[]> {
  const runs = await listRuns(client, name, types, which);
  return [...new Set(runs.reverse().map(({ workflowId }) => workflowId.slice(waveId(name, '').length)))];
}

export function waveNames(client: Client, project: ProjectRef, which: 'open' | 'all'): Promise<string[]> {
  return workflowNames(client, project, ['wave'], which);
}

export async function readSpines(
  client: Client,
  project: ProjectRef,
  which: 'open' | 'all',
  except: readonly string[] = [],
): Promise<Spine[]> {
  const spines: Spine[] = [];
  const archived = await archivedNames(project.root);
  for (const name of which === 'all' ? archived : []) spines.push((await readArchive(project.root, name)) as Spine);
  for (const name of await waveNames(client, project, which)) {
    if (archived.includes(name) || except.includes(name)) continue;
    const spine = await readSpine(client, project.name, name);
    // The list runs a moment behind the histories.
    if (spine && (which === 'all' || !isOver(spine))) spines.push(spine);
  }
  return spines.sort((a, b) => a.createdAt - b.createdAt);
}

/** The tasks and files that these waves hold, and that no other wave may take. */
export function claimsOf(spines: readonly Spine[]): Claim[] {
  return spines
    .filter((spine) => !isSmokeTest(spine))
    .flatMap(({ wave, rows }) =>
      rows
        .filter(({ record }) => record.state !== 'parked' && record.state !== 'landed')
        .map(({ spec, record }) => ({
          wave: wave.name,
          source: sourceOfRow(wave, spec),
          row: record.state === 'abandoned' ? { ...spec, files: [] } : spec,
        })),
    );
}

export const openWaveNames = async (client: Client, project: ProjectRef): Promise<string[]> =>
  (await waveNames(client, project, 'open')).filter((open) => !isArchived(project.root, open));

const hasRow = ({ rows }: Spine, typed: string): boolean => rows.some(({ spec }) => namesRow(typed, spec.id));

async function wavesWithRow(client: Client, project: ProjectRef, open: string[], row: string): Promise<string[]> {
  const spines = compact(await Promise.all(open.map((name) => readWave(client, project.name, name))));
  const holders = spines.filter((spine) => hasRow(spine, row));
  if (holders.length === 0)
    throw new UsageError(`No open wave has a row "${clip(row, 80)}". \`wave status\` shows them all.`);
  const names = holders.map(({ wave }) => wave.name);
  // A watch takes an issue again in a later wave, while the wave in which it was parked may still be open.
  const watches = uniq(holders.map(({ settings, wave }) => settings?.flags.closesItself && wave.parent));
  return watches.length === 1 && watches[0] ? names.slice(-1) : names;
}

/** The one open wave or, of several, the only one that has the row. */
async function onlyOpenWave(client: Client, project: ProjectRef, row?: string): Promise<string> {
  const open = await openWaveNames(client, project);
  const names = row && open.length > 1 ? await wavesWithRow(client, project, open, row) : open;
  if (!names[0]) throw new UsageError('No wave is open. Start one with: wave start PLAN.md');
  if (names.length > 1) throw new UsageError(`Several waves are open, so name one: ${listed(names, 'or')}.`);
  return names[0];
}

/** The wave of exactly this name, archived or not. The rows of an open one are not read. */
export async function lookUpWave(client: Client, project: ProjectRef, name: string): Promise<Spine | null> {
  return (await readArchive(project.root, name)) ?? readWave(client, project.name, name);
}

/** As `lookUpWave`, with the rows. */
export async function lookUpSpine(client: Client, project: ProjectRef, name: string): Promise<Spine | null> {
  return (await readArchive(project.root, name)) ?? readSpine(client, project.name, name);
}

/** The latest wave of a series, or the latest that has the row. */
async function readOfSeries(client: Client, project: ProjectRef, name: string, row?: string): Promise<Spine | null> {
  let latest: Spine | null = null;
  for (let number = (await readSeries(client, project.name, name))?.state.waves ?? 0; number > 0; number--) {
    const wave = await lookUpWave(client, project, waveOfSeries(name, number));
    if (wave && (!row || hasRow(wave, row))) return wave;
    latest ??= wave;
  }
  return latest;
}

/** The wave that a name means, without its rows: for a series its latest wave, and with no name the one open wave. */
export async function findWave(client: Client, project: ProjectRef, name?: string, row?: string): Promise<Spine> {
  const wanted = name ?? (await onlyOpenWave(client, project, row));
  const wave =
    NAME_PATTERN.test(wanted) &&
    ((await lookUpWave(client, project, wanted)) ?? (await readOfSeries(client, project, wanted, row)));
  if (!wave) throw new UsageError(`There is no wave "${clip(wanted, 80)}". \`wave list\` shows them all.`);
  return wave;
}

export function findRow({ wave, rows }: Spine, id: string): SpineRow {
  const row = rows.find(({ spec }) => spec.id === id) ?? rows.find(({ spec }) => namesRow(id, spec.id));
  if (row) return row;
  const ids = rows.map(({ spec }) => spec.id);
  throw new UsageError(`Wave ${wave.name} has no row "${clip(id, 80)}". Its rows: ${clip(ids.join(', '), 300)}.`);
}

/** Whether a wave or a series has this name. */
export async function isWaveName(client: Client, project: ProjectRef, name: string): Promise<boolean> {
  return (
    NAME_PATTERN.test(name) &&
    Boolean((await lookUpWave(client, project, name)) ?? (await readSeries(client, project.name, name)))
  );
}

/** The wave that has the lane. A lock that ended because its wave was carried over is kept for that wave's new run. */
export async function laneHolder(client: Client, project: string, lane: string): Promise<string | null> {
  const lock = await describeRun(client, laneId(project, lane));
  const { workflowId, runId } = lock?.parentExecution ?? {};
  if (!lock || !workflowId || lock.status.name === 'COMPLETED') return null;
  const name = workflowId.slice(waveId(project, '').length);
  if (lock.status.name === 'RUNNING') return name;
  const wave = await describeRun(client, workflowId);
  return wave?.status.name === 'RUNNING' && wave.runId !== runId ? name : null;
}
