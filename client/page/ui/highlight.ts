import {
  type ChangeData,
  type HunkData,
  type HunkTokens,
  pickRanges,
  type RangeTokenNode,
  type TokenizeOptions,
  tokenize,
} from 'react-diff-view';
import { refractor } from 'refractor';
import docker from 'refractor/docker';
import jsx from 'refractor/jsx';
import toml from 'refractor/toml';
import tsx from 'refractor/tsx';
import { SPELLED } from '../hidden-characters.js';

for (const language of [docker, jsx, toml, tsx]) refractor.register(language);

/** The languages of the extensions that the highlighter does not know. */
const LANGUAGES = new Map(
  Object.entries({
    mjs: 'js',
    cjs: 'js',
    mts: 'ts',
    cts: 'ts',
    rs: 'rust',
    h: 'c',
    cc: 'cpp',
    hpp: 'cpp',
    pl: 'perl',
    jsonc: 'json',
    vue: 'html',
    svelte: 'html',
    zsh: 'bash',
  }),
);
/** A longer line is generated, and can hold the highlighter for seconds. */
const LONGEST_LINE = 1000;

const wordsOf = (line: string): string[] => line.match(/‹[^›]*›|\w+|\s+|./gu) ?? [];

/** The stretch of each line between the words with which both begin and end. None if they have little in common. */
function differing(lines: string[]): { start: number; length: number }[] {
  const [a = [], b = []] = lines.map(wordsOf);
  const most = Math.min(a.length, b.length);
  let [lead, trail] = [0, 0];
  while (lead < most && a[lead] === b[lead]) lead++;
  while (lead + trail < most && a.at(-1 - trail) === b.at(-1 - trail)) trail++;
  const stretches = [a, b].map((words) => ({
    start: words.slice(0, lead).join('').length,
    length: words.slice(lead, words.length - trail).join('').length,
  }));
  return (lead + trail) * 3 < most ? [] : stretches;
}

/** Marks the edits in lines replaced one for one. The renderer's own marks cut words and cover whole rewrites. */
function editsIn({ changes }: HunkData): [RangeTokenNode[], RangeTokenNode[]] {
  const sides: [RangeTokenNode[], RangeTokenNode[]] = [[], []];
  const kinds = changes.map(({ type }) => type[0]).join('');
  for (const { index, 1: removed = '', 2: added = '' } of kinds.matchAll(/(d+)(i*)/g)) {
    for (let at = index; removed.length === added.length && at < index + added.length; at++) {
      const pair = [changes[at], changes[at + added.length]] as (ChangeData & { lineNumber: number })[];
      for (const [side, stretch] of differing(pair.map(({ content }) => content)).entries())
        if (stretch.length) sides[side]?.push({ type: 'edit', lineNumber: pair[side]?.lineNumber ?? 0, ...stretch });
    }
  }
  return sides;
}

/** Marks the spelled-out characters, which must not pass for the file's own text. */
function spelledIn({ changes }: HunkData): [RangeTokenNode[], RangeTokenNode[]] {
  const sides: [RangeTokenNode[], RangeTokenNode[]] = [[], []];
  for (const change of changes) {
    const numbers =
      change.type === 'normal'
        ? [change.oldLineNumber, change.newLineNumber]
        : ['delete', 'insert'].map((type) => (change.type === type ? change.lineNumber : 0));
    for (const { index: start, 0: mark } of change.content.matchAll(SPELLED)) {
      const range = { type: 'spelled', className: 'spelled', start, length: mark.length };
      for (const [side, lineNumber] of numbers.entries()) if (lineNumber) sides[side]?.push({ ...range, lineNumber });
    }
  }
  return sides;
}

/** Syntax colours, and marks on the words that changed within a line. */
export function coloured(hunk: HunkData, path: string): HunkTokens | null {
  if (hunk.changes.some(({ content }) => content.length > LONGEST_LINE)) return null;
  const extension = path.toLowerCase().split(/[./]/).at(-1) ?? '';
  const language = LANGUAGES.get(extension) ?? extension;
  // The renderer expects a list of nodes where the highlighter now gives their root.
  const highlight = (text: string, name: string): unknown => refractor.highlight(text, name).children;
  const syntax = refractor.listLanguages().includes(language)
    ? { highlight: true, language, refractor: { highlight } }
    : {};
  return tokenize([hunk], {
    ...syntax,
    enhancers: [pickRanges(...editsIn(hunk)), pickRanges(...spelledIn(hunk))],
  } as TokenizeOptions);
}
