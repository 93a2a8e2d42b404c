import { keyOf } from '../../base/text.js';
import { fail, type GateFinding, type Stated } from '../common/source-row.js';
import { type MarkdownDoc, parseDocument, sourceOf, spanOf } from './document.js';
import type { Line } from './lines.js';
import { hasOpenSpan, meansNone, withoutRemark } from './values.js';

const SPELLINGS = {
  files: ['Owns', 'Files'],
  forbidden: ['Must not touch', 'Do not touch'],
  check: ['Check', 'Checks'],
  risk: ['Risk'],
  worker: ['Worker'],
  needs: ['Needs'],
  repo: ['Repo'],
  specs: ['Specs', 'Spec'],
  reservedIds: ['Reserved ids', 'Reserved id'],
  status: ['Status'],
  blockedBy: ['Blocked by', 'Waits on', 'Depends on'],
  waveStatus: ['Wave-Status'],
  needsAttention: ['Needs-Attention'],
  closedBy: ['Closed-by'],
};
export type LabelName = keyof typeof SPELLINGS;

const NAMES = new Map(
  Object.entries(SPELLINGS).flatMap(([name, spellings]) => spellings.map((word) => [keyOf(word), name as LabelName])),
);
const TAKES_A_LIST: LabelName[] = ['files', 'forbidden', 'check', 'specs', 'blockedBy'];

export interface Value extends Stated {
  form: 'inline' | 'bullet' | 'code';
}

/** A line such as `Owns: a.ts`, with the lines that go on from it. */
export interface FieldLabel {
  name: LabelName;
  head: Line;
  values: Value[];
  lines: Line[];
}

export const labelNamed = (word: string): LabelName | undefined => NAMES.get(keyOf(word));

function cleaned(value: string): string {
  return value.replace(/<!--.*?-->|<br\s?\/?>$|(?<=[\s`]|\.\w{1,9})\\$/g, '').trim();
}

function splitLabel(text: string): { name: LabelName; value: string } | null {
  const [, , word = '', value = ''] =
    /^(\*{0,3}|_{1,2}|`)([a-z][a-z _-]{1,20}?)(?:\1 *[:：]| *[:：] ?\1)(.*)$/is.exec(text) ??
    /^(\*\*|__)([a-z][a-z -]{1,20}):(.*)\1$/is.exec(text) ??
    [];
  const name = labelNamed(word);
  return name ? { name, value: cleaned(value) } : null;
}

/**
 * Markdown makes a heading of label lines that have `---` straight under them. The author meant a rule, so such
 * a heading is turned back into a paragraph.
 */
export function parseLabelled(file: string, original: string): MarkdownDoc {
  const document = parseDocument(file, original);
  const nodes = document.nodes.map((node) => {
    const lines = node.type === 'heading' ? sourceOf(document, spanOf(node)).split(/\r\n?|\n/) : [];
    const last = node.type === 'heading' ? node.children.at(-1) : undefined;
    if (!node.position || !last?.position || !lines.some((line) => splitLabel(line.trim()))) return node;
    return { type: 'paragraph' as const, children: [], position: { ...node.position, end: last.position.end } };
  });
  return { ...document, nodes };
}

function startLabel(line: Line): FieldLabel | null {
  const found = line.kind === 'task' || line.kind === 'code' ? null : splitLabel(line.text);
  if (!found) return null;
  // Markdown counts an unindented line under a list as part of the last item.
  const head = line.kind === 'more' && !line.indented ? { ...line, depth: 0 } : line;
  const values: Value[] = found.value ? [{ value: found.value, line: line.line, form: 'inline' }] : [];
  return { name: found.name, head, values, lines: [line] };
}

/** Adds the line to the label if it continues that label, and says whether it did. */
function extend(label: FieldLabel, line: Line): boolean {
  const last = label.values.at(-1);
  const add = (form: Value['form']): true => {
    label.values.push({ value: form === 'code' ? line.text : cleaned(line.text), line: line.line, form });
    return true;
  };
  const takesList = TAKES_A_LIST.includes(label.name);
  if (line.kind === 'code') return takesList && !last && add('code');
  if (line.kind === 'bullet') {
    const inList = line.depth > label.head.depth && (last?.form !== 'inline' || label.head.depth > 0);
    return takesList && inList && add('bullet');
  }
  if (line.kind === 'paragraph') return takesList && !last && /^(`[^`]+`[\s,]*)+$/.test(line.text) && add('inline');
  if (line.kind !== 'more') return false;
  if (!last) return add('inline');
  const unfinished = hasOpenSpan(last.value) || /(,|\sand|&&|\|)$/.test(last.value);
  const isWrapped = label.name === 'needs' && /^\p{Ll}/u.test(line.text);
  if (unfinished || isWrapped || (last.form === 'bullet' && line.indented)) {
    last.value += ` ${cleaned(line.text)}`;
    return true;
  }
  return takesList && /^(`[^`]+`[\s,]*)+$|^[^\s`]*[/.][\w*]+\/?,?$/.test(line.text) && add('inline');
}

/** Sorts lines into labels and the rest. */
export function readLabels(lines: readonly Line[]): { labels: FieldLabel[]; rest: Line[] } {
  const labels: FieldLabel[] = [];
  const rest: Line[] = [];
  let open: FieldLabel | null = null;
  let taskDepth = Number.POSITIVE_INFINITY;
  for (const line of lines) {
    const started = startLabel(line);
    const outsideTask =
      line.kind === 'more' ? !line.indented : line.depth < taskDepth + (line.kind === 'bullet' ? 1 : 0);
    if (outsideTask && (started || line.kind !== 'more')) taskDepth = Number.POSITIVE_INFINITY;
    if (line.kind === 'task') taskDepth = Math.min(taskDepth, line.depth);
    // "Check: the total is right" inside a criterion is part of its wording, and must never be run.
    if (started && taskDepth === Number.POSITIVE_INFINITY) {
      open = started;
      labels.push(open);
    } else if (open && extend(open, line)) open.lines.push(line);
    else {
      open = null;
      rest.push(line);
    }
  }
  return { labels, rest };
}

export function labelsNamed(labels: readonly FieldLabel[], name: LabelName): FieldLabel[] {
  return labels.filter((label) => label.name === name);
}

export function valuesOf(labels: readonly FieldLabel[], name: LabelName): Value[] {
  return labelsNamed(labels, name).flatMap((label) => label.values.filter(({ value }) => !meansNone(value)));
}

/** The one word that a label gives. Two different words are a finding. */
export function oneWord(labels: readonly FieldLabel[], name: LabelName, findings: GateFinding[]): Stated | null {
  const [first, ...others] = valuesOf(labels, name).map(({ value, line }) => ({ value: withoutRemark(value), line }));
  const other = others.find(({ value }) => keyOf(value) !== keyOf(first?.value ?? ''));
  if (first && other) {
    const detail = `gives "${SPELLINGS[name][0]}:" twice, here and on line ${first.line}. Keep one.`;
    findings.push(fail(name, other.line, detail));
  }
  return first ?? null;
}
