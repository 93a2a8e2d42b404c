// The code that the README, the docs and the skills show.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fromMarkdown } from 'mdast-util-from-markdown';

export interface Snippet {
  /** The file and the line. */
  where: string;
  /** `inline` for code within a sentence. */
  language: string;
  text: string;
}

export const ROOT = join(import.meta.dirname, '../..');

const pagesIn = (folder: string) =>
  readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' }).flatMap((file) =>
    file.endsWith('.md') ? join(folder, file) : [],
  );

export const readPage = (page: string) => readFileSync(join(ROOT, page), 'utf8');

function snippetsIn(page: string, node): Snippet[] {
  if (node.children) return node.children.flatMap((child) => snippetsIn(page, child));
  const language = { code: node.lang ?? 'text', inlineCode: 'inline' }[node.type];
  return language ? [{ where: `${page}:${node.position.start.line}`, language, text: node.value }] : [];
}

const SNIPPETS = ['README.md', ...pagesIn('docs'), ...pagesIn('skills')].flatMap((page) =>
  snippetsIn(page, fromMarkdown(readPage(page))),
);

export const snippets = (...languages: string[]) => SNIPPETS.filter(({ language }) => languages.includes(language));

/** Each fault that `judge` finds, after the place of its snippet. It fails if there is nothing to judge. */
export async function faultsIn(found: Snippet[], judge: (snippet: Snippet) => string[] | Promise<string[]>) {
  const faults = found.length ? [] : ['No example was found.'];
  for (const snippet of found) faults.push(...(await judge(snippet)).map((fault) => `${snippet.where}: ${fault}`));
  return faults;
}
