import { existsSync, statSync } from 'node:fs';
import { readdir, readFile, realpath } from 'node:fs/promises';
import { basename, join, relative } from 'node:path';
import { messageOf, WaveError } from '../../domain/base/errors.js';
import type { Picture } from '../../domain/base/pictures.js';
import {
  leftOutPicture,
  MOST_PICTURE_BYTES,
  MOST_PICTURES,
  pictureType,
  TOO_LARGE,
  TOO_MANY,
} from '../../domain/base/pictures.js';
import { clip, naturalOrder, oneLine } from '../../domain/base/text.js';
import { picturePaths } from '../../domain/views/documents/paths.js';
import { sha256 } from '../system/digest.js';
import { saveText } from '../system/files.js';
import { redact, redactKnown } from '../system/secrets/secrets.js';
import { isFileBelow } from '../system/untrusted-files.js';
import { ignoreProjections } from './scribe.js';

/** The bytes of a picture in a folder that may be anyone's, unless a link leads out of that. Throws why it is left out. */
export async function readPictureFile(folder: string, path: string): Promise<Buffer> {
  if (!existsSync(path)) throw new WaveError('there is no such file');
  const real = await realpath(path);
  if (!isFileBelow(folder, real)) throw new WaveError(`it is no file inside ${basename(folder)}/`);
  if (statSync(real).size > MOST_PICTURE_BYTES) throw new WaveError(TOO_LARGE);
  return readFile(real);
}

/** Keeps the pictures that a check or a Worker has left in a folder, among the wave's files. */
export async function keepPictures(
  root: string,
  wave: string,
  folder: string,
): Promise<{ pictures?: Picture[]; notices?: string[] }> {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true }).catch(() => []);
  const paths = entries.filter((entry) => !entry.isDirectory()).map((entry) => join(entry.parentPath, entry.name));
  const [pictures, notices]: [Picture[], string[]] = [[], []];
  for (const path of paths.sort(naturalOrder).slice(0, 2 * MOST_PICTURES)) {
    const name = clip(oneLine(redact(relative(folder, path))), 100);
    try {
      if (pictures.length === MOST_PICTURES) throw new WaveError(TOO_MANY);
      const bytes = await readPictureFile(folder, path);
      const [file, text] = [`${sha256(bytes).slice(0, 16)}.${pictureType(bytes)}`, bytes.toString('latin1')];
      // A picture may be attached to a PR, and its file can hold any text beside the pixels.
      if (redactKnown(text) !== text) throw new WaveError('it holds a secret');
      await ignoreProjections(root);
      await saveText(join(root, picturePaths(wave, file)[0]), bytes);
      pictures.push({ name, file });
    } catch (error) {
      notices.push(leftOutPicture(name, messageOf(error)));
    }
  }
  return { ...(pictures.length > 0 && { pictures }), ...(notices.length > 0 && { notices }) };
}

/** Null for a picture that was made on another machine, or has been deleted. */
export const keptPicturePath = (root: string, wave: string, { file }: Picture): string | null =>
  picturePaths(wave, file)
    .map((path) => join(root, path))
    .find((path) => existsSync(path)) ?? null;
