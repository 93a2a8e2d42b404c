import { PassThrough } from 'node:stream';
import { Command } from 'commander';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { COMMANDS } from '../../client/cli/catalog.js';
import { run } from '../../client/cli/program.js';
import { faultsIn, readPage, snippets } from './pages.js';

// The real parser reads each line, and no command runs.
beforeAll(() => {
  const { action } = Command.prototype;
  vi.spyOn(Command.prototype, 'action').mockImplementation(function () {
    return action.call(this, () => {});
  });
});
afterAll(() => vi.restoreAllMocks());

/** What stands for a value in the docs, and one that the parser takes. */
const PLACEHOLDERS = { N: '1', '<more>': '1', COMMAND: 'start' };

/** The words after each `wave` that begins a command. */
function commandsIn(text: string): string[][] {
  const starts = text.replaceAll('\\\n', ' ').matchAll(/(?:^\s*(?:\$ |Next: +|\w+=\S+ )?|[(|&] *)wave (.*)/gm);
  return [...starts].map(([, rest]) => {
    const words = rest.match(/"[^"]*"|'[^']*'|[^\s)]+|\)/g);
    const end = words.findIndex((word) => /^(#|[|>)]$|&&)/.test(word));
    return words
      .slice(0, end < 0 ? undefined : end)
      .map((word) => PLACEHOLDERS[word] ?? word.replace(/^["']|["']$/g, ''));
  });
}

async function refusalOf(words: string[]): Promise<string[]> {
  const [stdout, stderr] = [new PassThrough(), new PassThrough()];
  const exitCode = await run({ stdin: {}, stdout, stderr, once() {}, off() {} }, words);
  return exitCode ? [`wave ${words.join(' ')}: ${String(stderr.read()).split('\n')[0]}`] : [];
}

const refusalsIn = async ({ text }) => (await Promise.all(commandsIn(text).map(refusalOf))).flat();

test('a command that the parser refuses is found', async () => {
  expect(
    await refusalsIn({ text: 'git pull && wave land --all # all\nwave start "a # b" \\\n  --limit N | cat' }),
  ).toEqual(["wave land --all: Unknown option '--all'"]);
});

test('every command in an example is accepted', async () => {
  expect(await faultsIn(snippets('sh', 'text'), refusalsIn)).toEqual([]);
});

test('every command that a sentence names is accepted, but for the values that it leaves out', async () => {
  const faults = await faultsIn(snippets('inline'), refusalsIn);
  expect(faults.filter((fault) => !/Missing required argument|argument missing/.test(fault))).toEqual([]);
});

test('the page of commands lists every command, and no other', () => {
  const names = COMMANDS.map(({ name }) => name);
  const table = readPage('docs/commands.md').split('\n## ')[0];
  const listed = [...table.matchAll(/^\|.*\|(.*)\|$/gm)].flatMap(([, cell]) => cell.match(/(?<=`)[a-z-]+(?=`)/g) ?? []);
  expect(new Set(listed)).toEqual(new Set(names));
});
