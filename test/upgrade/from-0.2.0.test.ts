import { expect, test } from 'vitest';
import { createForgeBox } from '../scenarios/support/box.js';
import { startGitHub } from '../support/hosted/github.js';
import { releasedBuild } from '../support/released.js';
import { statesOf, type WaveBox } from '../support/waves.js';
import {
  CHECK_FILES,
  decideWithOldDefaults,
  LIST_TREE,
  landWithOldDefaults,
  ROWS_WITH_NO_KEY,
  STOPS_WITH_NO_KEY,
} from './no-keys.js';
import {
  ASKS,
  archiveAndTrace,
  begin,
  eventually,
  expectRecordsToOpen,
  expectRuns,
  expectToLand,
  GATED,
  gate,
  planFiles,
  settled,
  signal,
} from './open-work.js';

type GitHub = Awaited<ReturnType<typeof startGitHub>>;

/** Each is told something, and is at work on that during the upgrade. */
const TOLD = {
  answer: { worker: [ASKS, GATED] },
  retry: { reviewer: [{ exit: 1 }, { exit: 1 }, GATED] },
  rework: { worker: [{}, GATED] },
  interrupt: { worker: [{ sh: gate('never') }, GATED] },
};
/** Only in the sandbox is a variable of the user's out of sight. */
const CONTAINED = 'Check: `test -z "$OUTSIDE"`';

const PLANS = {
  w: ROWS_WITH_NO_KEY,
  train: {
    ...TOLD,
    // It conflicts with `rival`, and is adapting during the upgrade.
    adapts: {
      owns: '`adapts.txt`, `menu`',
      worker: [{ sh: `echo adapts > menu; ${gate('rival')}` }, { sh: `echo both > menu; ${GATED.sh}` }],
    },
    rival: { owns: '`rival.txt`, `menu`', worker: [{ sh: 'echo rival > menu' }] },
  },
  pooled: { contained: { lines: [CONTAINED], worker: [GATED] } },
  batch: { B1: {}, B2: {} },
  closed: { done: {} },
};
/** The sentence that is added to `pooled`, and the watch's two issues. */
const OTHERS = { T1: {}, 1: { worker: [GATED] }, 2: {} };

async function leaveTrainOpen(box: WaveBox) {
  await begin(box, 'start', 'train', '--integrate', '--yes', '--detach');
  const rows = await eventually(async () => {
    const status = await box.status('train');
    const { answer, retry, rework, rival } = statesOf(status);
    const isReady = `${[answer, retry, rework, rival]}` === 'worker-question,reviewer-failed,pr-created,pr-created';
    return isReady && box.calls('interrupt').length && status.rows;
  });
  box.open('rival');
  await eventually(() => box.calls('adapts').length === 2);
  for (const { id, stop } of rows.filter(({ id }) => id in TOLD))
    await signal(box, `train/${id}`, 'decide', { action: 'tell', stopId: stop?.id, text: `Words for ${id}` });
  await eventually(() => ['answer', 'rework', 'interrupt'].every((id) => box.calls(id).length === 2));
  await eventually(() => box.calls('retry', 'reviewer').length === 3);
}

/** The forge has merged the batch's first PR, and its answer never comes. */
async function leaveBatchOpen(box: WaveBox, github: GitHub) {
  await begin(box, 'start', 'batch', '--integrate', '--yes');
  let merges = 0;
  github.wire.afterWrite = async (line) => {
    if (/^PUT .*\/merge$/.test(line) && ++merges === 1) await new Promise(() => {});
  };
  await signal(box, 'batch', 'control', { action: 'land' });
  await eventually(() => merges);
}

test('what 0.2.0 left open on a forge finishes as it would have', async () => {
  const github = await startGitHub();
  for (const title of ['First', 'Second']) await github.addIssue({ title, body: 'Please.' });
  const config = { parallel: 8, store: github.store, host: { ...github.host, ci: 'none', pollSeconds: 5 } };
  const box = await createForgeBox(github, Object.assign({}, OTHERS, ...Object.values(PLANS)), config, { apart: true });
  for (const [path, text] of Object.entries({ ...planFiles(PLANS), ...CHECK_FILES })) await box.write(path, text);
  await box.commit();
  await box.git('push', github.pushUrl, 'trunk');
  Object.assign(box.env, { STAGE: box.stage, OUTSIDE: 'yes' });
  box.install(await releasedBuild('0.2.0'));

  const trace = await archiveAndTrace(box);
  await github.label('1', 'colleague', 'go');
  await box.must('watch', '--label', 'go', '--budget-usd-per-day', '5', '--land', '--yes', '--detach');
  await leaveTrainOpen(box);
  const worktree = { setup: ['true'], reuse: true };
  await box.configure({ ...config, worktree, sandbox: { enabled: true, write: [box.stage] } });
  await begin(box, 'start', 'pooled', '--yes', '--detach');
  await box.must('add', 'Mend the typo', '--name', 'pooled', '--after', 'contained', '--yes');
  await box.configure({ ...config, verify: { merge: [LIST_TREE] } });
  await begin(box, 'start', 'w', '--yes', '--detach');
  await eventually(() => ['1', 'contained', 'running'].every((id) => box.calls(id).length));
  await eventually(async () => (await box.status()).rows.filter(({ stop }) => stop).length === 2);
  await leaveBatchOpen(box, github);

  // The old Temporal worker still runs, as it does for a user.
  box.install();
  expect(statesOf((await box.json('status', 'w')).value)).toEqual(STOPS_WITH_NO_KEY);
  expect((await box.spawn(['up'])).stderr).toMatch(/^Carried over .*: batch, pooled, train, w, watch and watch\.1\.$/m);
  expect(await settled(box, 'batch')).toEqual({ B1: 'landed', B2: 'landed' });
  const rivalPr = Number((await box.row('rival', 'train')).pr.split('/').at(-1));
  await github.comment(rivalPr, 'colleague', '/wave park');
  box.open('go');
  await github.label('2', 'colleague', 'go');
  await decideWithOldDefaults(box);
  await eventually(() => ['1.txt', '2.txt'].every((file) => box.landedFiles().includes(file)));
  await settled(box, 'train');
  expect(await box.row('adapts', 'train')).toMatchObject({ adaptedOn: ['rival'] });
  for (const name of ['train', 'pooled']) await expectToLand(box, name);
  await landWithOldDefaults(box);

  const ids = [...Object.values(PLANS).flatMap(Object.keys), ...Object.keys(OTHERS)];
  const again = { stray: [2, 1], answer: [2, 1], retry: [1, 3], rework: [2, 2], interrupt: [2, 1], adapts: [2, 2] };
  expectRuns(box, ids, again);
  expect(box.landedFiles().sort()).toEqual(ids.map((id) => `${id}.txt`).sort());
  expect([(await github.pulls()).length, github.wire.faults]).toEqual([ids.length, []]);
  expect([github.git('show', 'trunk:menu'), (await github.commentsOn(rivalPr)).at(0).reactions]).toEqual(['both', []]);
  // The added row began after the upgrade, in a contained worktree of the pool.
  const [added] = box.calls('T1');
  expect([added.cwd, added.env.OUTSIDE]).toEqual([expect.stringContaining('/pool/'), undefined]);
  await expectRecordsToOpen(box, trace);
}, 600_000);
