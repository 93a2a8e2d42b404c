import { expect, test } from 'vitest';
import { startGitHub } from '../support/hosted/github.js';
import { until } from '../support/sandbox.js';
import { createForgeBox } from './support/box.js';

const stopOf = (box, id: string) => until(async () => (await box.row(id)).stop);

test('a late commit, silent CI and an unseen objection do not land; failed CI is revised on the same PR', async () => {
  const forge = await startGitHub();
  // The watcher looks only once, so the landing must find each of these itself.
  const host = { ciGraceMinutes: 0.001, pollSeconds: 3600 };
  const box = await createForgeBox(forge, { moved: {}, silent: {}, opposed: {}, red: {} }, { host });
  await box.start();
  const slipped = await box.pushOnto('moved');
  await forge.reportCi(slipped, 'passed');
  await forge.reportCi(`${(await box.row('opposed')).head}`, 'passed');
  await forge.review(await box.prOf('opposed'), 'colleague', 'object', 'Name it better.');
  const red = await box.row('red');
  await forge.reportCi(`${red.head}`, 'failed', 'expected 2, got 3');

  expect((await box.wave('land', 'w')).exitCode).toBe(3);
  expect((await box.status()).rows.map(({ stop }) => stop)).toMatchObject([
    { reason: 'head-moved', question: expect.stringContaining(slipped) },
    { reason: 'step-failed', question: expect.stringContaining('No CI has reported') },
    { reason: 'changes-requested-on-pr', question: expect.stringContaining('Name it better.') },
    { reason: 'ci-failed', question: expect.stringContaining('expected 2, got 3') },
  ]);
  expect(box.landedFiles()).toEqual([]);

  await box.must('retry', 'w', 'red', '--reason', 'Fix it');
  await box.must('re-review', 'w', 'moved');
  await box.must('park', 'w', 'opposed');
  await box.wave('wait', 'w');
  const revised = await box.row('red');
  expect([revised.pr, box.runs('red'), box.runs('moved')]).toEqual([red.pr, [2, 2], [1, 2]]);
  expect(box.calls('red')[1].brief).toContain('expected 2, got 3');
  // The new commit needs a yes and a report of its own.
  expect(revised.stop).toBeNull();
  await box.wave('land', 'w', 'red');
  expect((await box.row('red')).stop?.question).toContain('No CI has reported');
  await forge.reportCi(`${revised.head}`, 'passed');
  await box.must('retry', 'w', 'red', '--reason', 'CI has run');
  await box.wave('land', 'w', 'moved');
  expect(box.landedFiles()).toEqual(['moved.txt', 'red.txt']);
  expect((await forge.pulls()).map(({ state }) => state).sort()).toEqual(['closed', 'merged', 'merged', 'open']);
  expect(forge.wire.faults).toEqual([]);
});

test('the watcher follows what people do on the forge, and revises only for those who may write', async () => {
  const forge = await startGitHub();
  const box = await createForgeBox(
    forge,
    {
      A: { owns: '`A.txt`, `gone.txt`', worker: [{ sh: 'echo for now > gone.txt' }] },
      B: { owns: '`B.txt`, `gone.txt`', waitsOn: 'A', worker: [{ sh: 'rm gone.txt' }] },
      shut: {},
      argued: {},
    },
    { host: { autoRevise: 1, pollSeconds: 0.3 } },
  );
  await box.start();
  const [before, shut, argued] = [await box.row('B'), await box.prOf('shut'), await box.prOf('argued')];
  await forge.mergeByHand(await box.prOf('A'), 'squash');
  await forge.closeByHand(shut);
  await forge.review(argued, 'stranger', 'object', 'Add my link.');

  await until(async () => (await box.row('B')).head !== before.head);
  await forge.mergeByHand(await box.prOf('B'), 'squash');
  await until(async () => (await box.row('B')).landed);
  expect(box.landedFiles()).toEqual(['A.txt', 'B.txt']);

  expect((await stopOf(box, 'shut')).reason).toBe('pr-closed');
  expect((await stopOf(box, 'argued')).reason).toBe('changes-requested-on-pr');
  expect(box.runs('argued')).toEqual([1, 1]);
  await box.must('retry', 'w', 'shut', '--reason', 'Still wanted');
  await until(async () => (await forge.pulls())[shut - 1].state === 'open');
  await forge.review(shut, 'colleague', 'object', 'Name it better.');
  await until(() => box.runs('shut')[1] === 2);
  await box.settle();
  expect(box.calls('shut')[1].brief).toContain('README.md:1: Name it better.');

  await forge.reportCi(`${(await box.row('shut')).head}`, 'failed');
  expect((await stopOf(box, 'shut')).reason).toBe('ci-failed');
  expect([(await forge.pulls()).length, box.runs('shut'), forge.wire.faults]).toEqual([4, [2, 2], []]);
});

test('a stop is flagged on its issue, a rate limit is waited out, and an issue that a merge left open is closed', async () => {
  const forge = await startGitHub();
  forge.settings.closesIssues = false;
  const asks = {
    edit: false as const,
    result: { outcome: 'needs-context', questions: [{ question: 'Which colour?', options: [] }] },
  };
  const box = await createForgeBox(
    forge,
    { 1: { worker: [asks, {}] } },
    { store: { kind: 'github' }, host: { pollSeconds: 0.3 } },
  );
  const body = '## Files\n\n- a.txt\n\n## Acceptance criteria\n\n- [ ] It is there';
  await forge.addIssue({ title: 'Paint it', body, labels: ['ready-for-agent'] });
  await forge.comment('1', 'colleague', 'Use gloss.');
  const start = () => box.wave('start', '--name', 'w', '--yes');

  expect((await start()).exitCode).toBe(3);
  expect(box.calls('1')[0].brief).toContain('Use gloss.');
  expect(await forge.issue('1')).toMatchObject({
    labels: ['ready-for-agent', 'wave/in-flight', 'wave/needs-attention'],
    comments: ['Use gloss.', expect.stringMatching(/^<!-- wave-needs-attention -->.*Which colour\?.*Reply `\/wave`/s)],
  });

  let until403 = 0;
  forge.wire.refuse(/^POST \S+\/pulls$/, {
    status: 403,
    get headers() {
      until403 = Math.ceil(Date.now() / 1000) + 3;
      return { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': String(until403) };
    },
  });
  await box.must('answer', 'w', '1', 'Green');
  // Read from history, since a command may take longer to start than the limit lasts.
  expect(await until(async () => (await box.row('1')).wait)).toMatchObject({
    on: 'outage',
    cause: expect.stringContaining('GitHub limits'),
  });
  await until(async () => (await forge.pulls()).length);
  expect(Date.now()).toBeGreaterThanOrEqual(until403 * 1000);

  await box.settle();
  await forge.mergeByHand(2, 'merge');
  await start();
  await until(async () => (await forge.issue('1')).body.includes('[x]'));
  expect(await forge.issue('1')).toEqual({
    open: false,
    labels: ['ready-for-agent'],
    comments: ['Use gloss.'],
    body: expect.stringContaining('Green'),
  });
  expect([(await forge.pulls()).length, box.runs('1'), forge.wire.faults]).toEqual([1, [2, 1], []]);
});
