import { chmod, rm, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { changesBetween } from '../../client/page/changes.js';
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
    ['a', 'changed', 1, 1, 'It changes between a file and a link.'],
    ['b.bin', 'added', 0, 0, 'It is a binary file.'],
    ['gone', 'deleted', 0, 1, ''],
    ['new\t"é"*', 'renamed', 1, 1, ''],
    ['run.sh', 'changed', 0, 0, 'Its mode changes from 100644 to 100755.'],
    ['z', 'added', 2, 0, ''],
  ]);
  expect(files[3].hunks).toBe('@@ -1,4 +1,4 @@\n-one\n+uno\n \n two\n three\n');
  expect(files[5].hunks).toContain('+x‹U+000D›diff --git a/z b/z\r\n+‹U+001B›😀');
  const whole = await changesBetween(box.root, { from, to, whole: ['old name', 'new\t"é"*'] });
  expect(whole.files).toMatchObject([{ hunks: expect.stringContaining(' six') }]);
  expect(await changesBetween(box.root, { from, to: '1'.repeat(40) })).toEqual({ files: [], missing: true });
});
