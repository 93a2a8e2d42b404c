import { existsSync, statSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rename, rm } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import type { Project } from '../../adapters/project/project.js';
import { ignoreProjections } from '../../adapters/project/scribe.js';
import { thisBuild } from '../../adapters/system/build.js';
import { loadJson } from '../../adapters/system/files.js';
import { isSameBuild, needsUpgrade } from '../../domain/base/build.js';
import { UsageError } from '../../domain/base/errors.js';
import { NAME_PATTERN, rowId, waveId } from '../../domain/base/ids.js';
import { PROJECTIONS } from '../../domain/views/documents/paths.js';
import { differencesOf } from '../../domain/views/trace/differences.js';
import { archivedHistories } from '../../history/archive/archive.js';
import {
  BUNDLE_FORMAT,
  BUNDLE_MANIFEST,
  type BundleManifest,
  COMPUTED,
  writeBundle,
} from '../../history/archive/bundle.js';
import { CHECKSUMS, verifyChecksums } from '../../history/archive/checksums.js';
import {
  fetchHistories,
  foldHistories,
  type Histories,
  historyPath,
  loadHistories,
} from '../../history/journals/histories.js';
import { journalOf } from '../../history/journals/journal.js';
import { foldWave } from '../../history/journals/spine.js';
import { findWave } from '../../history/waves/registry.js';
import { withServer } from '../session/service.js';

export interface Trace extends BundleManifest {
  /** The bundle's folder. */
  path: string;
  files: number;
}

export interface Replay {
  ok: boolean;
  files: number;
  /** How many histories were read. None is read once a hash has failed. */
  histories: number;
  /** False for another build's histories. Their journals are read, but only that build can run their code again. */
  replayed: boolean;
  differences: string[];
}

/** The histories of an open wave, or of an archived one, which needs no server. With no name, the one open wave's. */
export async function historiesOf(project: Project, name?: string): Promise<Histories> {
  const archived = name && NAME_PATTERN.test(name) && (await archivedHistories(project.root, name));
  if (archived) return archived;
  return withServer(project, async (client) => {
    const { wave } = await findWave(client, project, name);
    return fetchHistories(client, wave.project, wave.name);
  });
}

async function isFree(path: string): Promise<boolean> {
  return !existsSync(path) || (statSync(path).isDirectory() && (await readdir(path)).length === 0);
}

/** Writes a wave's bundle: to `out`, which must be new or empty, or else over the last one under `.wave/traces/`. */
export async function traceWave(project: Project, name?: string, { out }: { out?: string } = {}): Promise<Trace> {
  if (out !== undefined && !(await isFree(resolve(out))))
    throw new UsageError(`${resolve(out)} is in use. Give --out a new or empty folder.`);
  const histories = await historiesOf(project, name);
  const path = resolve(out ?? join(project.root, PROJECTIONS, 'traces', foldWave(journalOf(histories.wave)).wave.name));
  if (out === undefined) await ignoreProjections(project.root);
  await mkdir(dirname(path), { recursive: true });
  const draft = await mkdtemp(`${path}.draft-`);
  try {
    const written = await writeBundle(draft, project.root, histories);
    if (out === undefined) await rm(path, { recursive: true, force: true });
    await rename(draft, path);
    return { path, ...written };
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}

/** Checks a bundle against its hashes and against this version of Wave. Needs no server, and writes nothing. */
export async function replayTrace(bundle: string): Promise<Replay> {
  const folder = resolve(bundle);
  if (![BUNDLE_MANIFEST, CHECKSUMS].some((file) => existsSync(join(folder, file))))
    throw new UsageError(`${folder} is not a bundle's folder. \`wave trace NAME\` writes one, and prints its path.`);
  const { files, differences } = await verifyChecksums(folder);
  if (differences.length) return { ok: false, files, histories: 0, replayed: false, differences };
  const manifest = await loadJson<BundleManifest>(join(folder, BUNDLE_MANIFEST));
  if (!manifest || manifest.format > BUNDLE_FORMAT)
    throw new UsageError(needsUpgrade(folder, manifest?.version ?? 'latest'));

  const histories = await loadHistories(folder);
  const spine = foldHistories(histories);
  const { project, name } = spine.wave;
  const started = [...histories.rows].flatMap(([row, events]) => (events.length ? row : []));
  const stored = await Promise.all(
    [undefined, ...started].map(async (row) => ({
      workflowId: row ? rowId(project, name, row) : waveId(project, name),
      history: await loadJson(historyPath(folder, row)),
    })),
  );
  const replayed = isSameBuild(spine.build, thisBuild());
  if (replayed) differences.push(...(await (await import('../../worker/run/replay.js')).replayHistories(stored)));
  for (const [file, compute] of Object.entries(COMPUTED)) {
    const found = differencesOf(await loadJson(join(folder, file)), compute(spine));
    differences.push(...found.map((difference) => `${file}: ${difference}`));
  }
  return { ok: differences.length === 0, files, histories: stored.length, replayed, differences };
}
