import { join } from 'node:path';
import { expect, test } from 'vitest';
import { githubToken, madeUp } from '../support/made-up.js';
import { createWaveBox } from './support/box.js';

const [KEY, COPIED, FIXTURE] = [madeUp('model'), madeUp('copied'), githubToken('fixture')];

test('no secret reaches origin, from a Worker or a person, and a fixture does once it is approved', async () => {
  const box = await createWaveBox(
    {
      key: { worker: [{ sh: 'echo "$ANTHROPIC_API_KEY" > leak; git add .; git commit -qm One' }, { sh: 'rm leak' }] },
      history: {
        worker: [
          {
            sh: 'grep DB_ .env > old; git add .; git commit -qm One; git rm -q old; git commit -qm Two',
            result: { summary: `I used ${COPIED} and ${FIXTURE}` },
          },
        ],
      },
      fixture: { worker: [{ sh: `echo ${FIXTURE} > sample` }] },
      stubborn: { worker: [{ sh: 'grep DB_ .env | base64 > kept' }] },
    },
    { config: { host: { kind: 'git' }, worktree: { copy: ['.env'] } }, env: { ANTHROPIC_API_KEY: KEY } },
  );
  await box.write('.git/info/exclude', '.env\n');
  await box.write('.env', `PORT=3000\nDB_PASSWORD=${COPIED}\n`);
  await box.git('clone', '--bare', '.', '../origin');
  await box.git('remote', 'add', 'origin', join(box.root, '../origin'));
  const onOrigin = () => box.git('-C', '../origin', 'log', '--all', '--patch');

  await box.start();
  expect(await onOrigin()).not.toMatch(new RegExp(`${KEY}|${COPIED}|${FIXTURE}|kept`));
  expect(box.calls('key')[1].brief).toContain('leak holds a secret: ANTHROPIC_API_KEY.');
  expect(['key', 'history', 'fixture', 'stubborn'].map((id) => box.runs(id).join())).toEqual([
    '2,1',
    '1,1',
    '2,0',
    '2,0',
  ]);
  expect(await box.read((await box.row('history')).pr)).toContain('I used [redacted] and [redacted]');
  expect((await box.row('fixture')).stop.reason).toBe('possible-secret');
  expect((await box.wave('approve', 'w', 'stubborn')).stderr).toContain(
    'stopped at secret-found, so "approve" does not',
  );

  await box.must('approve', 'w', 'fixture');
  const { worktree } = (await box.json('take', 'w', 'stubborn')).value;
  await box.git('-C', worktree, 'mv', 'kept', 'moved');
  await box.git('-C', worktree, 'commit', '-m', `Keep ${KEY}`);
  await box.git('-C', worktree, 'rm', 'moved');
  await box.must('take', 'w', 'stubborn', '--done');
  await box.settle();
  await box.must('land', 'w');
  expect(await box.git('-C', '../origin', 'show', 'trunk:sample', 'trunk:stubborn.txt')).toContain(FIXTURE);
  expect(await onOrigin()).not.toMatch(new RegExp(`${KEY}|${COPIED}|kept|moved`));
});
