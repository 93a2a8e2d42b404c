import { chmod, rm, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { changesBetween } from '../../client/page/changes.js';
import { spelledName, spelledPatch } from '../../client/page/hidden-characters.js';
import { createSandbox } from '../support/sandbox.js';

test("each kind of change keeps its own name and lines, whatever the file holds or the user's git prefers", async () => {
  const long = 'one\n\ntwo\nthree\nfour\nfive\nsix\n';
  const box = await createSandbox({ files: { a: 'file\n', gone: 'bye\n', 'old name': long, 'run.sh': 'true\n' } });
  await box.git('config', 'diff.suppressBlankEmpty', 'true');
  const from = await box.git('rev-parse', 'HEAD');
  for (const name of ['a', 'gone', 'old name']) await rm(join(box.root, name));
  await symlink('run.sh', join(box.root, 'a'));
  await chmod(join(box.root, 'run.sh'), 0o755);
  await box.write('b.bin', '\0');
  await box.write('new\t"é"*', long.replace('one', 'uno'));
  await box.write('z', 'x\rdiff --git a/z b/z\r\n\u001b😀');
  const to = await box.commit();

  const { files } = await changesBetween(box.root, { from, to });
  expect(files.map(({ path, kind, added, removed, remark }) => [path, kind, added, removed, remark])).toEqual([
    ['a', 'changed', 1, 1, 'It was a plain file, and is now a symbolic link.'],
    ['b.bin', 'added', 0, 0, 'It is a binary file.'],
    ['gone', 'deleted', 0, 1, ''],
    ['new\t"é"*', 'renamed', 1, 1, ''],
    ['run.sh', 'changed', 0, 0, 'It was a plain file, and is now an executable file.'],
    ['z', 'added', 2, 0, 'Its lines end in CRLF.'],
  ]);
  expect(files[3].hunks).toBe('@@ -1,4 +1,4 @@\n-one\n+uno\n \n two\n three\n');
  expect(files[5].hunks).toContain('+x‹U+000D›diff --git a/z b/z\n+‹U+001B›😀‹no final newline›\n');
  const whole = await changesBetween(box.root, { from, to, whole: ['old name', 'new\t"é"*'] });
  expect(whole.files).toMatchObject([{ hunks: expect.stringContaining(' six') }]);
  expect(await changesBetween(box.root, { from, to: '1'.repeat(40) })).toEqual({ files: [], missing: true });
});

test.each([
  ['a change of line endings', '-a\n+a\r\n', '-a\n+a‹CRLF›\n'],
  ['a file that is all CRLF', ' a\r\n-b\r\n+c\r\n', ' a\n-b\n+c\n'],
  ['a final newline', '-a\n\\ No newline at end of file\n+a\n', '-a‹no final newline›\n+a\n'],
  ['a last line that ends in CR', '-a\r\n\\ No newline at end of file\n', '-a‹U+000D›‹no final newline›\n'],
  [
    'characters with no width',
    '+a\u200b\u200d\u00ad\ufeff\u{e0041}\n',
    '+a‹U+200B›‹U+200D›‹U+00AD›‹U+FEFF›‹U+E0041›\n',
  ],
  ['spaces that are none', '+a\u00a0\u3164\u2028 \tb\n', '+a‹U+00A0›‹U+3164›‹U+2028› \tb\n'],
  ['an accent apart from its letter', '-é\n+e\u0301\n', '-é\n+e‹U+0301›\n'],
  ['emoji and scripts', '+❤️ 👩🏽‍💻 हिन्दी 日本\n', '+❤️ 👩🏽‍💻 हिन्दी 日本\n'],
  ['data in the variants of an emoji', '+❤\ufe0f\ufe0f\ufe01\n', '+❤\ufe0f‹U+FE0F›‹U+FE01›\n'],
])('a patch shows %s', (_, patch, drawn) => {
  expect(spelledPatch(`@@ -1 +1 @@\n${patch}`)).toBe(`@@ -1 +1 @@\n${drawn}`);
});

test("a file's name hides nothing either", () => {
  expect(spelledName('a\u200b\n\u202e.js')).toBe('a‹U+200B›‹U+000A›‹U+202E›.js');
});

test("the changes since a round are the row's own, whatever it has been put on since", async () => {
  const box = await createSandbox({ files: { shared: 'base\n' } });
  const commit = async (files: Record<string, string>) => {
    for (const [name, text] of Object.entries(files)) await box.write(name, text);
    return box.commit();
  };
  const anchor = await box.git('rev-parse', 'HEAD');
  const since = { from: anchor, to: await commit({ shared: 'mine\n', kept: 'one\n', mended: 'one\n' }) };
  await box.git('reset', '--hard', anchor);
  const from = await commit({ shared: 'theirs\n', other: 'theirs\n' });
  const to = await commit({ shared: 'both\n', kept: 'one\n', mended: 'two\n' });

  expect((await changesBetween(box.root, { from, to, since })).files).toMatchObject([
    { path: 'mended', hunks: '@@ -1 +1 @@\n-one\n+two\n', remark: '' },
    {
      path: 'shared',
      hunks: expect.stringContaining(
        '-<<<<<<< what it is now built on\n-theirs\n-=======\n-mine\n->>>>>>> its earlier change\n+both\n',
      ),
      remark: expect.stringContaining('conflicted'),
    },
  ]);
  const lost = { ...since, from: '1'.repeat(40) };
  expect(await changesBetween(box.root, { from, to, since: lost })).toEqual({ files: [], missing: true });
});
