import { expect, onTestFinished, test } from 'vitest';
import { createForgeBox } from '../scenarios/support/box.js';
import { startBitbucket } from '../support/hosted/bitbucket.js';
import { giteaRepository } from '../support/hosted/gitea.js';
import { startLinear } from '../support/hosted/linear.js';
import { draft, testIssuesLanding } from './journeys/issues.js';

testIssuesLanding(['github', 'squash']);

test('a protected branch is announced, a PR waits for its approval, and the next is brought up to date', async () => {
  const forge = await giteaRepository();
  const box = await createForgeBox(forge, { A: {}, B: {} }, { host: { ci: 'none', pollSeconds: 1 } });
  await forge.protect({ approvals: 1, upToDate: true });
  expect((await box.start()).stderr).toContain('trunk is protected');
  expect((await box.wave('land', 'w', 'A')).stdout).toContain('approvals');
  expect(box.landedFiles()).toEqual([]);

  await forge.review(await box.prOf('A'), 'colleague', 'approve');
  await box.must('land', 'w', 'A');
  await forge.review(await box.prOf('B'), 'colleague', 'approve');
  await box.must('land', 'w');
  expect([box.landedFiles(), box.runs('B')]).toEqual([
    ['A.txt', 'B.txt'],
    [1, 1],
  ]);
});

test('an issue on Linear lands through Bitbucket', async () => {
  const [forge, linear] = await Promise.all([startBitbucket(), startLinear()]);
  onTestFinished(linear.stop);
  const box = await createForgeBox(
    forge,
    { planner: { planner: [{ result: { title: '', rows: [draft('ENG-1', ['a.txt'])] } }] } },
    { store: linear.store, host: { ci: 'none', mergeMethod: 'squash' } },
  );
  Object.assign(box.env, linear.env);
  await linear.addIssue({ title: 'Greet' });
  await box.must('prepare', '--issues', 'eng-1', '--yes');
  await box.must('start', '--issues', 'eng-1', '--name', 'w', '--yes', '--land');
  await box.must('close', 'w');
  expect(await forge.pulls()).toMatchObject([{ state: 'merged', body: expect.stringMatching(/^Fixes ENG-1$/m) }]);
  expect([(await linear.issue('ENG-1')).state, box.landedFiles()]).toEqual(['Done', ['a.txt']]);
  expect([forge.wire.faults, linear.wire.faults]).toEqual([[], []]);
});
