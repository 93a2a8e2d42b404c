// An issue is one task as Markdown: a title, labels such as "Blocked by:" above the first section, and a section of
// acceptance criteria. Issue files under .scratch/ and the bodies of a hosted tracker's issues are both read here.

import { uniq } from 'es-toolkit';
import type { Heading, RootContent } from 'mdast';
import { clip, keyOf } from '../../base/text.js';
import { Risk, type RowText } from '../../task/plan-row.js';
import { blankRow, fail, type GateFinding, type SourceRow, type Stated, warn } from '../common/source-row.js';
import { headingText, lineOf, type MarkdownDoc, nodesUnder, spanOf, tidy } from '../markdown/document.js';
import { readFileList } from '../markdown/file-list.js';
import {
  type FieldLabel,
  type LabelName,
  labelNamed,
  labelsNamed,
  oneWord,
  parseLabelled,
  readLabels,
  valuesOf,
} from '../markdown/labels.js';
import { type Criterion, itemsOf, linesOf } from '../markdown/lines.js';
import { proseOf, proseText } from '../markdown/prose.js';
import { meansNone, plain, unlinked, withoutRemark } from '../markdown/values.js';

/** The parts of an issue's Markdown. */
export interface IssueLayout {
  document: MarkdownDoc;
  title: Heading | undefined;
  /** The nodes before the first section. */
  header: RootContent[];
  labels: FieldLabel[];
  sections: Heading[];
  criteria: Criterion[];
}

export interface Issue {
  /** The row's blockers are as written: `1`, `01` or `slug#01`. */
  row: SourceRow;
  statuses: string[];
  /** The rung or flag that some wave left on the issue. */
  claim: string | null;
}

export function layOutIssue(file: string, original: string): IssueLayout {
  const document = parseLabelled(file, original);
  const headings = document.nodes.filter((node) => node.type === 'heading');
  const [first] = headings;
  const title = first && (first.depth === 1 || /^\W*\d/.test(headingText(document, first))) ? first : undefined;
  const sections = headings.filter((heading) => heading !== title);
  const header = sections[0] ? document.nodes.slice(0, document.nodes.indexOf(sections[0])) : document.nodes;
  const under = sections
    .filter((heading) => /^\d*acceptancecriteri/.test(keyOf(headingText(document, heading))))
    .flatMap((heading) => nodesUnder(document.nodes, heading));
  const lines = linesOf(document, uniq(under));
  const tasks = itemsOf(lines, (line) => line.kind === 'task');
  const criteria = tasks.length > 0 ? tasks : itemsOf(lines, (line) => line.kind === 'bullet' && line.depth === 1);
  return { document, title, header, labels: readLabels(linesOf(document, header)).labels, sections, criteria };
}

/** Hosted trackers write `## Files` and `## Blocked by` as sections, and an issue copied from one keeps them. */
function labelsOrSection({ document, labels, sections }: IssueLayout, name: LabelName): FieldLabel[] {
  if (labelsNamed(labels, name).length > 0) return labelsNamed(labels, name);
  const under = sections
    .filter((section) => labelNamed(headingText(document, section)) === name)
    .flatMap((heading) => nodesUnder(document.nodes, heading));
  const all = linesOf(document, under).filter((line) => line.kind !== 'other');
  const lines = all.some((line) => line.kind === 'bullet') ? all.filter((line) => line.kind === 'bullet') : all;
  return lines.map((line) => ({
    name,
    head: line,
    lines: [line],
    values: [{ value: line.text, line: line.line, form: line.kind === 'bullet' ? 'bullet' : 'inline' }],
  }));
}

/** The class of risk in a "## Risk" section. People also write prose there, which states no class. */
function riskSection(layout: IssueLayout): Stated | null {
  const isClass = ({ value }: Stated): boolean => Risk.options.some((risk) => keyOf(risk) === keyOf(value));
  return valuesOf(labelsOrSection(layout, 'risk'), 'risk').find(isClass) ?? null;
}

