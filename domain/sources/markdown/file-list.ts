import { formatEntry, parseEntry } from '../../base/files.js';
import { MAX_PATH_LENGTH } from '../../task/plan-row.js';
import type { Stated } from '../common/source-row.js';
import type { FieldLabel } from './labels.js';
import { meansNone, unescaped } from './values.js';

const NOTE = /←|\s(?:<-+|[-–—#]|--|\/\/)\s/;
const LIKE_A_PATH = /^`|^\S*(\/|\.\w)\S*$/;

/** Splits at commas, but not inside backticks, `{a,b}` or `(parse, print)`. */
function splitList(text: string): string[] {
  const pieces = [''];
  let depth = 0;
  for (const [token] of text.matchAll(/`[^`]*`|\sand\s|<br\s?\/?>|./gs)) {
    if (token === '(' || token === '{') depth++;
    if (token === ')' || token === '}') depth = Math.max(0, depth - 1);
    // "Terms and Conditions.md" is one name.
    const joins = token.trim() === 'and' && /(^\s*|[`/*)]|\.\w+)$/.test(pieces.at(-1) ?? '');
    if (depth === 0 && (joins || /^([,;，、]$|<br)/.test(token))) pieces.push('');
    else pieces[pieces.length - 1] += token;
  }
  return pieces.map((piece) => piece.trim()).filter(Boolean);
}

/** A backslash in a path is either a Windows separator, or an escape that a Markdown formatter added. */
function withoutEscapes(path: string): string {
  const windows = !path.includes('/') && /\\[\p{L}\d.]|\w\\(\*|__|$)/u.test(path);
  return windows ? path : unescaped(path);
}

function barePaths(piece: string): string[] {
  const text = piece
    .replace(/^\[(.+)\]\([^()\s]*\)/, '$1')
    .replace(/^\*\*([^/*.].*[^/*\\])\*\*(?=$|\s)/, '$1')
    .replace(/^["'“‘](.+)["'”’](?=$|\s)/, '$1')
    .replace(/(?<=[\w)*])\.$/, '');
  const words = text.split(/\s+(?![\s(])/);
  const isList = words.slice(0, -1).every((word) => /(\.\w+|[/*])$/.test(word)) && words.every((w) => /[./]/.test(w));
  return isList ? words : [text];
}

function piecePaths(piece: string): string[] {
  if (!piece.includes('`') || /^[^`(\s]+\s*\(/.test(piece)) return barePaths(piece);
  return [...piece.matchAll(/`([^`]+)`(?:[*_\s]*(\((?:[^()]|\(\))*\)))?/g)].flatMap(([, span = '', symbols]) =>
    splitList(span).map((path) => (symbols ? `${path} ${symbols}` : path)),
  );
}

function beforeNote(piece: string): string {
  const masked = piece.replace(/`[^`]*`|\([^()]*\)/g, (span) => '_'.repeat(span.length));
  return piece.slice(0, NOTE.exec(masked)?.index).trim();
}

function readPaths(text: string, isBullet: boolean): string[] {
  const paths: string[] = [];
  let inNote = false;
  for (const piece of splitList(text)) {
    const kept = beforeNote(piece);
    // A note may hold commas. On a line of several files, the next path ends it.
    if (inNote && (isBullet || !LIKE_A_PATH.test(kept))) continue;
    inNote = kept !== piece;
    if (!meansNone(kept)) paths.push(...piecePaths(kept));
  }
  return paths.map((path) => (path.length > MAX_PATH_LENGTH ? path : formatEntry(parseEntry(withoutEscapes(path)))));
}

/** The entries under these labels, each once, in their plain form. */
export function readFileList(labels: readonly Pick<FieldLabel, 'values'>[]): Stated[] {
  const entries = new Map<string, Stated>();
  for (const { value: text, line, form } of labels.flatMap((label) => label.values)) {
    for (const part of text.split('\n')) {
      for (const value of readPaths(part, form === 'bullet'))
        if (!entries.has(value)) entries.set(value, { value, line });
    }
  }
  return [...entries.values()];
}
