import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { readTranscript } from '../../adapters/agents/transcript.js';
import { RUN_FILES } from '../../adapters/processes/run-folder.js';
import { thisBuild } from '../../adapters/system/build.js';
import { redactKnown } from '../../adapters/system/secrets/secrets.js';
import { placeOf } from '../../adapters/worktrees/place/place.js';
import { JOURNAL_VERSION } from '../../domain/base/journal.js';
import { renderSpine } from '../../domain/views/documents/spine.js';
import { gatesOf } from '../../domain/views/trace/gates.js';
import { qualityOf } from '../../domain/views/trace/quality.js';
import type { Spine } from '../../domain/wave/spine.js';
import { foldHistories, type Histories, saveHistories } from '../journals/histories.js';
import { writeChecksums } from './checksums.js';

export const BUNDLE_MANIFEST = 'trace.json';
export const BUNDLE_FORMAT = JOURNAL_VERSION;

export interface BundleManifest {
  format: number;
  /** The version of Wave that wrote the bundle. Format 1 has none. */
  version?: string;
  project: string;
  name: string;
  /** `ROW/KEY` of each agent run whose folder was not on the machine that wrote the bundle. */
  missingRuns: string[];
}

/** The files that a replay computes again from the histories. */
export const COMPUTED: Record<string, (spine: Spine) => unknown> = {
  'gates.json': gatesOf,
  'quality.json': qualityOf,
};

/** An agent can put anything beside its result. Only text at the depth of Wave's own files is taken. */
const RUN_FILE = /^([\w.-]+\/){1,2}[\w.-]+\.(jsonl?|log|txt|md)$/;
const PROCESS_IDS: string[] = [RUN_FILES.wrapper, RUN_FILES.program];

async function put(path: string, text: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, text);
}

const putJson = (path: string, value: unknown): Promise<void> => put(path, `${JSON.stringify(value, null, 2)}\n`);

async function copyRuns(from: string, to: string): Promise<void> {
  for (const entry of existsSync(from) ? await readdir(from, { recursive: true, withFileTypes: true }) : []) {
    const path = relative(from, join(entry.parentPath, entry.name));
    if (!entry.isFile() || !RUN_FILE.test(path) || PROCESS_IDS.includes(entry.name)) continue;
    await put(join(to, path), redactKnown(await readFile(join(from, path), 'utf8')));
  }
}

/** Fills an empty folder with all that is known of a wave. */
export async function writeBundle(
  folder: string,
  root: string,
  histories: Histories,
): Promise<BundleManifest & { files: number }> {
  const spine = foldHistories(histories);
  const { project, name } = spine.wave;
  const manifest: BundleManifest = {
    format: BUNDLE_FORMAT,
    version: thisBuild().version,
    project,
    name,
    missingRuns: [],
  };
  await saveHistories(folder, histories);
  for (const { record } of spine.rows) {
    const from = placeOf(root, { wave: name, run: spine.run, row: record.id }).runs;
    const to = join(folder, 'runs', record.id);
    await copyRuns(from, to);
    for (const { key } of record.runs) {
      if (!existsSync(join(to, key))) manifest.missingRuns.push(`${record.id}/${key}`);
      else await put(join(to, key, 'transcript.txt'), `${(await readTranscript(join(to, key))).join('\n')}\n`);
    }
  }
  for (const [file, compute] of Object.entries(COMPUTED)) await putJson(join(folder, file), compute(spine));
  await put(join(folder, 'spine.md'), renderSpine(spine));
  await putJson(join(folder, BUNDLE_MANIFEST), manifest);
  return { ...manifest, files: await writeChecksums(folder) };
}
