import { join } from 'node:path';
import { WaveError } from '../../domain/errors.js';
import { isTaskFile, type Rewrite, type RowText, type SourceRef } from '../../domain/plan/row.js';
import { withRewrites } from '../../domain/plan/task-files/task.js';
import type { Amendment } from '../../domain/row/ledger.js';
import { checkoutHome } from '../system/checkout-identity.js';
import { loadJson, saveJson } from '../system/files.js';
import { oneAtATime } from '../system/one-at-a-time.js';
import { redactKnown } from '../system/secrets.js';
import type { RowRef } from '../workspace/place.js';
import { openSource } from './index.js';
import { loadHandout } from './task-files/handouts.js';

const snapshotPath = (root: string, wave: string): string => join(checkoutHome(root), 'texts', `${wave}.json`);

/** Keeps the rows' texts as they were at the start, for a night in which the user switches branch. */
export async function saveTexts(root: string, wave: string, texts: Record<string, RowText>): Promise<void> {
  const path = snapshotPath(root, wave);
  await oneAtATime(path, async () => saveJson(path, { ...(await loadJson<object>(path)), ...texts }));
}

const isFrozen = (source: SourceRef): boolean => source.kind === 'issues' && source.labelled?.frozen === true;

/** The row's text as its source has it now or, where that has gone, as it was at the start. */
async function currentText(root: string, source: SourceRef, { wave, row }: RowRef): Promise<RowText> {
  const atStart = async (): Promise<RowText | undefined> =>
    (await loadJson<Record<string, RowText>>(snapshotPath(root, wave)))?.[row];
  const reading = isFrozen(source)
    ? Promise.reject(new WaveError(`The text that row ${row} had when it was labelled is gone. Label it again.`))
    : openSource(root, source).readText(row, atStart);
  const { body, criteria, prose } = await reading.catch(async (error) => {
    const kept = await atStart();
    if (!kept) throw error;
    return kept;
  });
  if (criteria.length > 0) return { body, criteria };
  const kept = await atStart();
  if (!kept?.standsIn) throw new WaveError(`Row ${row} no longer has any acceptance criteria.`);
  return { body, criteria: prose ? [prose] : kept.criteria };
}

const redacted = ({ body, criteria }: RowText): RowText => ({
  body: redactKnown(body),
  criteria: criteria.map(redactKnown),
});

/** `rewrites` are the row's own. They are applied here where the text that is read does not hold them. */
export async function readText(
  root: string,
  source: SourceRef,
  ref: RowRef,
  rewrites: Rewrite[] = [],
): Promise<RowText> {
  const lacksRewrites = isTaskFile(source) || isFrozen(source) || source.kind === 'sentences';
  if (!lacksRewrites || rewrites.length === 0) return redacted(await currentText(root, source, ref));
  // A rewrite names its criterion by number, so the list stays as the person saw it.
  const handout = isTaskFile(source) ? await loadHandout(root, source, ref.row) : null;
  return redacted(withRewrites(handout?.text ?? (await currentText(root, source, ref)), rewrites));
}

export async function amend(
  root: string,
  ref: SourceRef,
  row: string,
  { answer, rewrite, date }: Amendment,
): Promise<void> {
  const source = openSource(root, ref);
  if (answer) await source.recordAnswer(row, { ...answer, date });
  if (rewrite) await source.rewriteCriterion(row, { ...rewrite, date });
}
