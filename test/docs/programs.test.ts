// What the docs promise to programs: the library, the signals and the JSON of `status`.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { Decision, parseSignal } from '../../domain/row/signals.js';
import { statusOf } from '../../domain/views/status.js';
import { Control, Pivot } from '../../domain/wave/signals.js';
import { foldHistories } from '../../history/journals/histories.js';
import { runsIn, wavesIn } from '../formats/fold.js';
import { loadRecording } from '../formats/recording.js';
import { faultsIn, ROOT, readPage, snippets } from './pages.js';

const SIGNALS = { decide: Decision, control: Control, pivot: Pivot };
const PAGE = readPage('docs/commands.md');

const codeIn = (text: string) => [...text.matchAll(/`([^`]+)`/g)].map(([, code]) => code);
const lineWith = (pattern: RegExp) => PAGE.split('\n').find((line) => pattern.test(line));

test('every example of the library, and every type that the docs name, passes the type checker', async () => {
  // Inside the package, its own name leads to its built types.
  mkdirSync(join(ROOT, '.cache'), { recursive: true });
  const folder = mkdtempSync(join(ROOT, '.cache/examples-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const examples = snippets('js', 'ts').filter(({ text }) => text.includes("'wave-runner'"));
  const types = [...`${PAGE}${readPage('docs/traces.md')}`.matchAll(/\btype \[?`(\w+)`/g)].map(([, name]) => name);
  const programs = [...examples.map(({ text }) => text), `export type { ${[...new Set(types)]} } from 'wave-runner';`];
  const files = programs.map((_, index) => join(folder, `${index}.ts`));
  for (const [index, file] of files.entries()) writeFileSync(file, programs[index]);
  const flags = ['--ignoreConfig', '--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext', '--types', 'node'];
  const { stdout } = await execa('tsc', [...flags, ...files], { preferLocal: true, reject: false });
  expect([examples.length > 0, types.includes('Status'), stdout]).toEqual([true, true, '']);
}, 120_000);

test('every example of a signal is accepted', async () => {
  const examples = snippets('sh').filter(({ text }) => text.includes('workflow signal'));
  const faults = await faultsIn(examples, ({ text }) => {
    const [, name, payload] = /--name (\w+).*--input '([^']*)'/s.exec(text);
    const parsed = parseSignal(SIGNALS[name], JSON.parse(payload));
    return 'refusal' in parsed ? [parsed.refusal] : [];
  });
  expect(faults).toEqual([]);
});

test.each(Object.entries(SIGNALS))('the signal %s takes every field that its line shows', (name, schema) => {
  const shown = /`\{(.*?)\}`/.exec(lineWith(new RegExp(`^\\| \`${name}\``)))[1].match(/\w+/g);
  const described = z.toJSONSchema(schema, { io: 'input' });
  const fields = (described.oneOf ?? [described]).flatMap(({ properties }) => Object.keys(properties));
  expect(fields).toEqual(expect.arrayContaining(shown));
});

test("a wave's status has every field that the docs show", () => {
  const [wave] = wavesIn(runsIn(loadRecording(2, 'decisions')));
  const status = statusOf(foldHistories(wave), 0);
  const shown = codeIn(lineWith(/type `Status`/).split('`Status`')[1]);
  expect(shown).toContain('rows');
  expect([...Object.keys(status), ...Object.keys(status.rows[0])]).toEqual(expect.arrayContaining(shown));
});
