// A watch's wave closes itself with disclosures open. The wave's history has ended by then, so what a person
// later decides about them is kept in a file of its archive.

import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { loadJson, saveJson } from '../../adapters/system/files.js';
import { openDisclosures, settleDisclosures } from '../../domain/row/disclosures.js';
import type { InheritedDisclosure } from '../../domain/series/watch/state.js';
import type { Spine } from '../../domain/wave/spine.js';

const DISPOSITIONS = 'dispositions.json';
/** Spares `status` and `inbox` the reading of every archive. */
const STILL_OPEN = 'open-disclosures.json';

type Dispositions = Record<string, string>;

export async function withDispositions(folder: string, spine: Spine): Promise<Spine> {
  const dispositions = await loadJson<Dispositions>(join(folder, DISPOSITIONS));
  if (!dispositions) return spine;
  const rows = spine.rows.map((row) => {
    const record = Object.entries(dispositions).reduce(
      (settled, [ref, disposition]) => settleDisclosures(settled, [ref], disposition),
      row.record,
    );
    return { ...row, record };
  });
  return { ...spine, rows };
}

/** Records more dispositions, and lists what is then still open. */
export async function saveDispositions(folder: string, spine: Spine, more: Dispositions): Promise<void> {
  const file = join(folder, DISPOSITIONS);
  await saveJson(file, { ...(await loadJson<Dispositions>(file)), ...more });
  const open = (await withDispositions(folder, spine)).rows.flatMap(({ spec, record }) =>
    openDisclosures(record).map((item): InheritedDisclosure => ({ ...item, wave: spine.wave.name, title: spec.title })),
  );
  await (open.length ? saveJson(join(folder, STILL_OPEN), open) : rm(join(folder, STILL_OPEN), { force: true }));
}

export const hasOpenDisclosures = (folder: string): boolean => existsSync(join(folder, STILL_OPEN));

export const stillOpen = async (folder: string): Promise<InheritedDisclosure[]> =>
  (await loadJson<InheritedDisclosure[]>(join(folder, STILL_OPEN))) ?? [];
