import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { keepLessons, recallLessons } from '../../activities/row/lessons.js';
import { cloneWithoutForge } from '../adapters/hosted/forges/support.js';
import { githubToken } from '../support/made-up.js';

let clone: Awaited<ReturnType<typeof cloneWithoutForge>>;
let workspace: object;
beforeAll(async () => {
  clone = await cloneWithoutForge('local');
  ({ workspace } = await clone.propose('W1'));
  await clone.git('checkout', '--quiet', 'trunk');
});
afterAll(() => clone.dispose());

const file = () => join(clone.root, '.wave/lessons.md');
async function commit(files: Record<string, string[]>) {
  for (const [path, lines] of Object.entries(files)) {
    mkdirSync(dirname(join(clone.root, path)), { recursive: true });
    writeFileSync(join(clone.root, path), `${lines.join('\n')}\n`);
  }
  await clone.git('add', '--all');
  await clone.git('commit', '--quiet', '--message', 'Change');
  return clone.git('rev-parse', 'HEAD');
}
const learn = (head: string, ...lessons) =>
  keepLessons(workspace, { head, used: [], proposed: lessons.map((one) => ({ commit: head, by: 'sam', ...one })) });
const recall = (text: string) => recallLessons(workspace, { base: 'trunk', task: { text, files: [] } });

const CENTS = 'Totals are rounded to whole cents.';
const ROUND = 'return Math.round(amounts[0] * 100);';

test('a lesson follows its lines as they move, and goes with them', async () => {
  const head = await commit({ 'src/cart.js': ['function total() {', `  ${ROUND}`, '}'] });
  const lesson = { text: CENTS, file: './src/cart.js', line: 2 };
  expect([await learn(head, lesson), await learn(head, lesson)]).toEqual([[CENTS], [CENTS]]);
  expect(await clone.git('status', '--porcelain')).toBe('');
  expect([await recall('Round the total'), await recall('Translate the README')]).toEqual([
    [{ text: CENTS, place: 'src/cart.js:2' }],
    [],
  ]);

  await commit({ 'src/cart.js': ['// A cart', '', 'function total() {', `\t\t${ROUND}\r`, '}'] });
  expect(await recall('Round the total')).toEqual([{ text: CENTS, place: 'src/cart.js:4' }]);
  await commit({ 'src/cart.js': ['// A cart'], 'lib/é money.js': ['', ROUND.replace(' ', '   ')] });
  expect(await recall('Round the total')).toEqual([{ text: CENTS, place: 'lib/é money.js:2' }]);

  await commit({ 'lib/é money.js': ['return 0;'] });
  expect(await recall('Translate the README')).toEqual([]);
  expect(readFileSync(file(), 'utf8')).not.toContain(CENTS);
});

test('a common line is cited with the next, so that its twin does not keep the lesson alive', async () => {
  const [common, text] = ['if (!order) return undefined;', 'A missing order is logged.'];
  const head = await commit({ 'a.js': [common, 'log(missing);'], 'b.js': [common, 'ship(order);'] });
  await learn(head, { text, file: 'a.js', line: 1 });
  expect(await recall('Log a missing order')).toHaveLength(1);
  await commit({ 'a.js': [''] });
  expect(await recall('Log a missing order')).toEqual([]);
});

test('what cites no real line, or a secret, is not kept', async () => {
  const head = await commit({ 'c.js': [`const token = '${githubToken('lesson')}';`] });
  const places = [
    ['c.js', 1],
    ['c.js', 9],
    ['c.js', 0],
    ['gone.js', 1],
    ['../outside', 1],
    ['/etc/hostname', 1],
    ['*.js', 1],
    ['.', 1],
  ];
  expect(await learn(head, ...places.map(([path, line], at) => ({ text: `Lesson ${at}`, file: path, line })))).toEqual(
    [],
  );
});

test("an old lesson goes, a used one is confirmed, and a person's own stays", async () => {
  const item = (text: string, days: number) =>
    `- ${text}\n  - Confirmed: ${new Date(Date.now() - days * 86_400_000).toISOString().slice(0, 10)}\n`;
  writeFileSync(
    file(),
    `\ufeff${item('Old parcels ship by sea.', 92)}${item('New parcels ship by air.', 80)}- All parcels ship insured.\n`,
  );
  const given = await recall('Ship parcels');
  await keepLessons(workspace, { head: 'trunk', proposed: [], used: given.map(({ text }) => text) });
  expect(readFileSync(file(), 'utf8')).toBe(
    `\ufeff${item('New parcels ship by air.', 0)}- All parcels ship insured.\n`,
  );
});

test('a file that is not UTF-8 is named, and left as it is', async () => {
  writeFileSync(file(), Buffer.from('- Caf\xe9\n', 'latin1'));
  await expect(recall('Anything')).rejects.toThrow(/lessons.md:1: it is not UTF-8/);
});
