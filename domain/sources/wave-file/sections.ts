import type { Heading, RootContent } from 'mdast';
import { keyOf } from '../../base/text.js';
import { headingText, lineOf, type MarkdownDoc, sourceOf, spanOf, tidy } from '../markdown/document.js';
import { plain } from '../markdown/values.js';

/** Collects each fault, so that all of them are reported at once. */
export type ReportFault = (line: number | null, cause: string) => void;

const OF_WAVE = { promotions: 'Component promotions', context7: 'Context7 defaults' };
export const OF_AGENT = {
  prompt: 'Prompt',
  rolePrompts: 'Role prompts',
  executor: 'Executor',
  context7: 'Context7',
  components: 'Components',
  capabilities: 'Capabilities',
  contract: 'Exit contract',
  deliverables: 'Deliverables',
  artifacts: 'Proof artifacts',
  skills: 'Skills',
};

export interface WaveSection {
  heading: Heading;
  nodes: RootContent[];
}

/** The known sections of the wave or of one agent, and all else that stands there. */
interface Sections<Name extends string> {
  known: Partial<Record<Name, WaveSection>>;
  rest: RootContent[];
}

export interface AgentSections extends Sections<keyof typeof OF_AGENT> {
  id: string;
  title: string;
  heading: Heading;
}

export interface WaveOutline extends Sections<keyof typeof OF_WAVE> {
  agents: AgentSections[];
}

function nameIn<Name extends string>(names: Record<Name, string>, heading: string): Name | undefined {
  const singular = (text: string): string => keyOf(text).replace(/s$/, '');
  return (Object.keys(names) as Name[]).find((name) => singular(names[name]) === singular(heading));
}

/** The agent that a heading names. Without a colon the id needs a digit, since "Agent guidelines" is prose. */
export function agentOf(heading: string): { id: string; title: string } | null {
  const text = plain(heading).replace(/^(\*\*|__)(.+?)\1/, '$2');
  const [, id, title = ''] =
    /^agent\s+(\S*\d[^\s:：]*)(?:\s+[-–—]\s|\s*$)(.*)$/i.exec(text) ?? /^agent\s+([^:：]+)[:：](.*)$/i.exec(text) ?? [];
  return id ? { id: plain(id), title: plain(title) || plain(id) } : null;
}

export const textOf = (document: MarkdownDoc, nodes: readonly RootContent[]): string =>
  tidy(nodes.map((node) => sourceOf(document, spanOf(node))).join('\n\n'));

export interface Fenced {
  lines: string[];
  /** The number in the file of the first of these lines. */
  line: number;
}

/** The lines of a code block, cut from the source. */
export function fenced(document: MarkdownDoc, node: RootContent): Fenced {
  const lines = sourceOf(document, spanOf(node))
    .split('\n')
    .map((line) => line.trimEnd());
  const marks = /^(`{3,}|~{3,})/.exec(lines[0] ?? '')?.[0];
  if (!marks) return { lines, line: lineOf(node) };
  const isClosed = lines.length > 1 && lines.at(-1)?.trim().startsWith(marks);
  return { lines: lines.slice(1, isClosed ? -1 : undefined), line: lineOf(node) + 1 };
}

/** A fence that is left open swallows the agents after it, up to the end of the next prompt. */
function checkFence(document: MarkdownDoc, node: RootContent, report: ReportFault): void {
  const source = sourceOf(document, spanOf(node));
  const marks = /^(`{3,}|~{3,})/.exec(source)?.[0];
  const { lines } = fenced(document, node);
  const swallowed = lines.some((line) => line.startsWith('#') && agentOf(line.replace(/^#+/, '')));
  const reopens = lines.some((line) => marks && line.trim().startsWith(marks));
  if (marks && ((swallowed && reopens) || !source.slice(marks.length).trimEnd().endsWith(marks)))
    report(lineOf(node), 'this fence is not closed. Around a prompt that has fences of its own, use four backticks.');
}

export function outline(document: MarkdownDoc, report: ReportFault): WaveOutline {
  const wave: WaveOutline = { known: {}, rest: [], agents: [] };
  let agent: AgentSections | undefined;
  let open: WaveSection | undefined;
  const begin = <Name extends string>({ known }: Sections<Name>, name: Name, heading: Heading): WaveSection => {
    const first = known[name];
    if (first) report(lineOf(heading), `this section is here twice, also on line ${lineOf(first.heading)}. Keep one.`);
    known[name] ??= { heading, nodes: [] };
    return first ? { heading, nodes: [] } : known[name];
  };

  for (const node of document.nodes) {
    if (node.type === 'code') checkFence(document, node, report);
    if (node.type !== 'heading') {
      (open?.nodes ?? (agent ?? wave).rest).push(node);
      continue;
    }
    const text = headingText(document, node);
    const [named, ofWave, ofAgent] = [agentOf(text), nameIn(OF_WAVE, text), nameIn(OF_AGENT, text)];
    if (named) {
      agent = { ...named, heading: node, known: {}, rest: [] };
      wave.agents.push(agent);
      open = undefined;
    } else if (ofWave) [agent, open] = [undefined, begin(wave, ofWave, node)];
    else if (agent && ofAgent && node.depth > agent.heading.depth) open = begin(agent, ofAgent, node);
    else if (!open || node.depth <= open.heading.depth) {
      if (agent && node.depth <= agent.heading.depth) agent = undefined;
      if (ofAgent === 'prompt' || (ofAgent && wave.agents.length > 0 && ofAgent === 'executor'))
        report(lineOf(node), `"${text}" belongs to no agent. Put it under a heading such as "## Agent A1: title".`);
      open = undefined;
      (agent ?? wave).rest.push(node);
    }
  }
  return wave;
}
