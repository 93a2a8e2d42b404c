// Wave files are wave-orchestration's format: one Markdown file for each wave, with a heading for each agent and under
// it the agent's prompt, executor and obligations. This file reads what the author wrote. roles.ts then gives each
// agent its role, validate.ts checks the wave against its lane's settings, executors.ts chooses what runs each agent,
// and compose.ts makes the rows: one for each agent, and a last one that opens the wave's single pull request.

import { distance } from 'fastest-levenshtein';
import type { Problem } from '../../base/errors.js';
import { clip, keyOf, listed, oneLine, printable, withUnixLineEnds } from '../../base/text.js';
import { ExitContract, SCALES } from '../../task/claims.js';
import type { Stated } from '../common/source-row.js';
import { headingText, lineOf, type MarkdownDoc, parseDocument, tidy } from '../markdown/document.js';
import { linesOf } from '../markdown/lines.js';
import { CODE_SPAN, plain, withoutRemark } from '../markdown/values.js';
import { type ExecutorBlock, readExecutorBlock } from './executor-block.js';
import {
  asPaths,
  ownedPaths,
  type ReadContext,
  readIds,
  readKeyed,
  readPathItems,
  readSettings,
  type Setting,
  splitSetting,
} from './items.js';
import { type AgentSections, agentOf, fenced, OF_AGENT, outline, textOf, type WaveSection } from './sections.js';

interface Context7Scope {
  bundle?: Stated;
  query?: Stated;
}

interface Artifact extends Stated {
  /** The levels whose proof needs the artifact. With none, the artifact is always needed. */
  requiredFor: string[];
}

/** An agent as its author wrote it. */
export interface WaveAgent {
  id: string;
  title: string;
  line: number;
  prompt: string | null;
  /** The agent's prose, and those of its sections that Wave does not know. */
  remarks: string;
  files: Stated[];
  rolePrompts: Stated[];
  executor: ExecutorBlock;
  executorLine: number;
  context7: Context7Scope | null;
  components: Stated[];
  capabilities: string[];
  skills: string[];
  /** Undefined where the agent has no such section, and null where the section is faulty. */
  contract: ExitContract | null | undefined;
  deliverables: Stated[];
  artifacts: Artifact[];
}

export interface WaveFile {
  title: string;
  commitMessage: string | null;
  /** The key is the component, and the value its level. */
  promotions: Setting[];
  context7: Context7Scope | null;
  remarks: string;
  agents: WaveAgent[];
  problems: Problem[];
  notes: string[];
}

/** Wave never writes to these files, so terminal colour codes, which would hide a heading, can simply go. */
const parse = (file: string, text: string): MarkdownDoc => parseDocument(file, printable(withUnixLineEnds(text)));

export function waveNumberOf(path: string): number | null {
  const digits = /(?:^|\/)wave-(\d{1,9})\.md$/i.exec(path)?.[1];
  return digits === undefined ? null : Number(digits);
}

/** Whether a file has agent headings with prompts, or looks like a wave file and has no table of rows. */
export function isWaveFile(file: string, text: string): boolean {
  const isNamed = waveNumberOf(file) !== null;
  if (!isNamed && !/^\W*agent\s/im.test(text)) return false;
  const document = parse(file, text);
  const headings = document.nodes.flatMap((node) => (node.type === 'heading' ? headingText(document, node) : []));
  if (headings.some(agentOf) && headings.some((heading) => keyOf(heading) === 'prompt')) return true;
  return (isNamed || headings.some(agentOf)) && !document.nodes.some(({ type }) => type === 'table');
}

/** The first fence after "## Standing prompt" in a role's file. */
export function standingPrompt(file: string, text: string): string | null {
  const document = parse(file, text);
  const start = document.nodes.findIndex(
    (node) => node.type === 'heading' && keyOf(headingText(document, node)) === 'standingprompt',
  );
  const code = start < 0 ? undefined : document.nodes.slice(start).find(({ type }) => type === 'code');
  return code ? tidy(fenced(document, code).lines.join('\n')) : null;
}

function readScope(context: ReadContext, section: WaveSection | undefined): Context7Scope | null {
  if (!section) return null;
  const { bundle, query } = readKeyed(context, section, ['bundle', 'query']);
  return {
    bundle: bundle && { ...bundle, value: withoutRemark(bundle.value).toLowerCase() },
    query: query && { ...query, value: plain(query.value) },
  };
}

function readContract(context: ReadContext, section: WaveSection): ExitContract | null {
  const keys = { completion: 'completion', durability: 'durability', proof: 'proof', docImpact: 'doc-impact' };
  const stated = readKeyed(context, section, Object.values(keys));
  const levels = Object.entries(keys).map(([name, key]) => {
    const scale: readonly string[] = SCALES[name as keyof typeof keys];
    const { value, line = lineOf(section.heading) } = stated[key] ?? {};
    const level = scale.find((known) => keyOf(known) === keyOf(withoutRemark(value ?? '')));
    const fault = value ? `"${clip(value, 60)}" is no level of ${key}` : `this exit contract has no ${key}`;
    if (!level) context.report(line, `${fault}. Use ${listed(scale, 'or')}.`);
    return [name, level];
  });
  return ExitContract.safeParse(Object.fromEntries(levels)).data ?? null;
}

