import { expect, test } from 'vitest';
import { parseJsonTree } from '../../domain/config/json-file.js';
import { parseConfigFile } from '../../domain/sources/config-file.js';
import { parseDocument } from '../../domain/sources/markdown/document.js';
import { parseData } from '../../domain/task/commands/folder.js';
import { inertMarkdown, splitMarkdown } from '../../domain/views/documents/inert-markdown.js';

const nested = (open: string, close: string, depth: number) => `${open.repeat(depth)}1${close.repeat(depth)}`;
const list = (depth: number) => Array.from({ length: depth }, (_, level) => `${'  '.repeat(level)}- Bake\n`).join('');

test('50 levels are read, and 51 are refused', () => {
  expect(parseDocument('a.md', list(50).repeat(2)).nodes).toHaveLength(1);
  expect(() => parseDocument('a.md', list(51))).toThrow('a.md:51: its lists or quotes are nested more than 50 deep');
  expect(parseJsonTree('a.json', nested('[', ']', 50)).type).toBe('array');
  expect(() => parseJsonTree('a.json', nested('[', ']', 51))).toThrow('a.json:1: its lists or objects are nested');
});

test('the configuration, a manifest and a CI file that are nested too deep each say so', () => {
  expect(() => parseConfigFile(nested('{"a":', '}', 100_000))).toThrow(/wave.config.json:1: .* nested more than 50/);
  expect(() => parseData('package.json', nested('[', ']', 100_000))).toThrow('nested more than 50');
  expect(() => parseData('ci.yml', nested('[', ']', 5000))).toThrow('nested more than 50');
  expect(() => parseData('Cargo.toml', `a = ${nested('[', ']', 5000)}`)).toThrow('nested');
});

test('rulers in a pasted log, and brackets in strings and comments, are no nesting', () => {
  const log = ['>'.repeat(300), '- '.repeat(80), '* '.repeat(80)].join('\n');
  expect(parseDocument('a.md', `\`\`\`\n${log}\n\`\`\`\n\n${log}\n`).nodes[0].type).toBe('code');
  const many = '['.repeat(60);
  expect(parseJsonTree('a.json', `{ "a": "\\"${many}", /* ${many} */ "b": 1 // ${many}\n}`).children).toHaveLength(2);
});

test.each([
  ['quotes', '>'.repeat(8000)],
  ['lists', '- '.repeat(3000)],
  ['numbered lists', '1. '.repeat(3000)],
  ['images', nested('![', '](x)', 3000)],
  ['emphasis', nested('*a ', ' b*', 4000)],
  ['strikes', nested('~~a ', ' b~~', 4000)],
])("an agent's deeply nested %s are posted as text", (_, text) => {
  const [first, rest] = splitMarkdown(inertMarkdown(`${text} end, @someone <img>`), 100_000);
  expect([first.includes(' end, '), /@someone| <img>/.test(first), rest]).toEqual([true, false, '']);
});
