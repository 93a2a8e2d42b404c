import { existsSync } from 'node:fs';
import { readdir, rm, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { coordinationDocuments } from '../../domain/views/documents/coordination.js';
import { PROJECTIONS, spinePath } from '../../domain/views/documents/paths.js';
import { allSidecars, type ProjectionFile } from '../../domain/views/documents/sidecars.js';
import { renderSpine } from '../../domain/views/documents/spine.js';
import type { Spine } from '../../domain/wave/spine.js';
import { saveText } from '../system/files.js';
import { oneAtATime } from '../system/one-at-a-time.js';
import { redact } from '../system/secrets/secrets.js';

/** A younger draft may be another process's. A killed activity's retry comes later than this. */
const ABANDONED_MS = 3000;

/** A writer that was killed leaves its draft, `<name>.<number>`, which would pass for a second PR or report. */
async function removeDrafts(file: string): Promise<void> {
  for (const name of await readdir(dirname(file))) {
    const draft = join(dirname(file), name);
    const found = /^(.+)\.\d+$/.exec(name)?.[1] === basename(file) && (await stat(draft).catch(() => null));
    if (found && Date.now() - found.mtimeMs > ABANDONED_MS) await rm(draft, { force: true });
  }
}

export async function ignoreProjections(root: string): Promise<void> {
  const ignore = join(root, PROJECTIONS, '.gitignore');
  if (!existsSync(ignore)) await saveText(ignore, '*\n');
}

/** Writes a projection into the checkout's `.wave/`, which ignores itself. */
export async function scribe(root: string, { path, text }: ProjectionFile): Promise<void> {
  await ignoreProjections(root);
  const file = join(root, path);
  await oneAtATime(`scribe:${file}`, async () => {
    await saveText(file, redact(text));
    await removeDrafts(file);
  });
}

/** Writes the spine's file, and any sidecar that is missing. */
export async function scribeSpine(root: string, spine: Spine): Promise<void> {
  const { name } = spine.wave;
  await scribe(root, { path: spinePath(name), text: renderSpine(spine) });
  for (const document of coordinationDocuments(spine)) await scribe(root, document);
  for (const document of spine.rows.flatMap(({ spec, record }) => allSidecars(name, spec, record))) {
    if (!existsSync(join(root, document.path))) await scribe(root, document);
  }
}
