import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { readTaskFile, recogniseTaskFile } from '../../../adapters/sources/task-files/read.js';
import { taskFileSource } from '../../../adapters/sources/task-files/source.js';
import { makeScratch, removeScratch } from '../../support/scratch.js';
import { expectedRows, opened, TASK_FILES, ticked } from '../../support/task-files.js';

const scratch = makeScratch();
vi.stubEnv('WAVE_HOME', join(scratch, 'state'));
afterAll(() => removeScratch(scratch));

async function open(path: string, content: string | Buffer, others: Record<string, string> = {}) {
  const root = mkdtempSync(join(scratch, 'project'));
  const write = (text: string | Buffer, file = path) => {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), text);
  };
  write(content);
  for (const [file, text] of Object.entries(others)) write(text, file);
  const ref = await recogniseTaskFile(root, path);
  const reading = await readTaskFile(root, ref);
  const done = reading.rows.filter((row) => row.done).map(({ id }) => id);
  const rows = reading.rows
    .filter((row) => !row.done)
    .map(({ id, title, text, blockers, withheld }) => ({
      ...{ id, title, withheld, criteria: text.criteria },
      waitsOn: blockers.map(({ value }) => value).filter((other) => !done.includes(other)),
    }));
  const source = taskFileSource(root, ref);
  // Every row is handed out before any lands, as in a wave.
  for (const { id } of rows) await source.readText(id);
  const land = (id: string) => source.complete(id, null);
  const readAgain = (id: string) => source.readText(id, async () => reading.rows.find((row) => row.id === id).text);
  const mark = (id: string, flag: object | null) => source.mark(id, { wave: 'w', rung: null, flag });
  const whyWithheld = async (id: string) => (await readTaskFile(root, ref)).rows.find((row) => row.id === id).withheld;
  return {
    rows,
    readAgain,
    mark,
    whyWithheld,
    notes: reading.notes,
    write,
    land,
    read: () => readFileSync(join(root, path), 'utf8'),
  };
}

type Change = (text: string) => string;
const bullets = (bullet: string) => (text: string) => text.replace(/^( *)- /gm, `$1${bullet}`);
const indent = (step: string) => (text: string) => text.replace(/^( {2})+/gm, (all) => step.repeat(all.length / 2));

