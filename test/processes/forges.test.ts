import { expect, onTestFinished, test } from 'vitest';
import { forgetProgress } from '../../activities/replies/progress.js';
import { createForgeBox } from '../scenarios/support/box.js';
import { startBitbucket } from '../support/hosted/bitbucket.js';
import { giteaRepository } from '../support/hosted/gitea.js';
import { startLinear } from '../support/hosted/linear.js';
import { until } from '../support/sandbox.js';
import { draft } from './journeys/issues.js';

test('with --land, only what people still agree to on the forge is merged, and each word gets one answer', async () => {
  const forge = await giteaRepository();
  const box = await createForgeBox(forge, { PARKED: {}, TOLD: {}, WAITS: {}, MOVED: {} }, { host: { pollSeconds: 2 } });
  await forge.protect({ approvals: 1, upToDate: true });
  expect((await box.start('--land', '--detach')).stderr).toContain('trunk is protected');
  await until(async () => {
    const { rows } = await box.status();
    return rows.every(({ pr }) => pr) && rows.some(({ wait }) => wait?.on === 'ci');
  }, 120);
  const pr = Object.fromEntries(
    await Promise.all((await box.status()).rows.map(async ({ id }) => [id, await box.prOf(id)])),
  );
  const approve = (id: string) => forge.review(pr[id], 'colleague', 'approve', '', '');
  const answers = async (id: string) =>
    (await forge.commentsOn(pr[id])).flatMap(({ body }) =>
      body.startsWith('[//]') ? body.split('\n\n').slice(1).join(' ') : [],
    );
  const passed = new Set();
  /** CI passes on each commit as it appears. */
  async function rowsByNow() {
    const { rows } = await box.status();
    for (const { id } of rows) {
      const head = forge.git('rev-parse', `refs/pull/${pr[id]}/head`);
      if (passed.size < passed.add(head).size) await forge.reportCi(head, 'passed');
    }
    return Object.fromEntries(rows.map((row) => [row.id, row]));
  }
  const reaches = (wanted: object) =>
    expect.poll(rowsByNow, { timeout: 120_000, interval: 2000 }).toMatchObject(wanted);
  const lacksApproval = { landing: { is: 'waiting', why: expect.stringContaining('approvals') } };

  // Wave finds the words and the green CI at once.
  await box.stopWorker();
  await forge.comment(pr.PARKED, 'colleague', '/wave park');
  await forge.commentOnLine(pr.TOLD, 'colleague', { path: 'TOLD.txt', line: 1, body: '/wave Use cents, not floats' });
  await forge.retarget(pr.MOVED, 'release');
  for (const id of ['PARKED', 'TOLD']) await approve(id);
  await rowsByNow();
  await box.restartWorker();
  await reaches({
    PARKED: { state: 'parked' },
    TOLD: { state: 'landed' },
    WAITS: lacksApproval,
    MOVED: { stop: { reason: 'pr-retargeted' } },
  });
  expect(box.calls('TOLD')[1].brief).toContain('On TOLD.txt:1: Use cents, not floats');
  expect(`${forge.git('show', 'trunk:TOLD.txt')}`).toBe(
    await box.git('show', `${(await box.row('TOLD')).head}:TOLD.txt`),
  );

  await box.must('retry', 'w', 'MOVED');
  await reaches({ MOVED: lacksApproval });
  await forge.commentOnLine(pr.WAITS, 'colleague', { path: 'WAITS.txt', line: 1, body: 'A nit, @all.' });
  await forge.review(pr.WAITS, 'colleague', 'comment', '', '/wave land');
  await forge.comment(pr.TOLD, 'colleague', '/wave And round down');
  await until(async () => (await answers('WAITS')).length);

  // While Wave is away, nothing may merge by itself. Its notes are lost too, and it must repeat no answer.
  await box.stopWorker();
  await forgetProgress({ home: box.root, wave: 'w', run: (await box.spine()).run });
  const tip = forge.git('rev-parse', 'trunk');
  await box.git('fetch', forge.pushUrl, 'trunk');
  const moved = await box.git('commit-tree', `${tip}^{tree}`, '-p', tip, '-m', 'Move on');
  await box.git('push', forge.pushUrl, `${moved}:refs/heads/trunk`);
  await box.pushOnto('MOVED');
  for (const id of ['WAITS', 'MOVED']) await approve(id);
  await box.restartWorker();
  await reaches({ WAITS: { state: 'landed' }, MOVED: { stop: { reason: 'head-moved' } } });
  expect([box.landedFiles(), box.runs('WAITS'), await box.contains((await box.row('WAITS')).head, moved)]).toEqual([
    ['TOLD.txt', 'WAITS.txt'],
    [1, 1],
    true,
  ]);
  expect((await forge.pulls()).map(({ state }) => state).sort()).toEqual(['closed', 'merged', 'merged', 'open']);

  const finals = async (id: string) => (await answers(id)).filter((text) => !text.includes(' Waiting'));
  await until(async () => (await finals('WAITS')).length > 1);
  expect(await forge.commentsOn(pr.PARKED)).toMatchObject([{ reactions: ['+1'] }]);
  expect(await answers('TOLD')).toEqual([
    expect.stringMatching(/TOLD.txt:1: \/wave Use cents, not floats Waiting for/),
    expect.stringMatching(/Use cents, not floats Done, in commit/),
    expect.stringMatching(/And round down Refused: The row has landed/),
  ]);
  expect((await finals('WAITS')).sort()).toEqual([
    expect.stringMatching(/A nit, @\u2060all. Not done: the row has landed/),
    expect.stringMatching(/\/wave land Done: it has landed/),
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
