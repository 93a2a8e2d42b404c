import { existsSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { hasLiveRun } from '../../adapters/processes/end-runs.js';
import type { Project } from '../../adapters/project/project.js';
import { type Leftover, listSaved, sweepLeftovers } from '../../adapters/worktrees/make/sweep.js';
import { placeOf, type RowRef } from '../../adapters/worktrees/place/place.js';
import { UsageError } from '../../domain/base/errors.js';
import { waveId } from '../../domain/base/ids.js';
import { isDropped } from '../../domain/row/record.js';
import { isOver, type Spine } from '../../domain/wave/spine.js';
import { isArchived, readArchive, writeArchive } from '../../history/archive/archive.js';
import { readSpine } from '../../history/journals/spine.js';
import { wavesNamed } from '../read/wave-or-series.js';
import { refuseInsideRun } from '../session/operator.js';
import { withServer, withSession } from '../session/service.js';
import { control } from './control.js';

export type { Leftover };

/** Above this many leftover worktrees, `start` and `doctor` advise `wave clean`. */
export const MOST_LEFTOVERS = 12;

/** A worktree this new is kept: it may be a command's own probe, such as a preflight's, between two of its runs. */
const RECENT = 10 * 60_000;

/**
 * Closes a wave whose rows have all landed or been dropped, or each of a series'. Returns the last one's name once it
 * is archived.
 */
export async function closeWave(project: Project, name?: string): Promise<string> {
  return (await closeWaves(project, name)).wave;
}

/** As `closeWave`, with the refs of the work that was saved and has not landed, and the lessons that were learnt. */
export async function closeWaves(
  project: Project,
  name?: string,
): Promise<{ wave: string; saved: string[]; learnt: string[] }> {
  const closed = { wave: '', saved: [] as string[], learnt: [] as string[] };
  for (const spine of await wavesNamed(project, name)) {
    closed.wave = await closeOne(project, spine);
    const archived = await readArchive(project.root, closed.wave);
    closed.learnt.push(...(archived?.rows.flatMap(({ record }) => record.learnt) ?? []));
    closed.saved.push(...(await savedWork(project, spine)));
  }
  if (!closed.wave) throw new UsageError(`${name} has not started a wave yet.`);
  return closed;
}

async function closeOne(project: Project, spine: Spine): Promise<string> {
  const wave = spine.wave.name;
  if (spine.archived) return wave;
  if (spine.view.status !== 'closed') await control(project, wave, { action: 'close' });
  await withSession(project, { need: 'worker' }, async ({ client }) => {
    await client.workflow.getHandle(waveId(project.name, wave)).result();
    // The workflow's own try failed, or was on another host. Here the user sees why.
    if (!isArchived(project.root, wave)) await writeArchive(client, project.root, project.name, wave);
  });
  return wave;
}

async function savedWork(project: Project, { wave, run, settings }: Spine): Promise<string[]> {
  const saved: string[] = [];
  for (const [repo, { config }] of Object.entries(settings ? { '.': settings, ...settings.repos } : {})) {
    const root = resolve(project.root, repo);
    const refs = existsSync(root) ? await listSaved(root, config, `${wave.name}-${run}`) : [];
    saved.push(...refs.map((ref) => (repo === '.' ? ref : `${ref} in ${repo}`)));
  }
  return saved;
}

async function whyKept({ root }: Project, spine: Spine | null, ref: RowRef): Promise<string | null> {
  if (spine?.run === ref.run) {
    if (isOver(spine)) return null;
    const row = spine.rows.find(({ spec }) => spec.id === ref.row);
    return row && (row.terminated || isDropped(row.record)) ? null : `wave ${ref.wave} is open`;
  }
  const { dir, runs } = placeOf(root, ref);
  if (await hasLiveRun(runs)) return 'something is running in it';
  const made = await stat(dirname(dir)).catch(() => null);
  return made && Date.now() - made.mtimeMs < RECENT && !isArchived(root, ref.wave)
    ? 'it was made in the last ten minutes'
    : null;
}

/** Removes Wave's own leftovers, and ends the runs of terminated workflows. Returns what went and what stayed. */
export function clean(project: Project, { dryRun }: { dryRun?: boolean } = {}): Promise<Leftover[]> {
  refuseInsideRun();
  return withServer(project, (client) => {
    const spines = new Map<string, Spine | null>();
    const keeps = async (ref: RowRef): Promise<string | null> => {
      if (!spines.has(ref.wave)) spines.set(ref.wave, await readSpine(client, project.name, ref.wave));
      return whyKept(project, spines.get(ref.wave) ?? null, ref);
    };
    return sweepLeftovers({ ...project, keeps, dryRun });
  });
}
