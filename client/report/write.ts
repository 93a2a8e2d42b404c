import { existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Project } from '../../adapters/project/project.js';
import { ignoreProjections } from '../../adapters/project/scribe.js';
import { saveText } from '../../adapters/system/files.js';
import { PROJECTIONS } from '../../domain/documents/paths.js';
import { UsageError } from '../../domain/errors.js';
import { timelineOf } from '../../domain/trace/timeline.js';
import { foldHistories, rowJournal } from '../../history/histories.js';
import { historiesOf } from '../histories.js';
import { renderReport } from './page.js';

export interface Report {
  name: string;
  path: string;
  criticalPath: string[];
}

/** Writes a wave as one HTML page: to `out`, or else under `.wave/reports/`. */
export async function reportWave(project: Project, name?: string, { out }: { out?: string } = {}): Promise<Report> {
  // A slip such as `--out PLAN.md` must not cost the user a file.
  if (out !== undefined && (!/\.html?$/i.test(out) || (existsSync(out) && statSync(out).isDirectory())))
    throw new UsageError(`--out must name a file that ends in .html, and "${out}" does not.`);
  const histories = await historiesOf(project, name);
  const spine = foldHistories(histories);
  const journals = new Map([...histories.rows].map(([row, events]) => [row, rowJournal(events)?.entries ?? []]));
  const now = Date.now();
  const timeline = timelineOf(spine, journals, now);
  const path = resolve(out ?? join(project.root, PROJECTIONS, 'reports', `${spine.wave.name}.html`));
  if (out === undefined) await ignoreProjections(project.root);
  await saveText(path, renderReport(spine, timeline, now));
  return { name: spine.wave.name, path, criticalPath: timeline.criticalPath };
}
