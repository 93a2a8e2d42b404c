import { existsSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import type { Project } from '../../adapters/project/project.js';
import { ignoreProjections } from '../../adapters/project/scribe.js';
import { saveText } from '../../adapters/system/files.js';
import { loadSecrets, redactKnown } from '../../adapters/system/secrets/secrets.js';
import { UsageError } from '../../domain/base/errors.js';
import { PROJECTIONS } from '../../domain/views/documents/paths.js';
import { statusOf } from '../../domain/views/status.js';
import { foldHistories, type Histories } from '../../history/journals/histories.js';
import { historiesOf } from '../read/trace.js';
import { changesBetween } from './changes.js';
import { pageDocument } from './document.js';
import type { ChangedFile, Overview } from './model.js';
import { address } from './model.js';
import { overviewOf } from './overview.js';
import { pictureData } from './pictures.js';
import { recordsOf, timeOf } from './records.js';
import { rowPageOf } from './rows.js';

export interface WaveReport {
  name: string;
  path: string;
  criticalPath: string[];
}

/** Patches beyond this many characters, over all rows, are listed and not drawn. */
const MOST_PATCH_CHARACTERS = 20_000_000;
const MOST_PICTURE_CHARACTERS = 40_000_000;

/** The answer to all that the page would ask a server, but for transcripts and whole files. */
async function freeze(project: Project, histories: Histories, now: number): Promise<Record<string, unknown>> {
  const spine = foldHistories(histories);
  const { name } = spine.wave;
  const status = statusOf(spine, now);
  const overview: Overview = {
    ...overviewOf({ spines: [spine], series: [] }, now),
    project: basename(project.root),
    frozenAt: timeOf(now),
    lacksWorker: false,
    warnings: [],
  };
  const frozen: Record<string, unknown> = { [address.overview]: overview };
  let [room, pictureRoom] = [MOST_PATCH_CHARACTERS, MOST_PICTURE_CHARACTERS];
  const kept = (file: ChangedFile): ChangedFile => {
    if (file.hunks.length > room)
      return { ...file, hunks: '', remark: 'The report has no room for it. `wave diff` prints it.' };
    room -= file.hunks.length;
    return { ...file, hunks: redactKnown(file.hunks) };
  };
  await loadSecrets();
  for (const row of spine.rows) {
    const page = rowPageOf(spine, status, row, []);
    frozen[address.row(name, page.id)] = page;
    for (const { file } of page.pictures) {
      const { source } = await pictureData(project.root, name, row, file);
      pictureRoom -= source?.length ?? 0;
      frozen[address.picture(name, page.id, file)] = { source: pictureRoom < 0 ? null : source };
    }
    if (!page.range) continue;
    for (const since of [undefined, ...page.earlier]) {
      const changes = await changesBetween(resolve(project.root, row.spec.repo ?? '.'), { ...page.range, since });
      frozen[address.changes(name, page.id, page.range, since)] = { ...changes, files: changes.files.map(kept) };
    }
  }
  return frozen;
}

/** Writes a wave as one HTML page: to `out`, or else under `.wave/reports/`. */
export async function reportWave(project: Project, name?: string, { out }: { out?: string } = {}): Promise<WaveReport> {
  // A slip such as `--out PLAN.md` must not cost the user a file.
  if (out !== undefined && (!/\.html?$/i.test(out) || (existsSync(out) && statSync(out).isDirectory())))
    throw new UsageError(`--out must name a file that ends in .html, and "${out}" does not.`);
  const histories = await historiesOf(project, name);
  const now = Date.now();
  const records = recordsOf(histories, now);
  const { wave } = records;
  const frozen = { ...(await freeze(project, histories, now)), [address.records(wave)]: records };
  const path = resolve(out ?? join(project.root, PROJECTIONS, 'reports', `${wave}.html`));
  if (out === undefined) await ignoreProjections(project.root);
  await saveText(path, (await pageDocument(`Wave ${wave}`, frozen)).html);
  return { name: wave, path, criticalPath: records.criticalPath };
}