function readBlockers(labels: readonly FieldLabel[], findings: GateFinding[]): Stated[] {
  return valuesOf(labels, 'blockedBy').flatMap(({ value, line }) => {
    const text = unlinked(value).replace(/\([^()]*\)|(←|<-)[^,#]*/g, ' ');
    if (meansNone(withoutRemark(text)) && !/#\d/.test(text)) return [];
    return text
      .split(/[,;，]|\s(?:and|&|\+)\s|(?<=\d[*`]{0,5})\s+(?=[*`]*#?\d+[*`]*(?:\s*$|\s+[*`]*#?\d))/)
      .flatMap((piece) => {
        const word = withoutRemark(piece.replace(/[*`]/g, ''));
        const isClear = /^([^\s#]*#)?\d+$/.test(word) && (piece.match(/#\d/g) ?? []).length < 2;
        if (isClear) return [{ value: word.replace(/^#/, ''), line }];
        const detail = `is blocked by "${clip(piece.trim(), 60)}", which is no issue number. Write "none", or "#01, #02".`;
        if (piece.trim()) findings.push(fail('blockers', line, detail));
        return [];
      });
  });
}

/** A label below the first section is not read. Dropping one in silence could run a row too early. */
function misplacedLabels({ document, header, labels }: IssueLayout): GateFinding[] {
  const below = readLabels(linesOf(document, document.nodes.slice(header.length))).labels;
  const detail = 'has a label that counts only above the first "##". Move it up.';
  return (['blockedBy', 'risk', 'worker'] as const)
    .filter((name) => labelsNamed(labels, name).length === 0)
    .flatMap((name) => {
      const finding = name === 'blockedBy' ? fail : warn;
      return valuesOf(below, name).map(({ line }) => finding('header', line, detail));
    });
}

export function issueText({ document, title, criteria }: IssueLayout): RowText {
  const { start, end } = title ? spanOf(title) : { start: 0, end: 0 };
  const body = tidy(document.original.slice(0, start) + document.original.slice(end));
  if (criteria.length > 0) return { body, criteria: criteria.map((criterion) => criterion.text) };
  const nodes = document.nodes.filter((node) => node !== title);
  const prose = proseText(document, proseOf(document, readLabels(linesOf(document, nodes)).rest));
  return { body, criteria: [], hasProse: prose !== '' };
}

/** An issue never supplies a command: its text can come from anyone. */
export function readIssue(id: string, file: string, layout: IssueLayout): Issue {
  const { document, title, labels } = layout;
  const line = title ? lineOf(title) : 1;
  const findings = misplacedLabels(layout);
  const heading = title ? plain(headingText(document, title)) : '';
  const [, number, rest = heading] = /^[*_`#]*(\d+)[*_`]*(?:\s*[:—–]|\s+-|\.\s|$)[*_`-]*\s*(.*)$/.exec(heading) ?? [];
  if (!title) findings.push(fail('title', line, `has no title line. Start the file with "# ${id} — Title".`));
  if (number && Number(number) !== Number(id)) {
    findings.push(fail('id', line, `is numbered ${number} in its title. Make the title and the file's name agree.`));
  }
  const row: SourceRow = {
    ...blankRow({ id, file, line }),
    title: plain(rest.startsWith(`${id} `) ? rest.slice(id.length) : rest) || id,
    done: valuesOf(labels, 'closedBy').length > 0,
    files: readFileList(labelsOrSection(layout, 'files')),
    forbidden: readFileList(labelsNamed(labels, 'forbidden')),
    blockers: readBlockers(labelsOrSection(layout, 'blockedBy'), findings),
    risk: oneWord(labels, 'risk', findings) ?? riskSection(layout),
    worker: oneWord(labels, 'worker', findings),
    needs: plain(valuesOf(labels, 'needs')[0]?.value ?? '') || null,
    text: issueText(layout),
    findings,
  };
  const [claim] = [...valuesOf(labels, 'waveStatus'), ...valuesOf(labels, 'needsAttention')];
  const statuses = valuesOf(labels, 'status').flatMap(({ value }) => withoutRemark(value).split(',').map(plain));
  return { row, statuses, claim: claim ? plain(claim.value) : null };
}
