// The pictures that Wave handles: those in a task, which agents are given, and those that a check or a Worker leaves
// as proof. Only raster images count, since an SVG can hold a script.

import { WaveError } from './errors.js';
import { clip, oneLine } from './text.js';

export const MOST_PICTURES = 10;
const MOST_MEGABYTES = 5;
/** The most that the models' APIs take. */
export const MOST_PICTURE_BYTES = MOST_MEGABYTES * 1_000_000;

export const TOO_LARGE = `it is larger than ${MOST_MEGABYTES} MB`;
export const TOO_MANY = `the limit is ${MOST_PICTURES} pictures`;

/** A picture that Wave keeps as proof. */
export interface Picture {
  /** What its maker called it. */
  name: string;
  /** Its name among the wave's pictures, which is made from its content. */
  file: string;
}

const SIGNATURES = { png: /^\x89PNG\r\n/, jpeg: /^\xff\xd8\xff/, gif: /^GIF8[79]a/, webp: /^RIFF.{4}WEBP/s };

/** The type by the bytes, since an address may have no extension, and a model's API refuses a wrong one. */
export function pictureType(bytes: Uint8Array): string {
  const start = String.fromCharCode(...bytes.subarray(0, 12));
  const [type] = Object.entries(SIGNATURES).find(([, signature]) => signature.test(start)) ?? [];
  if (!type) throw new WaveError('it is not a PNG, JPEG, GIF or WebP image');
  return type;
}

export const hasPictureExtension = (name: string): boolean => /\.(png|jpe?g|gif|webp)(?:[?#].*)?$/i.test(name);

export const leftOutPicture = (name: string, why: string): string =>
  `The picture ${clip(oneLine(name), 120)} was left out: ${why.replace(/\.$/, '')}.`;
