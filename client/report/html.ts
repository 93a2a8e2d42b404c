import { printable } from '../../domain/text.js';

/** Text that `html` has built. Every other value is escaped where it is put in. */
export class Markup {
  constructor(readonly source: string) {}
}

export type Content = Markup | string | number | false | null | undefined | readonly Content[];

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (Array.isArray(content)) return content.map(sourceOf).join('');
  if (content === false || content === null || content === undefined) return '';
  return printable(String(content)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function html(parts: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(parts.map((part, index) => part + sourceOf(values[index])).join(''));
}

export function table(header: readonly string[], rows: readonly (readonly Content[])[]): Markup {
  return html`<div class="scroll"><table>
    <thead><tr>${header.map((name) => html`<th>${name}</th>`)}</tr></thead>
    <tbody>${rows.map((cells) => html`<tr>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody>
  </table></div>`;
}

export const section = (title: string, body: Content): Markup => html`<section><h2>${title}</h2>${body}</section>`;

const TONES: Record<string, string[]> = {
  good: ['landed', 'ready', 'approve', 'met', 'passed'],
  bad: ['abandoned', 'changes-requested', 'not-met', 'failed', 'blocking', 'blocked'],
  person: ['needs you', 'questions-blocking', 'partial', 'flaky', 'open'],
  busy: ['working', 'checking', 'bisecting', 'awaiting-ci'],
};

export const toneOf = (word: string): string =>
  Object.keys(TONES).find((tone) => TONES[tone]?.includes(word)) ?? 'quiet';

export const badge = (word: string): Markup => html`<span class="badge ${toneOf(word)}">${word}</span>`;
