import { uniqBy } from 'es-toolkit';
import { codeSpan } from '../base/markdown.js';
import type { Picture } from '../base/pictures.js';
import { MOST_PICTURES } from '../base/pictures.js';
import { clip, oneLine } from '../base/text.js';
import type { RowRecord } from './record.js';

/** A picture with its maker. Only a check's is Wave's own evidence: a Worker can draw anything. */
export interface ProofPicture extends Picture {
  by: 'check' | 'worker';
  /** Says who made the picture, in Markdown. */
  maker: string;
}

export function proofPicturesOf({ checkout, workerPictures }: RowRecord): ProofPicture[] {
  const ofChecks = (checkout?.checks ?? []).flatMap(({ command, pictures = [] }) => {
    const maker = `Made by the check ${codeSpan(clip(oneLine(command), 80))}, which Wave ran`;
    return pictures.map((picture): ProofPicture => ({ ...picture, by: 'check', maker }));
  });
  const maker = `Made by the Worker in round ${workerPictures?.iteration}, and not checked by Wave`;
  const ofWorker = (workerPictures?.pictures ?? []).map(
    (picture): ProofPicture => ({ ...picture, by: 'worker', maker }),
  );
  return uniqBy([...ofChecks.slice(0, MOST_PICTURES), ...ofWorker], ({ file }) => file);
}