const SAVED: Record<string, Change> = {
  'as it is': (text) => text,
  CRLF: (text) => text.replaceAll('\n', '\r\n'),
  CR: (text) => text.replaceAll('\n', '\r'),
  'mixed line ends': (text) => text.replace(/\n(.*\n)/g, '\r\n$1'),
  'a byte-order mark': (text) => `\ufeff${text}`,
  'no last line end': (text) => text.trimEnd(),
  'spaces at line ends': (text) => text.replaceAll('\n', '  \n'),
  'blank lines first': (text) => `\n\n${text}`,
  tabs: indent('\t'),
  'four spaces': indent('    '),
};
const TYPED: Record<string, Change> = {
  '* bullets': bullets('* '),
  '+ bullets': bullets('+ '),
  '• bullets': bullets('• '),
  'a tab after the bullet': bullets('-\t'),
  'a wide gap after the bullet': bullets('-   '),
  'no space after the bullet': (text) => text.replaceAll('- [_]', '-[_]'),
  'no space after the box': (text) => text.replaceAll('[_] ', '[_]'),
  'no-break spaces': (text) => text.replaceAll('- [_] ', '-\u00a0[_]\u00a0'),
  'a numbered list': (text) => text.replace(/^- /gm, '1. '),
  '[X]': (text) => text.replaceAll('[x]', '[X]'),
  '[✓]': (text) => text.replaceAll('[x]', '[✓]'),
  'blank lines between boxes': (text) => text.replace(/\n(?= *- \[)/g, '\n\n'),
  'no blank lines': (text) => text.replaceAll('\n\n', '\n'),
  'an indented list': (text) => text.replace(/^(?= +\S|- )/gm, '  '),
  'a list indented by four': (text) => text.replace(/^(?= +\S|- )/gm, '    '),
  'a list indented by a tab': (text) => text.replace(/^(?= +\S|- )/gm, '\t'),
  'front matter': (text) => `---\ndescription: Tasks\n---\n${text}`,
  'underlined headings': (text) => text.replace(/^## (\D.*)/gm, '$1\n---'),
  'a box in a comment': (text) => `${text}\n<!--\n- [ ] Dropped\n-->\n`,
};
const JSON_FORMS: Record<string, Change> = {
  'one line': (text) => JSON.stringify(JSON.parse(text)),
  'no tag': (text) => JSON.stringify(JSON.parse(text).master, null, 2),
  'comments and a last comma': (text) => `// Ours\n${text.replace('"cancelled" }', '"cancelled", },')}`,
};

describe.each(Object.entries(TASK_FILES))('%s', (path, file) => {
  const changes = Object.entries({ ...SAVED, ...(path.endsWith('.json') ? JSON_FORMS : TYPED) });
  test.each(changes)('with %s, it gives the same rows, and only their marks change', async (_, change) => {
    const ids = (await open(path, opened(file.text))).rows.map(({ id }) => id);
    const { rows, land, read } = await open(path, opened(change(file.text)));
    expect(rows).toMatchObject(expectedRows(file, ids));
    for (const id of [...ids, ...ids]) await land(id);
    expect(read()).toBe(ticked(change(file.text)));
  });

  test.each(['utf16le', 'latin1'] as const)('in %s, it is refused with the cause', async (encoding) => {
    await expect(open(path, Buffer.from(`é${opened(file.text)}`, encoding))).rejects.toThrow('Save it as UTF-8');
  });
});

test('a box that was added after the row began stays open, and so does its task', async () => {
  const { rows, write, land, read } = await open('TODO.md', '- [ ] Bake\n  - [ ] Rye\n');
  write('- [ ] Bake\n  - [ ] Spelt\n  - [ ] Rye\n');
  await land(rows[0].id);
  expect(read()).toBe('- [ ] Bake\n  - [ ] Spelt\n  - [x] Rye\n');
});

test('tasks with one title are told apart after they move, and a reworded one is left to the user', async () => {
  const [bread, cakes] = ['## Bread\n- [_] Add prices\n', '## Cakes\n- [_] Add prices\n'];
  const { rows, write, land, read } = await open('TODO.md', opened(bread + cakes));
  write(opened(cakes + bread));
  await land(rows[0].id);
  expect(read()).toBe(opened(cakes) + ticked(bread));
  write('## Cakes\n- [ ] Add photos\n');
  await expect(land(rows[1].id)).rejects.toThrow('was reworded or removed');
});

test("Task Master's current tag is the one that runs and is marked", async () => {
  const tag = (title: string, status = 'pending') => ({ tasks: [{ id: 1, title, status }] });
  const path = '.taskmaster/tasks/tasks.json';
  const text = JSON.stringify({ bread: tag('Knead'), cakes: tag('Ice') });
  await expect(open(path, text)).rejects.toThrow('it has the tags bread and cakes');
  const { rows, land, read } = await open(path, text, { '.taskmaster/state.json': '{ "currentTag": "cakes" }' });
  await land(rows[0].id);
  expect(JSON.parse(read())).toEqual({ bread: tag('Knead'), cakes: tag('Ice', 'done') });
});

test("a numbered list at the root does not take other changes' specs for its own", async () => {
  const others = { 'specs/001-vans/spec.md': '', 'design.md': '' };
  const { notes } = await open('TODO.md', '## 1. Bake\n\n- [ ] Rye\n', others);
  expect(notes).toEqual([expect.stringContaining('cannot read design.md until')]);
});

const many = (length: number, line: (index: number) => string) => Array.from({ length }, (_, index) => line(index));
const tasks = (length: number) => `{ "tasks": [${many(length, (id) => `{ "id": ${id}, "title": "Bake" }`)}] }`;

test.each([
  ['TODO.md', 'more than 500 open tasks', many(501, (index) => `- [ ] Bake ${index}`).join('\n')],
  ['TODO.md', 'at most 10000 lines', many(200_000, () => '- [x] Bake').join('\n')],
  ['TODO.md', 'limit of 4 MB', '- [ ] Bake\n'.padEnd(4_000_001)],
  ['TODO.md', 'more than 1 MB of text', '- [ ] '.padEnd(2_000_000, 'Bake ')],
  ['TODO.md', 'TODO.md:1: its lists or quotes are nested more than 50', `${'- '.repeat(5000)}[ ] Bake`],
  ['TODO.md', 'TODO.md:51: its lists or quotes', many(800, (depth) => `${'  '.repeat(depth)}- [ ] Bake`).join('\n')],
  ['TODO.md', 'TODO.md:51: its lists or quotes', many(800, (depth) => `${'\t'.repeat(depth)}1. [ ] Bake`).join('\r')],
  ['tasks.json', 'tasks.json:2: its lists or objects are nested more than 50', `\n${'['.repeat(100_000)}`],
  ['tasks.json', 'its lists or objects are nested', `{ "tasks": ${'[{ "subtasks": '.repeat(100_000)}`],
  ['tasks.json', 'more than 500 open tasks', tasks(501)],
  ['tasks.json', 'tasks.json:2: this is not valid JSON', '{ "tasks": [\n{ “id”: 1 }] }'],
  ['tasks.json', 'wave prepare tasks.json', '{ "tasks": [{ "label": "build", "command": "make" }] }'],
])('%s is refused: %s', async (path, cause, text) => {
  await expect(open(path, text)).rejects.toThrow(cause);
});

test('brackets in code are no box, and keep their bytes', async () => {
  const text = '- [_] Return\n  []string, or\n  [] for none\n- []int is slow\n\nAlso\n[] Bake\n';
  const { rows, land, read } = await open('TODO.md', opened(text));
  expect(rows.map(({ criteria }) => criteria)).toEqual([['Return []string, or [] for none'], ['Bake']]);
  for (const { id } of rows) await land(id);
  expect(read()).toBe(ticked(text).replace('[] Bake', '[x] Bake'));
});

test('tasks that differ only by a sign are two rows, and only the very same words are one', async () => {
  const { rows, land, read } = await open('TODO.md', '- [ ] Set it to -1\n- [ ] Set it to 1\n- [ ] Set it  to 1\n');
  expect(rows.map(({ title }) => title)).toEqual(['Set it to -1', 'Set it to 1']);
  await land(rows[1].id);
  expect(read()).toBe('- [ ] Set it to -1\n- [x] Set it to 1\n- [x] Set it  to 1\n');
});

test('a numbered list leaves out what is struck out', async () => {
  const text = [
    ...['- [_] 1. Bake', '  - [_] 1.1 Rye', '  - [ ] ~~1.2 Spelt~~', '  - [ ] 1.3 ~~Oat~~'],
    ...['- [ ] ~~2. Ice~~', '  - [ ] 2.1 Pink', '- [_] 3. Sell', ''],
  ].join('\n');
  const { rows, land, read } = await open('tasks.md', opened(text));
  expect(rows.map(({ criteria }) => criteria)).toEqual([['1.1 Rye'], ['3. Sell']]);
  for (const { id } of rows) await land(id);
  expect(read()).toBe(ticked(text));
});

test('a task that Task Master has given the id of a removed one is neither worked on nor marked', async () => {
  const tasks = (title: string, description: string) => JSON.stringify({ tasks: [{ id: 7, title, description }] });
  const { write, land, read, readAgain } = await open('tasks.json', tasks('Knead', 'By hand'));
  write(tasks('Knead', 'By machine'));
  expect((await readAgain('7')).criteria).toEqual(['By machine']);
  write(tasks('Ice', 'In pink'));
  expect((await readAgain('7')).criteria).toEqual(['By hand']);
  await expect(land('7')).rejects.toThrow('was reworded or removed');
  expect(read()).toBe(tasks('Ice', 'In pink'));
});

test.each(Object.keys(TASK_FILES))('an abandoned task of %s is taken again only once it is edited', async (path) => {
  const { rows, mark, whyWithheld, land, read, write } = await open(path, opened(TASK_FILES[path].text));
  const [first, ...others] = rows.filter(({ withheld }) => !withheld);
  await mark(first.id, { kind: 'abandoned' });
  for (const { id } of others) await land(id);
  expect(await whyWithheld(first.id)).toContain('abandoned');
  const before = read();
  write(before.replace(first.title, `${first.title} again`));
  expect(await whyWithheld((await open(path, read())).rows[0].id)).toBe(null);
  write(before);
  await mark(first.id, null);
  expect(await whyWithheld(first.id)).toBe(null);
});
