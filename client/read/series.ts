import type { Client } from '@temporalio/client';
import type { Project } from '../../adapters/project/project.js';
import { NAME_PATTERN } from '../../domain/base/ids.js';
import { SERIES_KINDS, type SeriesRecord, shownWaves } from '../../domain/series/state.js';
import type { Spine } from '../../domain/wave/spine.js';
import { inheritedDisclosures, isArchived } from '../../history/archive/archive.js';
import { readSeries } from '../../history/journals/series.js';
import { openWaveNames, workflowNames } from '../../history/waves/registry.js';
import { SpineReader } from '../../history/waves/spine-reader.js';

/** The series' record. A watch's also has the disclosures that its closed waves left open. */
export async function readSeriesRecord(client: Client, project: Project, name: string): Promise<SeriesRecord | null> {
  const record = await readSeries(client, project.name, name);
  return record?.state.watch ? { ...record, inherited: await inheritedDisclosures(project.root, name) } : record;
}

export async function openSeries(client: Client, project: Project): Promise<SeriesRecord[]> {
  const names = await workflowNames(client, project, [...SERIES_KINDS], 'open');
  const records = await Promise.all(names.map((name) => readSeriesRecord(client, project, name)));
  return records.flatMap((record) => (record && !record.state.ended && !record.terminated ? [record] : []));
}

/** The series of that name. With no name, the one open series. */
export async function findSeries(
  client: Client,
  project: Project,
  name: string | undefined,
): Promise<SeriesRecord | null> {
  if (name !== undefined) {
    const isOpen = NAME_PATTERN.test(name) && !isArchived(project.root, name);
    return isOpen ? readSeriesRecord(client, project, name) : null;
  }
  const [only, other] = await openSeries(client, project);
  if (!only || other) return null;
  if (!only.state.watch) return only;
  // A watch runs for weeks, so a command with no name is not meant for it while other work is open.
  const own = shownWaves(only);
  return (await openWaveNames(client, project)).every((wave) => own.includes(wave)) ? only : null;
}

/** The waves that commands show as the series' own, with their rows, oldest first. */
export function wavesOf(client: Client, project: Project, record: SeriesRecord): Promise<Spine[]> {
  return new SpineReader(project).read(client, shownWaves(record));
}
