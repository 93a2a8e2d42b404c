import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CATALOG } from '../../client/cli/catalog.js';
import { packageFile } from '../../worker/files.js';

const commands = new Map(
  Object.values(CATALOG)
    .flat()
    .map((spec) => [spec.usage.split(' ')[0], spec]),
);
const flagsIn = (text: string) => text.match(/--[a-z][\w-]*/g) ?? [];
const read = (path: string) => readFileSync(packageFile(path), 'utf8');
const pages = [
  'README.md',
  'CHANGELOG.md',
  'skills/wave/SKILL.md',
  ...readdirSync(packageFile('docs')).map((name) => `docs/${name}`),
].filter((path) => path.endsWith('.md'));

test('each command has its file, and is on the page of commands', () => {
  const page = read('docs/commands.md');
  for (const [name, { file = name }] of commands) {
    expect(existsSync(packageFile(`client/cli/commands/${file}.ts`)), name).toBe(true);
    expect(page, name).toMatch(new RegExp(`\`${name}[ \`]`));
  }
});

test.each(pages)('%s shows only commands and flags that exist', (path) => {
  const typed = [...read(path).matchAll(/(?:^|`)wave ([a-z][a-z-]*)([^`#|\n]*)/gm)];
  const unknown = typed.filter(([, name, rest]) => {
    const known = flagsIn(`--json --help ${Object.keys(commands.get(name)?.flags ?? {})}`);
    return !(commands.has(name) || name === 'help') || flagsIn(rest).some((flag) => !known.includes(flag));
  });
  expect(unknown.map(([line]) => line)).toEqual([]);
});
