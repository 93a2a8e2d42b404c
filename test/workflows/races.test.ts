import { ApplicationFailure } from '@temporalio/common';
import { expect, test } from 'vitest';
import { clearanceOf } from '../../domain/wave/landing/clearance.js';
import { signalsIn } from '../../history/events/events.js';
import { FAKES, report } from './fakes.js';
import { eventually, latch, settingsOf, stageCampaign, stageWave, untilCancelled } from './stage.js';

const { concurrent: it } = test;

it('a cancel during a landing whose check then fails leaves the row delivered, and frees the lane', async () => {
  let checks = 0;
  const failure = { command: 'test', result: 'failed', excerpt: '', log: '' };
  // The first is the train's, before the wave settles.
  const checkTrain = () => (++checks === 1 ? [] : untilCancelled().catch(() => [failure]));
  const settings = settingsOf({ config: { verify: { merge: ['test'] } } });
  const wave = await stageWave({ A: {} }, { settings, activities: { checkTrain, adapt: untilCancelled } });
  await wave.settled();
  await wave.control('land');
  await eventually(() => checks === 2);
  await wave.control('cancel');
  expect(await wave.settled()).toEqual({ A: 'pr-created' });
  expect([(await wave.spine()).view.lane, wave.calls('adapt')]).toEqual(['free', []]);
});

it('a row that waits for CI takes a park or a pause, and is not merged', async () => {
  const ci = latch();
  const awaitCi = () => Promise.race([ci.opened.then(() => []), untilCancelled()]);
  const wave = await stageWave({ A: {}, B: {} }, { settings: settingsOf({ forge: true }), activities: { awaitCi } });
  await wave.settled();
  await wave.control('land');
  await eventually(() => wave.calls('awaitCi').length);
  await wave.decide('A', 'park');
  await wave.control('pause');
  expect(await wave.settled()).toEqual({ A: 'parked', B: 'pr-created' });
  ci.open();
  await wave.control('resume');
  await eventually(() => wave.calls('merge').length);
  expect(await wave.settled()).toEqual({ A: 'parked', B: 'landed' });
});

it('a cancel during an outage of the forge stops the merge that was waiting it out', async () => {
  const cancelled = latch();
  const answers = [];
  async function merge({ entries: [{ candidate }] }) {
    if (answers.push(clearanceOf(candidate).is) > 1) return { kind: 'early', why: 'No yes.' };
    await cancelled.opened;
    throw ApplicationFailure.nonRetryable('The forge is down.', 'OutageError');
  }
  const wave = await stageWave({ A: {} }, { settings: settingsOf({ forge: true }), activities: { merge } });
  await wave.settled();
  await wave.control('land');
  await eventually(() => answers.length);
  await wave.control('cancel');
  await eventually(async () =>
    JSON.stringify(signalsIn((await wave.handle('/@queue').fetchHistory()).events)).includes('"calledOff":true'),
  );
  cancelled.open();
  expect([await wave.settled(), answers]).toEqual([{ A: 'pr-created' }, ['clear', 'ready']]);
});

it("a PR leaves the forge's merge queue when its yes ends", async () => {
  const merge = ({ entries: [{ row }] }) => ({
    kind: 'hindered',
    row,
    obstacle: { kind: 'held', hold: { why: 'Queued.', queued: true } },
  });
  const activities = { merge, readRemarks: () => ({ remarks: [], standing: [] }) };
  const wave = await stageWave({ A: {}, B: {} }, { settings: settingsOf({ forge: true }), activities });
  await wave.settled();
  await wave.control('land');
  await wave.settled();
  const left = () => wave.calls('disarm').map(({ request }) => request.job.ref.row);
  expect(left()).toEqual([]);
  await wave.decide('A', 'tell', { text: 'Once more' });
  await wave.settled();
  expect(left()).toEqual(['A']);
  await wave.control('pause');
  await wave.settled();
  expect(left()).toEqual(['A', 'B']);
});

it('a queue that is at work hears of new rows only once it has answered, so that no two signals cross', async () => {
  const [begun, looking] = [latch(), latch()];
  const lookAtDefaultBranch = () => looking.opened.then(FAKES.lookAtDefaultBranch);
  const settings = settingsOf({ config: { parallel: 1, verify: { merge: ['test'] } } });
  const runWorker = async (task) => {
    if (task.job.ref.row === 'B') await begun.opened;
    return FAKES.runWorker(task);
  };
  const wave = await stageWave({ A: {}, B: {}, C: {} }, { settings, activities: { lookAtDefaultBranch, runWorker } });
  await eventually(() => wave.calls('lookAtDefaultBranch').length);
  begun.open();
  await eventually(async () => (await wave.status()).rows.every(({ pr }) => pr));
  const heard = signalsIn((await wave.handle('/@queue').fetchHistory()).events);
  expect(heard.map(({ payload }) => payload.body.entries.map(({ row }) => row))).toEqual([['A']]);
  looking.open();
  await wave.settled();
  expect((await wave.spine()).view.trains['']).toMatchObject({ state: 'passed', rows: ['A', 'B', 'C'] });
});

