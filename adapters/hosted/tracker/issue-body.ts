import { defused } from '../../../domain/base/defuse.js';
import { blocks } from '../../../domain/base/markdown.js';
import { clip, oneLine, splitLines } from '../../../domain/base/text.js';
import { isCommand, isWaves, marker } from '../../../domain/row/remarks.js';
import type { SourceRow } from '../../../domain/sources/common/source-row.js';
import { IssueRow } from '../../../domain/sources/issue/edits.js';
import { readIssue } from '../../../domain/sources/issue/read.js';
import { quoted, tickCriteria } from '../../../domain/sources/markdown/edits.js';
import type { RecordedAnswer, Rewrite, RowText, SourceMark } from '../../../domain/task/plan-row.js';
import { inertMarkdown } from '../../../domain/views/documents/inert-markdown.js';
import type { IssueComment } from './tracker.js';

/** The most characters of all an issue's comments together. The newest comments are kept. */
const MOST_COMMENT_TEXT = 100_000;

export const isForAgents = (comment: IssueComment): boolean =>
  comment.byCollaborator && !isFlagComment(comment) && !isWaves(comment.body) && !isCommand(comment.body);

/** A hosted issue's body, read and edited as a Markdown issue is. */
export class IssueBody {
  /** Stands in for the title line, so that the body's own first heading is not taken for it. */
  private readonly heading: string;
  private readonly file: IssueRow;

  constructor(
    private readonly name: string,
    body: string,
  ) {
    this.heading = `# Issue${/\r\n|\r|\n/.exec(body)?.[0] ?? '\n'}`;
    this.file = new IssueRow(name, this.heading + body);
  }

  /** The row that the body describes, with its lines numbered as in the body. */
  row(id: string): SourceRow {
    const { row } = readIssue(id, this.name, this.file.layout);
    const stated = [...row.files, ...row.forbidden, ...row.blockers, ...row.findings, row.risk, row.worker];
    for (const item of new Set(stated)) if (item) item.line = Math.max(1, item.line - 1);
    return row;
  }

  /** Only collaborators' comments reach an agent, and none of them can add a criterion. */
  text(comments: readonly IssueComment[]): RowText {
    const own = this.file.text();
    const kept: string[] = [];
    let room = MOST_COMMENT_TEXT;
    for (const comment of comments.filter(isForAgents).reverse()) {
      kept.unshift(
        room > 0 ? quoted([[oneLine(comment.author), clip(comment.body, 20_000)]]) : 'Earlier comments are left out.',
      );
      if (room <= 0) break;
      room -= kept[0]?.length ?? 0;
    }
    return { ...own, body: blocks(own.body, kept.length > 0 && '## Comments on the issue', ...kept) };
  }

  answered(answer: RecordedAnswer): string {
    return this.file.answered({ ...answer, question: defused(answer.question) }).slice(this.heading.length);
  }

  rewritten(rewrite: Rewrite): string {
    return this.file.rewritten(rewrite).slice(this.heading.length);
  }

  ticked(met: readonly number[]): string {
    const { document, criteria } = this.file.layout;
    return tickCriteria(document.original, criteria, met).slice(this.heading.length);
  }
}

export function flagComment(
  wave: string,
  { question, options, command, reply }: NonNullable<SourceMark['flag']>,
): string {
  const fields: [string, string][] = [
    ['Wave', wave],
    ['Question', defused(clip(question, 20_000))],
    ['Options', reply ? '' : options.join(', ')],
    ['Command', reply ? '' : `\`${command}\``],
  ];
  return blocks(
    '<!-- wave-needs-attention -->',
    '**Wave needs a decision**',
    quoted(fields.filter(([, text]) => text)),
    reply,
  );
}

/** A tracker that rewrites Markdown may drop the marker, so the heading with its first field counts too. */
const FLAG_START = /^[\s\\]*(<[\\!-]+\s*wave-needs-attention|\*\*Wave needs a decision\*\*[\s>]*\*\*Wave:)/;

/** Wave edits and deletes its flag comments, so a person's comment that only speaks of the flag, or quotes it, must not count. */
export const isFlagComment = ({ body }: IssueComment): boolean => FLAG_START.test(body);

const UNNEEDED = 'nothing-to-do';

/** Wave's one comment on an issue that needs no change. */
export function unneededComment({ headline, evidence, commit, next }: NonNullable<SourceMark['unneeded']>): string {
  return blocks(
    marker(UNNEEDED),
    `**Nothing to do.** ${inertMarkdown(headline)}${commit ? `, as of commit ${commit}` : ''}.`,
    inertMarkdown(evidence),
    next,
  );
}

export const isUnneededComment = ({ body }: IssueComment): boolean =>
  isWaves(body) && splitLines(body.trimStart(), 1).join().includes(UNNEEDED);
