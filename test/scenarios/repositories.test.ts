import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createWaveBox } from './support/box.js';

test('hooks send a row back, a huge file waits for approval, and every commit that lands passes the hooks', async () => {
  const titled = (title: string, sh?: string) => ({ sh, result: { title } });
  const box = await createWaveBox(
    {
      subject: { worker: [{}, titled('feat: add a subject')], reviewer: [{ sh: 'wave --version > "$STAGE/version"' }] },
      push: { worker: [titled('fix: push', 'echo TODO >> push.txt'), { sh: 'echo done > push.txt' }] },
      huge: { title: 'feat: add data', worker: [{ sh: 'truncate -s 120M data.bin' }] },
    },
    { config: { host: { kind: 'git' }, worktree: { reuse: true } } },
  );
  const start = await box.git('rev-parse', 'HEAD');
  await box.git('clone', '--bare', '.', '../origin');
  await box.git('remote', 'add', 'origin', join(box.root, '../origin'));
  const hooks = {
    'commit-msg': 'grep -Eq "^(feat|fix|chore): " "$1" || { echo Not conventional; exit 1; }',
    'pre-push': '! grep -H TODO *.txt',
  };
  for (const [name, body] of Object.entries(hooks)) {
    await box.write(`.git/hooks/${name}`, `#!/bin/sh\n${body}\n`);
    chmodSync(join(box.root, '.git/hooks', name), 0o755);
  }
  await box.write('mine.txt', 'TODO');
  await box.start();
  expect(box.calls('subject')[1].brief).toMatch(/Configure Wave[\s\S]*Not conventional/);
  expect(box.calls('push')[1].brief).toContain('push.txt:TODO');
  expect(await box.read(join(box.stage, 'version'))).toMatch(/^\d/);
  expect((await box.row('huge')).stop).toMatchObject({
    reason: 'unusual-file',
    question: expect.stringContaining('120 MB'),
  });
  await box.must('approve', 'w', 'huge', '--reason', 'It is the fixture');
  await box.settle();
  await box.must('land', 'w');
  expect(box.runs('huge')).toEqual([2, 1]);
  const subjects = (await box.git('-C', '../origin', 'log', '--format=%s', `${start}..trunk`)).split('\n');
  expect(new Set(subjects.filter((subject) => !subject.startsWith('chore: ')))).toEqual(
    new Set(['feat: add a subject', 'feat: add data', 'fix: push']),
  );
});

test('started in a linked worktree, it leaves the checkout of the default branch clean', async () => {
  const box = await createWaveBox({ A: {} });
  const cwd = join(box.root, '../side');
  await box.git('worktree', 'add', cwd);
  expect((await box.run(['start', 'PLAN.md', '--yes', '--land'], { cwd })).exitCode).toBe(0);
  expect([await box.git('status', '--porcelain'), await box.read('PLAN.md')]).toEqual([
    '',
    expect.stringContaining('DONE'),
  ]);
});
