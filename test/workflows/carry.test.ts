import { expect, test } from 'vitest';
import { decisionsIn } from '../../domain/series/room/log.js';
import { newSeries } from '../../domain/series/state.js';
import { isWhole, journalOf } from '../../history/journals/journal.js';
import { report } from './fakes.js';
import { LONG_HISTORY } from './global-setup.js';
import { eventually, latch, settingsOf, stageCampaign, stageWave, stageWorkflow, untilCancelled } from './stage.js';

const { concurrent: it } = test;

const keysOf = (wave, activity) =>
  wave.calls(activity).map(({ request }) => `${request.job.ref.run}/${request.call.key}`);

it('a running agent is attached to by the same key, even in a paused wave, and the lane is kept', async () => {
  const working = latch();
  const wave = await stageWave({ A: {} }, { activities: { runWorker: () => working.opened.then(() => report()) } });
  await eventually(() => wave.calls('runWorker').length);
  const rival = await stageWave({ B: {} }, { lane: wave.name });
  await wave.control('pause');
  await wave.carryOver();
  await eventually(() => wave.calls('runWorker').length === 2);
  expect(rival.calls('runWorker')).toEqual([]);
  working.open();
  expect(await wave.settled()).toEqual({ A: 'report-in' });
  expect(new Set(keysOf(wave, 'runWorker')).size).toBe(1);
  expect(await rival.settled()).toEqual({ B: 'pr-created' });
});

it('a stop keeps its id, and a decision, a new configuration and a word to land all outlast two carries', async () => {
  let failing = true;
  const activities = {
    runWorker: ({ job }) => (job.ref.row === 'A' && failing ? report({ outcome: 'blocked' }) : report()),
  };
  const wave = await stageWave({ A: {}, H: { gate: { on: 'human', act: 'Make the key' } } }, { activities });
  await wave.settled();
  await wave.control('resume', { config: settingsOf({ config: { parallel: 7 } }).config });
  await wave.carryOver();
  await wave.carryOver();
  expect(await wave.settled()).toEqual({ A: 'worker-failed', H: 'planned' });

  failing = false;
  await wave.handle('/A').signal('decide', { action: 'retry', stopId: 'A.1', reason: 'Again', checks: ['new check'] });
  await wave.settled();
  await wave.control('land');
  await wave.carryOver();
  expect(await wave.settled()).toEqual({ A: 'landed', H: 'planned' });
  expect(wave.calls('commitRecord').at(-1).request.job).toMatchObject({
    config: { parallel: 7 },
    spec: { checks: ['new check'] },
  });
  expect(wave.calls('runWorker')).toHaveLength(2);
});

it('a cancel that was under way is seen through, and a mark that was sent is not sent again', async () => {
  const saving = latch();
  const runWorker = ({ job }) => (job.ref.row === 'A' ? untilCancelled() : report());
  const wave = await stageWave({ A: {}, B: {} }, { activities: { runWorker, retire: () => saving.opened } });
  await eventually(async () => wave.calls('runWorker', 'A').length && (await wave.status()).rows[1].pr);
  await wave.control('cancel');
  await eventually(() => wave.calls('retire').length);
  await wave.carryOver();
  saving.open('refs/saved');
  expect(await wave.settled()).toEqual({ A: 'parked', B: 'pr-created' });
  expect(wave.calls('mark').filter(({ request }) => request.row === 'B')).toHaveLength(1);
});

it('a long history makes way for a new run, in a wave and in a row, and the closed runs are never needed again', async () => {
  const openPullRequest = ({ head }) => ({ url: 'pr.md', number: null, head });
  const wave = await stageWave({ A: {}, B: { risk: 'public-API-change' } }, { activities: { openPullRequest } });
  await wave.settled();
  const first = await Promise.all(['', '/A'].map((path) => wave.handle(path).describe()));
  const isReplaced = async (path, { runId }) => (await wave.handle(path).describe()).runId !== runId;
  const many = (send) => Promise.all(Array.from({ length: LONG_HISTORY / 2 }, send));
  await many((_, index) =>
    wave
      .handle('/A')
      .signal('decide', { action: 'disclose', text: `Gap ${index}` })
      .catch(() => {}),
  );
  await eventually(() => isReplaced('/A', first[1]));
  await wave.settled();
  const { disclosures } = await wave.status();
  await many(() => wave.control('resume'));
  // The server makes its suggestion only with the next task.
  await wave.settled();
  await wave.control('resume');
  await eventually(() => isReplaced('', first[0]));
  expect(await wave.settled()).toEqual({ A: 'pr-created', B: 'public-api-approval-required' });

  for (const path of ['', '/A', '/B'])
    await eventually(async () => isWhole((await wave.handle(path).fetchHistory()).events));
  expect(
    journalOf((await wave.handle('/A').fetchHistory()).events).entries.filter(({ type }) => type === 'decided'),
  ).toHaveLength(disclosures.length);
  expect((await wave.spine()).view).toMatchObject({ carries: [{ why: 'long-history' }], notices: [] });
  expect((await wave.spine()).view.receipts).toHaveLength(2 + LONG_HISTORY / 2);
});

it("a campaign goes on with its running wave, and keeps its own stop's id", async () => {
  const working = latch();
  const runWorker = () => working.opened.then(() => report());
  const campaign = await stageCampaign(['A', 'B'], { lease: ['A'], activities: { runWorker } });
  await eventually(() => campaign.calls('runWorker').length);
  await campaign.carryOver();
  working.open();
  const stop = await eventually(async () => (await campaign.series()).stop);
  await campaign.carryOver();
  await eventually(() => campaign.calls('planNextWave').length === 3);
  expect((await campaign.series()).stop).toEqual(stop);
  await campaign.control('resume');
  expect(await eventually(async () => (await campaign.series()).ended)).toMatchObject({ finished: true });
  expect(campaign.calls('runWorker').map(({ request }) => request.job.ref.row)).toEqual(['A', 'B']);
});

it('a war room that is carried over at every merge runs each of its waves once', async () => {
  const decisions = [{ what: 'Cents', why: 'Exact', buildsOn: [], replaces: null }];
  const challenges = [{ decision: 'D001', attack: 'Why?', ruling: 'SURVIVE', counterProposal: null }];
  const carried = new Set();
  const room = await stageWorkflow(
    'room',
    (identity) => ({
      identity,
      room: {
        name: 'r',
        brief: '',
        dna: '',
        lessons: '',
        session: 1,
        layers: [[{ id: 'A', description: '' }]],
        maxDecisions: 9,
      },
      settings: settingsOf(),
      state: newSeries('room', 'Test', null, Date.now()),
    }),
    {
      runWorker: ({ job }) => report(job.ref.row === 'A' ? { decisions } : { challenges }),
      async gatherWave({ progress }) {
        if (carried.size < carried.add(progress.length).size) await room.carryOver();
        return `gathered-${progress.length}`;
      },
    },
  );
  expect(await eventually(async () => (await room.series()).ended)).toMatchObject({ finished: true });
  const rows = room.calls('runWorker').map(({ request }) => request.job.ref.row);
  expect(rows).toEqual(['WAVE-0', 'A', 'CHAOS', 'BLUEPRINT', 'CHAOS', 'PLAN', 'POSTMORTEM']);
  expect(decisionsIn(room.calls('gatherWave').at(-1).request.log)).toHaveLength(1);
});
