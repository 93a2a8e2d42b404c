// Temporal erases a history some time after its workflow ends, so a wave that closes is copied into an archive in the
// repository, and is read from there ever after. A trace bundle (bundle.ts) is a copy to hand to someone else: the same
// histories with the agents' logs, and checksums.

import { existsSync } from 'node:fs';
import { cp, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Client } from '@temporalio/client';
import { scribeSpine } from '../../adapters/project/scribe.js';
import { thisBuild } from '../../adapters/system/build.js';
import { checkoutHome } from '../../adapters/system/checkout-identity.js';
import { loadJson, modifiedAt, saveJson } from '../../adapters/system/files.js';
import { needsUpgrade } from '../../domain/base/build.js';
import { WaveError } from '../../domain/base/errors.js';
import { JOURNAL_VERSION } from '../../domain/base/journal.js';
import { naturalOrder } from '../../domain/base/text.js';
import type { InheritedDisclosure } from '../../domain/series/watch/state.js';
import { ARCHIVE, spinePath, waveFolder } from '../../domain/views/documents/paths.js';
import type { Spine } from '../../domain/wave/spine.js';
import { fetchHistories, foldHistories, type Histories, loadHistories, saveHistories } from '../journals/histories.js';
import { hasOpenDisclosures, saveDispositions, stillOpen, withDispositions } from './dispositions.js';

/** The manifest is written last, so an archive that has one is whole. */
const MANIFEST = 'archive.json';

const folderOf = (root: string, name: string): string => join(root, ARCHIVE, name);

export const isArchived = (root: string, name: string): boolean => existsSync(join(folderOf(root, name), MANIFEST));

/** Moves the wave's projections into its archive, with every history in Temporal's JSON form. */
export async function writeArchive(client: Client, root: string, project: string, name: string): Promise<void> {
  const folder = folderOf(root, name);
  const [spineFile, sidecars] = [join(root, spinePath(name)), join(root, waveFolder(name))];
  if (!isArchived(root, name)) {
    const histories = await fetchHistories(client, project, name);
    await saveHistories(folder, histories);
    const spine = foldHistories(histories);
    await scribeSpine(root, spine);
    if (spine.settings?.flags.closesItself) await saveDispositions(folder, spine, {});
    await cp(spineFile, `${folder}.md`);
    if (existsSync(sidecars)) await cp(sidecars, folder, { recursive: true });
    await saveJson(join(folder, MANIFEST), { format: JOURNAL_VERSION, version: thisBuild().version, project, name });
  }
  await Promise.all([spineFile, sidecars].map((path) => rm(path, { recursive: true, force: true })));
}

export async function archivedHistories(root: string, name: string): Promise<Histories | null> {
  const folder = folderOf(root, name);
  const manifest = await loadJson<{ format: number; version: string }>(join(folder, MANIFEST));
  if (!manifest) return null;
  if (manifest.format > JOURNAL_VERSION) throw new WaveError(needsUpgrade(folder, manifest.version));
  return loadHistories(folder);
}

/** Reads a closed wave, with no need of Temporal. */
export async function readArchive(root: string, name: string): Promise<Spine | null> {
  const histories = await archivedHistories(root, name);
  return histories && withDispositions(folderOf(root, name), { ...foldHistories(histories), archived: true });
}

export async function archivedNames(root: string): Promise<string[]> {
  const names = existsSync(join(root, ARCHIVE)) ? await readdir(join(root, ARCHIVE)) : [];
  return names.filter((name) => isArchived(root, name));
}

/**
 * The archives that had open disclosures when the latest was added. A watch's status is read every second for weeks,
 * so the archives are gone through only after their folder has changed.
 */
async function archivesWithDisclosures(root: string): Promise<string[]> {
  const [changed, index] = [modifiedAt(join(root, ARCHIVE)), join(checkoutHome(root), 'disclosing-archives.json')];
  if (!changed) return [];
  const known = await loadJson<{ changed: number; names: string[] }>(index);
  if (known?.changed === changed) return known.names;
  const names = (await readdir(join(root, ARCHIVE))).filter((name) => hasOpenDisclosures(folderOf(root, name)));
  await saveJson(index, { changed, names });
  return names;
}

/** The open disclosures of the closed waves of one watch, or of all. Oldest first. */
export async function inheritedDisclosures(root: string, watch?: string): Promise<InheritedDisclosure[]> {
  const names = (await archivesWithDisclosures(root))
    .filter((name) => (watch === undefined || name.replace(/\.\d+$/, '') === watch) && isArchived(root, name))
    .sort(naturalOrder);
  return (await Promise.all(names.map((name) => stillOpen(folderOf(root, name))))).flat();
}

/** Settles disclosures of a wave that closed itself, and so can take no more signals. */
export function disposeInArchive(
  root: string,
  spine: Spine,
  refs: readonly string[],
  disposition: string,
): Promise<void> {
  const dispositions = Object.fromEntries(refs.map((ref) => [ref, disposition]));
  return saveDispositions(folderOf(root, spine.wave.name), spine, dispositions);
}
