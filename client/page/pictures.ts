import { readFile } from 'node:fs/promises';
import { keptPicturePath } from '../../adapters/project/pictures.js';
import { pictureType } from '../../domain/base/pictures.js';
import { proofPicturesOf } from '../../domain/row/proof-pictures.js';
import type { SpineRow } from '../../domain/wave/spine.js';
import type { PictureData } from './model.js';

/** A picture of a row's proof, as the page draws it. The page loads nothing by address, so the bytes travel as text. */
export async function pictureData(
  root: string,
  wave: string,
  { record }: SpineRow,
  file: string,
): Promise<PictureData> {
  const picture = proofPicturesOf(record).find((other) => other.file === file);
  const path = picture && keptPicturePath(root, wave, picture);
  if (!path) return { source: null };
  const bytes = await readFile(path);
  return { source: `data:image/${pictureType(bytes)};base64,${bytes.toString('base64')}` };
}