/** Reads a proof artifact, which is a path or `path: … | kind: … | required-for: …`. */
function readArtifact({ value, line }: Stated): Artifact[] {
  const fields = value.split(/\\?\|/).map((field) => splitSetting({ value: field.trim(), line }) ?? field);
  const field = (key: string): string | undefined =>
    fields.flatMap((each) => (typeof each !== 'string' && keyOf(each.key) === key ? each.value : []))[0];
  const levels = field('requiredfor')?.split(',') ?? [];
  const path = field('path') ?? value.split(/\\?\|/)[0] ?? '';
  const requiredFor = levels.map((level) => plain(level).toLowerCase());
  return asPaths([{ value: path, line }]).map((stated) => ({ ...stated, requiredFor }));
}

function readAgent(context: ReadContext, { id, title, heading, known, rest }: AgentSections): WaveAgent {
  const { document, report } = context;
  const code = known.prompt?.nodes.find(({ type }) => type === 'code');
  const block = code && fenced(document, code);
  const prompt = tidy(block?.lines.join('\n') ?? '') || null;
  const line = lineOf(heading);
  if (!known.prompt) report(line, `agent ${id} has no "### Prompt".`);
  else if (!prompt) report(lineOf(known.prompt.heading), `the prompt of agent ${id} must be a fenced block of text.`);
  const ids = (section: WaveSection | undefined): string[] => readIds(context, section).map(({ value }) => value);
  const besides = known.prompt?.nodes.filter((node) => node !== code) ?? [];
  return {
    id,
    title,
    line,
    prompt,
    remarks: textOf(document, [...besides, ...rest].filter(isProse)),
    files: block ? ownedPaths(block) : [],
    rolePrompts: asPaths(readPathItems(context, known.rolePrompts)),
    executor: readExecutorBlock(context, known.executor),
    executorLine: lineOf(known.executor?.heading ?? heading),
    context7: readScope(context, known.context7),
    components: readIds(context, known.components),
    capabilities: ids(known.capabilities),
    skills: ids(known.skills),
    contract: known.contract && readContract(context, known.contract),
    deliverables: asPaths(readPathItems(context, known.deliverables)),
    artifacts: readPathItems(context, known.artifacts).flatMap(readArtifact),
  };
}

const isProse = ({ type }: { type: string }): boolean => type !== 'html' && type !== 'thematicBreak';

/** A misspelt heading would pass for an unknown section, and what it says would not be enforced. */
function misspellings(file: string, document: MarkdownDoc, { rest }: AgentSections): string[] {
  return rest.flatMap((node) => {
    const text = node.type === 'heading' ? headingText(document, node) : '';
    const meant = Object.values(OF_AGENT).find((name) => distance(keyOf(name), keyOf(text)) <= 2);
    return meant ? `${file}:${lineOf(node)}: "${text}" is only kept in the brief. Did you mean "${meant}"?` : [];
  });
}

export function readWaveFile(file: string, original: string): WaveFile {
  const document = parse(file, original);
  const problems: Problem[] = [];
  const context: ReadContext = { document, report: (line, cause) => problems.push({ file, line, cause }) };
  const { known, rest, agents } = outline(document, context.report);
  if (agents.length === 0) context.report(null, 'it has no agent. Add a heading such as "## Agent A1: title".');

  const lines = linesOf(document, [...rest, ...Object.values(known).flatMap(({ nodes }) => nodes)]);
  const index = lines.findIndex(({ text }) => /^[*_]*commit\s+message[*_\s]*[:：]/i.test(text));
  const stated = lines.slice(index).filter(({ node }) => index >= 0 && node === lines[index]?.node);
  const message = stated
    .map(({ text }) => text)
    .join('\n')
    .replace(/^[^:：]*.[*_]*/, '')
    .trim();
  const [span] = message.startsWith('`') ? message.matchAll(CODE_SPAN) : [];
  const top = rest.find((node) => node.type === 'heading');
  const title = top?.depth === 1 ? top : undefined;
  const isRemark = (node: (typeof rest)[number]): boolean =>
    isProse(node) && node !== title && (node !== stated[0]?.node || stated[0].kind === 'more');
  return {
    title: title ? plain(headingText(document, title)) : '',
    commitMessage: oneLine(span?.[2] ?? plain(message.split('\n')[0] ?? '')) || null,
    promotions: readSettings(context, known.promotions).map(({ key, value, line }) => ({
      key: key.toLowerCase(),
      value: withoutRemark(value),
      line,
    })),
    context7: readScope(context, known.context7),
    remarks: textOf(document, rest.filter(isRemark)),
    agents: agents.map((agent) => readAgent(context, agent)),
    problems,
    notes: agents.flatMap((agent) => misspellings(file, document, agent)),
  };
}
