import { clip, oneLine } from './text.js';

/** Text on one line that Markdown shows as it is, also in a table cell. */
export function inline(text: string): string {
  return oneLine(text).replace(/[\\`*[\]<>|~&]|(?<![\p{L}\d])_|_(?![\p{L}\d])/gu, '\\$&');
}

/** Like `inline`, for the start of a line: the text cannot become a heading or a rule, but may be a list item. */
export function paragraph(text: string): string {
  return inline(text).replace(/^((?:(?:[-+]|\d+[.)]) )*)(#|[-=][-= ]*$)/, '$1\\$2');
}

export const withoutHtmlComments = (text: string): string => text.replace(/<!--.*?(?:-->|$)/gs, '');

function backticksAround(text: string, least: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}

/** Code within a line, which the text cannot close. */
export function codeSpan(text: string): string {
  const [marks, space] = [backticksAround(text, 1), text.includes('`') ? ' ' : ''];
  return `${marks}${space}${oneLine(text)}${space}${marks}`;
}

/** Like `clip`, but code that the cut would leave open goes whole. For workflows, which have no Markdown parser. */
export function clipOutsideCode(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const start = clip(text, limit);
  let open: RegExpExecArray | null = null;
  for (const run of start.matchAll(/`+/g)) open = open ? (run[0] === open[0] ? null : open) : run;
  return open?.index ? `${start.slice(0, open.index)}…` : start;
}

/** A code fence that the text cannot close. */
export function fence(text: string, language = ''): string {
  const marks = backticksAround(text, 3);
  return `${marks}${language}\n${text.replace(/\n$/, '')}\n${marks}`;
}

/** A table. Its cells are plain text, and are escaped here. */
export function table(header: readonly string[], rows: readonly (readonly string[])[]): string {
  const line = (cells: readonly string[]): string => `| ${cells.map(inline).join(' | ')} |`;
  return [line(header), `|${'---|'.repeat(header.length)}`, ...rows.map(line)].join('\n');
}

/** Joins blocks with blank lines, leaving out the absent ones. */
export function blocks(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}

export function bullets(items: readonly string[]): string {
  return items.map((item) => `- ${item.replaceAll('\n', '\n  ')}`).join('\n');
}

/** A list whose items are plain text, and are escaped here. */
export const textList = (items: readonly string[]): string => bullets(items.map(paragraph));

/** A heading with its content. Empty if there is no content. */
export function section(title: string, ...parts: Parameters<typeof blocks>): string {
  const content = blocks(...parts);
  return content && `## ${title}\n\n${content}`;
}
