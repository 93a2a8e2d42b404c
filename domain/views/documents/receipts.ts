import { blocks, clipOutsideCode } from '../../base/markdown.js';
import { clip, count, oneLine } from '../../base/text.js';
import { marker, placeName, type Remark } from '../../row/remarks.js';
import { inertMarkdown } from './inert-markdown.js';
import { item } from './pull-request-body.js';

const MOST_QUOTED = 10;

/** The author and first words of a remark, by which a person can recognise it. */
export const excerptOf = ({ author, place, body }: Remark): string =>
  `${clip(author, 80)}${place ? ` on ${placeName(place)}` : ''}: ${clipOutsideCode(oneLine(body), 120)}`;

/** Wave's comment in answer to some remarks. By `name`, a later poll sees that the answer has been posted. */
export function receiptComment(name: string, excerpts: readonly string[], text: string): string {
  const more = excerpts.length - MOST_QUOTED;
  return blocks(
    marker(name),
    ...excerpts.slice(0, MOST_QUOTED).map((excerpt) => `> ${item(excerpt)}`),
    more > 0 && `And ${count(more, 'other')}.`,
    inertMarkdown(oneLine(text)),
  );
}