it('the PR watcher is started once for any number of PRs, is told none of them, and beats seldom', async () => {
  const wave = await stageWave(
    { A: {}, B: {}, C: {}, D: {} },
    { settings: settingsOf({ forge: true, config: { parallel: 1 } }) },
  );
  await wave.settled();
  await eventually(() => wave.calls('watchPullRequestsAndReplies').length);
  const calls = wave.calls('watchPullRequestsAndReplies');
  expect(calls.map(({ request, info }) => [request, info.heartbeatTimeoutMs])).toEqual([[wave.name, 180_000]]);
});

it('a reading that fails is noticed once, and the poller is called again at once', async () => {
  const failed = (repo) => ({ events: [], failures: [{ repo, cause: 'The token is wrong.' }] });
  const results = [failed(null), failed(null), failed('')];
  const activities = { watchPullRequestsAndReplies: () => results.shift() ?? new Promise(() => {}) };
  const wave = await stageWave({ A: {} }, { activities, settings: settingsOf({ forge: true }) });
  await eventually(() => wave.calls('watchPullRequestsAndReplies').length === 4);
  expect((await wave.spine()).view.notices).toEqual([
    'Replies cannot be read: The token is wrong.',
    'The PRs cannot be watched: The token is wrong.',
  ]);
});

it("a frozen configuration that this build's rules would refuse still runs", async () => {
  const settings = settingsOf();
  settings.config.project = 'a name that an earlier build allowed';
  const wave = await stageWave({ A: {} }, { settings });
  expect(await wave.settled()).toEqual({ A: 'pr-created' });
});

it('a campaign hears of a wave that is closed by a raw signal while it settles', async () => {
  const scribing = latch();
  const campaign = await stageCampaign(['A'], { activities: { scribeSpine: () => scribing.opened } });
  await eventually(() => campaign.calls('scribeSpine').length);
  await campaign.handle('.1').signal('control', { action: 'close', requestId: 'raw' });
  await eventually(async () => (await campaign.spine('.1')).view.receipts.some(({ requestId }) => requestId === 'raw'));
  scribing.open();
  expect(await eventually(async () => (await campaign.series()).ended)).toMatchObject({
    why: 'Its source is finished.',
  });
});

it("a landed row whose workflow is terminated stays landed, and its dependent's PR lands", async () => {
  const wave = await stageWave({ A: {}, B: { waitsOn: ['A'] } });
  await wave.settled();
  await wave.control('land', { rows: ['A'] });
  await wave.settled();
  await wave.handle('/A').terminate();
  await eventually(async () =>
    JSON.stringify(await wave.handle().fetchHistory()).includes('childWorkflowExecutionTerminated'),
  );
  await wave.control('land');
  expect(await wave.settled()).toEqual({ A: 'landed', B: 'landed' });
});

it('a running row whose workflow is terminated is parked with its work saved, and the others go on', async () => {
  const runWorker = ({ job }) => (job.ref.row === 'A' ? untilCancelled() : report());
  const wave = await stageWave({ A: {}, B: {} }, { activities: { runWorker, retire: () => 'refs/saved' } });
  await eventually(() => wave.calls('runWorker', 'A').length);
  await wave.handle('/A').terminate();
  await eventually(async () => (await wave.status()).rows[0].saved === 'refs/saved');
  expect(await wave.settled()).toEqual({ A: 'parked', B: 'pr-created' });
});

it('a large entry is in the journal and not in the listing, and one past the limit is cut', async () => {
  const activities = { runWorker: () => report({ summary: 'x'.repeat(1_000_000) }), inspect: untilCancelled };
  const wave = await stageWave({ A: {} }, { activities });
  await eventually(() => wave.calls('inspect').length);
  await wave.decide('A', 'disclose', { text: 'y'.repeat(8000) });
  const { record } = await eventually(async () =>
    (await wave.spine()).rows.find((row) => row.record.disclosures.length),
  );
  expect([record.disclosures[0].text.length, record.reports[0].report.summary.length]).toEqual([8000, 16_000]);
  expect(JSON.stringify((await wave.handle('/A').describe()).memo ?? {}).length).toBeLessThan(600);
});

it('with a budget, no agent starts once it is spent, and a higher one goes on from there', async () => {
  const settings = settingsOf({ flags: { budgetUsd: 1 }, config: { parallel: 1 } });
  const wave = await stageWave({ A: {}, B: {} }, { settings, activities: { runWorker: () => report({}, 1) } });
  expect(await wave.settled()).toEqual({ A: 'report-in', B: 'planned' });
  await wave.control('resume', { budgetUsd: 5 });
  expect(await wave.settled()).toEqual({ A: 'pr-created', B: 'pr-created' });
  expect(wave.calls('runWorker')).toHaveLength(2);
});
