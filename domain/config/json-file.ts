import { findNodeAtLocation, type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import type { z } from 'zod';
import { describeProblem, InputError, type Problem } from '../base/errors.js';
import { bracketNestedTooDeep, tooDeep } from '../base/nesting.js';
import { clip, listed, splitLines } from '../base/text.js';
import { type KeyPath, unknownKeys } from './unknown-keys.js';

const SYNTAX: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  PropertyNameExpected: 'a key in double quotes is missing',
  ValueExpected: 'a value is missing',
  ColonExpected: 'a colon is missing',
  CommaExpected: 'a comma is missing before this',
  CloseBraceExpected: 'a closing "}" is missing',
  CloseBracketExpected: 'a closing "]" is missing',
  EndOfFileExpected: 'there is more after the last "}"',
  UnexpectedEndOfString: 'a closing quote is missing',
  UnexpectedEndOfComment: 'a comment is never closed',
  InvalidEscapeCharacter: 'a backslash in text must be doubled',
};

const KINDS: Record<string, string> = {
  string: 'text in quotes',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list in [ ]',
  object: 'an object in { }',
  record: 'an object in { }',
};

const EMPTY: Node = { type: 'object', offset: 0, length: 0 };

function keyName(path: KeyPath): string {
  const name = path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`)).join('');
  return name ? `"${clip(name.slice(1), 100)}"` : 'the configuration';
}

/** A node's value, in which a key set to null counts as left out. `repeated` is told of each key given twice. */
function plainValue(node: Node, repeated: (key: Node, first: Node) => void): unknown {
  if (node.type === 'array') return node.children?.map((child) => plainValue(child, repeated));
  if (node.type !== 'object') return node.value;
  const keys = new Map<string, Node>();
  const entries: [string, unknown][] = [];
  for (const [key, value] of (node.children ?? []).map((property) => property.children ?? [])) {
    if (!key || !value) continue;
    const first = keys.get(key.value);
    if (first && !key.value.startsWith('//')) repeated(key, first);
    keys.set(key.value, key);
    if (value.type !== 'null') entries.push([key.value, plainValue(value, repeated)]);
  }
  return Object.fromEntries(entries);
}

/** What a zod issue demands, in plain words that follow the key's name. */
function explain(issue: z.core.$ZodIssue, parent: KeyPath = []): { path: KeyPath; rule: string }[] {
  const path = [...parent, ...issue.path];
  const says = (rule: string): { path: KeyPath; rule: string }[] => [{ path, rule }];
  switch (issue.code) {
    case 'invalid_type':
      return says(`must be ${KINDS[issue.expected] ?? issue.expected}`);
    case 'invalid_value': {
      const choices = issue.values.map((value) => JSON.stringify(value));
      return says(`must be ${listed(choices, 'or')}`);
    }
    case 'too_small':
      if (issue.origin === 'string' || issue.origin === 'array') return says('must have something in it');
      return says(`must be ${issue.inclusive ? 'at least' : 'above'} ${issue.minimum}`);
    case 'invalid_union': {
      const meant = issue.errors.find((form) =>
        form.some((fault) => fault.code !== 'invalid_type' || fault.path.length > 0),
      );
      if (meant) return meant.flatMap((fault) => explain(fault, path));
      const rules = issue.errors
        .flat()
        .flatMap((fault) => explain(fault).map(({ rule }) => rule.replace('must be ', '')));
      return says(`must be ${listed(rules, 'or')}`);
    }
    default:
      return says(issue.message.startsWith('must ') ? issue.message : `is wrong (${issue.message})`);
  }
}

export interface JsonFile<T> {
  value: T;
  warnings: string[];
  lineOf(path: KeyPath): number;
}

const lineIn = (text: string, offset: number): number => splitLines(text.slice(0, offset)).length;

/** Brackets, and the strings and comments that may hold one. */
const TOKENS = /[[\]{}]|"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/g;

/** The line on which a JSON text is nested too deep to parse. */
export function jsonLineTooDeep(text: string): number | null {
  const offset = bracketNestedTooDeep(text, TOKENS);
  return offset === null ? null : lineIn(text, offset);
}

/** Parses a JSON file that people edit. Comments and trailing commas are allowed, and an empty file is `{}`. */
export function parseJsonTree(file: string, text: string): Node {
  const line = jsonLineTooDeep(text);
  if (line) throw new InputError([{ file, line, cause: tooDeep('its lists or objects') }]);
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? EMPTY;
  // After a syntax error the parser only guesses, so the later ones may not be real.
  const [error] = errors;
  if (error) {
    const token = clip(text.slice(error.offset, error.offset + error.length), 30);
    const cause =
      SYNTAX[printParseErrorCode(error.error)] ??
      `${token} cannot stand here. Keys and text need straight double quotes`;
    throw new InputError([{ file, line: lineIn(text, error.offset), cause: `this is not valid JSON: ${cause}.` }]);
  }
  return tree;
}

/** Parses a JSON file that people edit, and reports all its faults by line. An unknown key is only a warning. */
export function parseJsonFile<T>(file: string, text: string, schema: z.ZodType<T>): JsonFile<T> {
  const lineAt = (offset: number): number => lineIn(text, offset);
  const at = (offset: number, cause: string): Problem => ({ file, line: lineAt(offset), cause });
  const tree = parseJsonTree(file, text);
  const nodeAt = (path: KeyPath): Node | undefined => findNodeAtLocation(tree, [...path] as (string | number)[]);
  const offsetOf = (path: KeyPath): number => nodeAt(path)?.offset ?? offsetOf(path.slice(0, -1));
  const problems: Problem[] = [];
  const value = plainValue(tree, (key, first) => {
    problems.push(
      at(key.offset, `${keyName([key.value])} is given twice, here and on line ${lineAt(first.offset)}. Keep one.`),
    );
  });
  const parsed = schema.safeParse(value);
  for (const { path, rule } of parsed.error?.issues.flatMap((issue) => explain(issue)) ?? []) {
    const node = nodeAt(path);
    const found = node
      ? `, not ${clip(text.slice(node.offset, node.offset + node.length).replace(/\s+/g, ' '), 50)}`
      : ', and is missing';
    problems.push(at(offsetOf(path), `${keyName(path)} ${rule}${found}.`));
  }
  const unknown = unknownKeys(value, schema)
    .slice(0, 100)
    .map(({ path, nearest }) =>
      at(
        offsetOf(path),
        `${keyName(path)} is not a known key, and is ignored.${nearest ? ` Did you mean "${nearest}"?` : ''}`,
      ),
    );
  if (parsed.success && problems.length === 0)
    return { value: parsed.data, warnings: unknown.map(describeProblem), lineOf: (path) => lineAt(offsetOf(path)) };
  // A misspelt key is often why another is missing.
  throw new InputError([...problems, ...unknown].sort((a, b) => (a.line ?? 0) - (b.line ?? 0)));
}
