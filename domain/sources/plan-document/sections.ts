import type { Heading, RootContent } from 'mdast';
import { headingText, type MarkdownDoc, nodesUnder } from '../markdown/document.js';
import { type FieldLabel, readLabels } from '../markdown/labels.js';
import { type Criterion, itemsOf, type Line, linesOf } from '../markdown/lines.js';
import { plain, unwrapped } from '../markdown/values.js';

export interface PlanSection {
  heading: Heading;
  title: string;
  /** Another heading with as good a claim to the row. */
  rival: Heading | null;
  nodes: RootContent[];
  labels: FieldLabel[];
  tasks: Criterion[];
  /** The lines that belong to no label. */
  rest: Line[];
}

interface Candidate {
  heading: Heading;
  title: string;
  /** Among the headings that could be a row's, the one with the lowest rank is. */
  rank: number;
}

function candidateOf(document: MarkdownDoc, heading: Heading, ids: Set<string>): [string, Candidate] | null {
  const text = plain(headingText(document, heading));
  const [, lead = '', word = '', after = ''] = /^([^\p{L}\d]*)([\w.-]*)(.*)$/u.exec(text) ?? [];
  const id = [word, word.replace(/[_.-]+$/, '')].map((form) => form.toLowerCase()).find((form) => ids.has(form));
  if (!id || /^\p{L}/u.test(after)) return null;
  const rest = word.slice(id.length) + after;
  const [gap = ''] = /^[*_`\]]*\s*(?:[:：.)|—–-]+(?:[*_`]+(?=\s))?)?\s*/.exec(rest) ?? [];
  const title = unwrapped(rest.slice(gap.length));
  // "## A: Parse dates" is row A's, rather than "## A note on dates" or "### A: open points".
  const setOff = title === '' || /\S/.test(lead + gap);
  return [id, { heading, title, rank: (setOff ? 0 : 10) + (heading.depth === 1 ? 7 : heading.depth) }];
}

/** Each row's section, by its id in lower case. `table` is left out of the section that it lies in. */
export function findSections(
  document: MarkdownDoc,
  rowIds: readonly string[],
  table: RootContent,
): Map<string, PlanSection> {
  const ids = new Set(rowIds.map((id) => id.toLowerCase()));
  const candidates = new Map<string, Candidate[]>();
  for (const node of document.nodes) {
    const [id, candidate] = (node.type === 'heading' && candidateOf(document, node, ids)) || [];
    if (!id || !candidate) continue;
    const earlier = candidates.get(id) ?? [];
    const isSubheading = earlier.some(
      ({ heading, rank }) =>
        rank < 10 && nodesUnder(document.nodes, heading).includes(node) && heading !== document.nodes[0],
    );
    if (!isSubheading) candidates.set(id, [...earlier, candidate].sort((a, b) => a.rank - b.rank).slice(0, 2));
  }
  const starts = new Set([...candidates.values()].map(([best]) => best?.heading));
  const sections = new Map<string, PlanSection>();
  for (const [id, [best, second]] of candidates) {
    if (!best) continue;
    const nodes = nodesUnder(document.nodes, best.heading, (node) => starts.has(node)).filter((node) => node !== table);
    const { labels, rest } = readLabels(linesOf(document, nodes));
    const rival = second?.rank === best.rank ? second.heading : null;
    const tasks = itemsOf(rest, (line) => line.kind === 'task');
    sections.set(id, { heading: best.heading, title: best.title, rival, nodes, labels, tasks, rest });
  }
  return sections;
}
