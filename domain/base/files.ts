// The lists of files that users write, such as a row's "Owns:". An entry is a file, a folder, a glob, or a file with
// the symbols in it that are meant: `src/cart.ts (total, round)`.

import { compileGlob, expandBraces, type Glob, globsMeet, isLiteral, literalGlob } from './glob.js';

/** One item of a row's files. */
export interface FileEntry {
  /** The entry without its symbols. A folder ends in a slash. */
  path: string;
  /** Empty when the whole file is meant. */
  symbols: string[];
  globs: Glob[];
}

// What people write in parentheses to say what happens to a file, not which part of it they own.
const REMARK = /^(new|add(ed)?|created?|edit(ed)?|modif(y|ied)|updated?|deleted?|removed?|existing|optional)$/i;

function normalisePath(path: string): string {
  const parts: string[] = [];
  for (const part of path.normalize('NFC').replaceAll('\\', '/').split('/')) {
    if (part === '..' && /^(?!\.\.$)[^*{}]+$/.test(parts.at(-1) ?? '')) parts.pop();
    else if (part !== '' && part !== '.') parts.push(part);
  }
  return `${/^[\\/]/.test(path) ? '/' : ''}${parts.join('/') || '**'}${parts.length && /[\\/]$/.test(path) ? '/' : ''}`;
}

export function parseEntry(text: string): FileEntry {
  const [, file = text, inside = ''] = /^(.*?(?:\s|\.\w+))\((.*)\)$/.exec(text.trim()) ?? [];
  const symbols = inside.split(',').map((symbol) => symbol.replace(/`|\(\)/g, '').trim());
  const path = normalisePath(file.trim());
  return {
    path,
    symbols: symbols.every((symbol) => /^\S+$/.test(symbol) && !REMARK.test(symbol)) ? symbols : [],
    globs: expandBraces(path).map((choice) => compileGlob(choice.endsWith('/') ? `${choice}**` : choice)),
  };
}

export function formatEntry({ path, symbols }: Pick<FileEntry, 'path' | 'symbols'>): string {
  return symbols.length > 0 ? `${path} (${symbols.join(', ')})` : path;
}

/** Whether `folder` is a plain path and everything that `glob` matches lies inside it. */
export function holds(folder: Glob, glob: Glob): boolean {
  return glob.head[folder.head.length] === '/' && isLiteral(folder) && glob.head.startsWith(folder.head);
}

export function coversPath(globs: readonly Glob[], path: string): boolean {
  const real = literalGlob(path.normalize('NFC'));
  return globs.some((glob) => holds(glob, real) || globsMeet(glob, real));
}

export function globsOf(entries: readonly string[]): Glob[] {
  return entries.flatMap((entry) => parseEntry(entry).globs);
}

/** Whether a real path falls under any entry: a file, a folder, a glob or `path (symbol)`. */
export function matchesFile(entries: readonly string[], path: string): boolean {
  return entries.includes(path) || coversPath(globsOf(entries), path);
}
