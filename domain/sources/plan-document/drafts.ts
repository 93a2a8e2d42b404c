// Writes a planner's result as Markdown: a whole plan document, or the sections that an issue lacks.

import type { DraftRow, PlannerResult } from '../../agents/results.js';
import { defused } from '../../base/defuse.js';
import { blocks, bullets, fence, paragraph, table } from '../../base/markdown.js';
import { oneLine, printable } from '../../base/text.js';
import { shownRisk } from '../../task/plan-row.js';

/** What an issue lacks, of the parts that a planner drafts. */
export interface Gaps {
  files: boolean;
  criteria: boolean;
  blockers: boolean;
  risk: boolean;
}

const code = (text: string): string => `\`${oneLine(text).replaceAll('`', '')}\``;
const tasks = ({ criteria }: DraftRow): string => bullets(criteria.map((text) => `[ ] ${defused(oneLine(text))}`));

/** The sections to add below an issue's own text. */
export function issueAddition(draft: DraftRow, gaps: Gaps): string {
  const blockers = draft.waitsOn.map((id) => (/^\d+$/.test(id) ? `#${id}` : id));
  return blocks(
    gaps.files && blocks('## Files', bullets(draft.files.map(code))),
    gaps.risk && shownRisk(draft.risk) && blocks('## Risk', draft.risk),
    gaps.blockers && blockers.length > 0 && blocks('## Blocked by', bullets(blockers)),
    gaps.criteria && blocks('## Acceptance criteria', tasks(draft)),
  );
}

function planSection(draft: DraftRow): string {
  const description = printable(draft.description).trim();
  return blocks(
    `## ${oneLine(draft.id)}: ${oneLine(draft.title)}`,
    // Quoted, so that no line of it is read as a label, a heading or a criterion.
    description.replace(/^/gm, '> ').replace(/^> $/gm, description ? '>' : ''),
    bullets([
      `**Owns:** ${draft.files.map(code).join(', ')}`,
      ...(shownRisk(draft.risk) ? [`**Risk:** ${draft.risk}`] : []),
    ]),
    draft.check?.trim() && blocks('**Check:**', fence(printable(draft.check).trim(), 'sh')),
    tasks(draft),
  );
}

export function planDocument({ title, summary, rows }: PlannerResult): string {
  const lines = rows.map(({ id, waitsOn }) => [id, waitsOn.join(', ') || '-', 'not started', '']);
  return `${blocks(
    `# ${oneLine(title) || 'Plan'}`,
    paragraph(summary),
    table(['id', 'Waits on', 'state', 'proof'], lines),
    ...rows.map(planSection),
  )}\n`;
}

/** A plan without the states and ticks that Wave writes, and without white space, which git or an editor may change. */
const authored = (plan: string): string =>
  plan.replace(/^(\|[^|\r\n]*\|[^|\r\n]*\|).*/gm, '$1').replace(/\[[ x]\]|[\s-]/g, '');

/** Compares two plans that Wave wrote, whose tables start with the id and what the row waits on. */
export const isSamePlan = (one: string, other: string): boolean => authored(one) === authored(other);
