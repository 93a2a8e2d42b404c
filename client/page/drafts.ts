// What a person has written and not yet sent. The server keeps it, because the browser's own storage belongs to one
// port, and each `wave open` has another.

import { readdir, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { z } from 'zod';
import { checkoutHome } from '../../adapters/system/checkout-identity.js';
import { loadJson, saveJson } from '../../adapters/system/files.js';
import { oneAtATime } from '../../adapters/system/one-at-a-time.js';
import { isArchived } from '../../history/archive/archive.js';

/** A person's remark on one line of a diff. */
const Comment = z.object({
  path: z.string(),
  line: z.int(),
  /** For a removed line, `line` is its number in the old file. */
  removed: z.boolean(),
  code: z.string(),
  /** The commit that was on the screen. */
  head: z.string(),
  text: z.string(),
});
export type Comment = z.infer<typeof Comment>;

/** Of two copies, the later `at` wins. A draft that was sent is kept empty, so that no old tab brings its text back. */
const Draft = z.object({ text: z.string(), comments: z.array(Comment), at: z.number() });
export type Draft = z.infer<typeof Draft>;

/** `about` is a row's id, or names a question that belongs to no row. */
export const DraftRequest = z.object({ wave: z.string(), about: z.string().max(300), draft: Draft });
export type DraftRequest = z.infer<typeof DraftRequest>;

const folderOf = (root: string): string => join(checkoutHome(root), 'drafts');
const fileOf = (root: string, wave: string): string => join(folderOf(root), `${wave}.json`);

/** A wave's drafts, by their `about`. A damaged file counts as empty, so that the page still opens. */
export async function draftsOf(root: string, wave: string): Promise<Map<string, Draft>> {
  const stored = await loadJson(fileOf(root, wave)).catch(() => null);
  return new Map(z.array(z.tuple([z.string(), Draft])).safeParse(stored).data);
}

export function keepDraft(root: string, { wave, about, draft }: DraftRequest): Promise<void> {
  return oneAtATime(`drafts:${root}`, async () => {
    const drafts = await draftsOf(root, wave);
    if (draft.at > (drafts.get(about)?.at ?? 0)) await saveJson(fileOf(root, wave), [...drafts.set(about, draft)]);
  });
}

export async function forgetClosedWavesDrafts(root: string): Promise<void> {
  const waves = (await readdir(folderOf(root)).catch(() => [])).map((file) => basename(file, '.json'));
  for (const wave of waves) if (isArchived(root, wave)) await rm(fileOf(root, wave), { force: true });
}
