import { type MarkdownDoc, sourceOf, tidy } from './document.js';
import { isAnswer } from './edits.js';
import type { Line } from './lines.js';

/** What a task says in its author's words: its lines outside labels, less rules, comments and recorded answers. */
export function proseOf(document: MarkdownDoc, unlabelled: readonly Line[]): Line[] {
  return unlabelled.filter(
    (line) => !['thematicBreak', 'html'].includes(line.node.type) && !isAnswer(sourceOf(document, line)),
  );
}

/** The prose as one text, with wrapped lines joined. Headings alone say nothing. */
export function proseText(document: MarkdownDoc, prose: readonly Line[]): string {
  if (prose.every((line) => line.node.type === 'heading')) return '';
  const parts = prose.map((line) => {
    const lead = line.kind === 'more' ? ' ' : line.kind === 'bullet' ? '\n- ' : '\n\n';
    return lead + sourceOf(document, line);
  });
  return tidy(parts.join(''));
}
