import { type HunkData, type HunkTokens, markEdits, type TokenizeOptions, tokenize } from 'react-diff-view';
import { refractor } from 'refractor';
import docker from 'refractor/docker';
import jsx from 'refractor/jsx';
import toml from 'refractor/toml';
import tsx from 'refractor/tsx';

for (const language of [docker, jsx, toml, tsx]) refractor.register(language);

/** Only those that the highlighter does not know by their extension. */
const LANGUAGES = new Map(
  Object.entries({ mjs: 'js', cjs: 'js', mts: 'ts', cts: 'ts', rs: 'rust', h: 'c', cc: 'cpp', hpp: 'cpp', pl: 'perl', jsonc: 'json', vue: 'html', svelte: 'html', zsh: 'bash' }),
);
/** A longer line is generated, and can hold the highlighter for seconds. */
const LONGEST_LINE = 1000;

/** Syntax colours, and marks on the words that changed within a line. */
export function coloured(hunk: HunkData, path: string): HunkTokens | null {
  if (hunk.changes.some(({ content }) => content.length > LONGEST_LINE)) return null;
  const extension = path.toLowerCase().split(/[./]/).at(-1) ?? '';
  const language = LANGUAGES.get(extension) ?? extension;
  // The renderer expects a list of nodes where the highlighter now gives their root.
  const highlight = (text: string, name: string): unknown => refractor.highlight(text, name).children;
  const syntax = refractor.listLanguages().includes(language) ? { highlight: true, language, refractor: { highlight } } : {};
  return tokenize([hunk], { ...syntax, enhancers: [markEdits([hunk], { type: 'block' })] } as TokenizeOptions);
}
