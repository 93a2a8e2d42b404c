import { WaveError } from '../../base/errors.js';
import { oneLine } from '../../base/text.js';
import type { Completion } from '../../row/completion.js';
import type { RecordedAnswer, Rewrite, RowText, SourceMark } from '../../task/plan-row.js';
import { headingText, nodesUnder, sourceOf, spanOf, type TextSpan } from '../markdown/document.js';
import {
  addAnswer,
  appendBlock,
  endOfLine,
  insertAfterLine,
  quoted,
  replaceCriterion,
  rewritten,
  tickCriteria,
} from '../markdown/edits.js';
import { type LabelName, labelNamed, labelsNamed } from '../markdown/labels.js';
import { type IssueLayout, issueText, layOutIssue } from './read.js';

/** The labels by which Wave shows how far an issue has come. */
const MARKS: LabelName[] = ['waveStatus', 'needsAttention'];

/** Widens a span to whole lines, with up to `breaks` of the line ends before it. */
function withLineEnds(text: string, { start, end }: TextSpan, breaks: number): TextSpan {
  let from = start;
  while (from > 0 && !/[\r\n]/.test(text.charAt(from - 1))) from--;
  for (let left = breaks; left > 0 && /[\r\n]/.test(text.charAt(from - 1)); left--) {
    from -= text.endsWith('\r\n', from) ? 2 : 1;
  }
  return { start: from, end: endOfLine(text, end) };
}

function flagSections({ document, sections }: IssueLayout): TextSpan[] {
  return sections
    .filter((heading) => labelNamed(headingText(document, heading)) === 'needsAttention')
    .map((heading) => {
      // Only the first block is Wave's. A reply that someone typed below it stays.
      const [first] = nodesUnder(document.nodes, heading);
      const block = first?.type === 'blockquote' || first?.type === 'list' ? spanOf(first) : spanOf(heading);
      const reply = first?.type === 'blockquote' ? sourceOf(document, block).search(/\r?\n[^>]/) : -1;
      return { start: spanOf(heading).start, end: reply < 0 ? block.end : block.start + reply };
    });
}

/** The issue without the lines that Wave manages. */
function unmarked(file: string, layout: IssueLayout, names: readonly LabelName[]): IssueLayout {
  const { original } = layout.document;
  const spans = [
    ...names.flatMap((name) => labelsNamed(layout.labels, name)).map(({ head }) => withLineEnds(original, head, 1)),
    ...flagSections(layout).map((span) => withLineEnds(original, span, 2)),
  ].sort((a, b) => b.start - a.start);
  const text = spans.reduce((rest, { start, end }) => rest.slice(0, start) + rest.slice(end), original);
  return spans.length > 0 ? layOutIssue(file, text) : layout;
}

/** The line below which Wave writes its labels: the issue's status, or else its title. */
const markAnchor = ({ labels, title }: IssueLayout): TextSpan | undefined =>
  labelsNamed(labels, 'status')[0]?.lines.at(-1) ?? (title && spanOf(title));

/** One Markdown issue, as its file is now. */
export class IssueRow {
  readonly layout: IssueLayout;

  constructor(
    private readonly file: string,
    private readonly original: string,
  ) {
    this.layout = layOutIssue(file, original);
  }

  text(): RowText {
    return issueText(unmarked(this.file, this.layout, [...MARKS, 'closedBy']));
  }

  marked({ wave, rung, flag }: SourceMark): string {
    const layout = unmarked(this.file, this.layout, MARKS);
    const { document, header } = layout;
    if (!rung && !flag) return document.original;
    const last = header.at(-1);
    const anchor = markAnchor(layout);
    if (!anchor || !last) throw new WaveError(`${this.file}: the issue has no title line any more. Put it back.`);
    let text = document.original;
    if (flag) {
      const fields = quoted([
        ['Wave', wave],
        ['Question', flag.question],
        ['Options', flag.options.join(', ')],
        ['Command', flag.command],
      ]);
      text = insertAfterLine(text, spanOf(last).end, `\n\n## Needs-Attention\n\n${fields}`);
    }
    const lines = [rung && `\n**Wave-Status:** ${rung}`, flag && `\n**Needs-Attention:** ${oneLine(flag.kind)}`];
    return insertAfterLine(text, anchor.end, lines.filter(Boolean).join(''));
  }

  completed({ commit, pr, met, unneeded }: Completion): string {
    if (labelsNamed(this.layout.labels, 'closedBy').length > 0) return this.original;
    const layout = unmarked(this.file, this.layout, MARKS);
    const text = tickCriteria(layout.document.original, layout.criteria, met);
    const anchor = markAnchor(layout);
    const closed = insertAfterLine(text, anchor?.end ?? 0, `\n**Closed-by:** ${pr.startsWith('http') ? pr : commit}`);
    return unneeded ? appendBlock(closed, quoted([[unneeded.headline, unneeded.evidence]])) : closed;
  }

  answered(answer: RecordedAnswer): string {
    return addAnswer(this.original, this.original.trimEnd().length, this.text().body, answer);
  }

  rewritten(rewrite: Rewrite): string {
    const { criteria } = this.layout;
    if (criteria.length > 0 || rewrite.criterion !== 1) return replaceCriterion(this.original, criteria, rewrite);
    // The issue's text was the one criterion, and a listed one outranks it.
    return appendBlock(this.original, `## Acceptance criteria\n\n- [ ] ${rewritten(rewrite)}`);
  }
}
