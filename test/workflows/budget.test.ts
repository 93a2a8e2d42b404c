import { describe, expect, test } from 'vitest';
import { report, verdict } from './fakes.js';
import { eventually, latch, settingsOf, stageCampaign, stageWave } from './stage.js';

const REPLY_USD = 0.01;
const conversation = { executor: 'codex', id: 'thread', runDir: 'runs/1' };
const executors = { default: 'codex', codex: { model: 'm' } };
const within = (budgetUsd, parallel = 4) => settingsOf({ flags: { budgetUsd }, config: { parallel, executors } });

const cutOff = (costUsd) => ({
  end: { kind: 'failed', cause: 'it was ended' },
  interrupted: true,
  usage: { inputTokens: 1, outputTokens: 1, costUsd },
  conversation,
});

/** A Worker whose task costs this much. It is ended one reply past its allowance. */
function workerNeeding(usd) {
  const spent = {};
  return ({ job: { ref }, call: { agent } }) => {
    const needed = usd - (spent[ref.row] ?? 0);
    const cost = Math.min(needed, (agent.allowanceUsd ?? needed) + REPLY_USD);
    spent[ref.row] = usd - needed + cost;
    return cost < needed ? cutOff(cost) : report({}, cost);
  };
}

const allowances = (wave) => wave.calls('runWorker').map(({ request }) => request.call.agent.allowanceUsd);

describe.concurrent('a budget', () => {
  test('holds four agents to one reply each over it, and a higher one continues their conversations', async () => {
    const rows = { A: {}, B: {}, C: {}, D: {} };
    const wave = await stageWave(rows, { settings: within(1), activities: { runWorker: workerNeeding(20) } });
    await wave.settled();
    expect(await wave.status()).toMatchObject({ halted: 'budget', costUsd: 1 + 4 * REPLY_USD });

    await wave.control('resume', { budgetUsd: 400 });
    await eventually(async () => (await wave.status()).finished);
    expect((await wave.status()).costUsd).toBe(80);
    const resumed = wave.calls('runWorker').map(({ request }) => request.call.resume?.conversation.id);
    expect(resumed).toEqual([...Array(4).fill(undefined), ...Array(4).fill('thread')]);
  });

  test('gives a row that has spent its share more, while there is any', async () => {
    const wave = await stageWave({ A: {} }, { settings: within(10), activities: { runWorker: workerNeeding(7) } });
    expect(await wave.settled()).toEqual({ A: 'pr-created' });
    expect(allowances(wave)).toEqual([5, expect.closeTo(2.495, 6)]);
  });

  test('does not deal out again what a running agent holds, after an upgrade', async () => {
    const held = latch();
    const runWorker = ({ job }) => (job.ref.row === 'A' ? held.opened.then(() => report()) : report());
    const wave = await stageWave(
      { A: {}, B: { gate: { on: 'human', act: 'Say go' } } },
      {
        settings: within(10, 2),
        activities: { runWorker },
      },
    );
    await eventually(() => wave.calls('runWorker').length);
    await wave.carryOver();
    await eventually(() => wave.calls('runWorker').length === 2);
    await wave.decide('B', 'release');
    await eventually(() => wave.calls('runWorker', 'B').length);
    held.open();
    expect(allowances(wave)).toEqual([5, 5, 5]);
    expect(await wave.settled()).toEqual({ A: 'pr-created', B: 'pr-created' });
  });

  test.each([100, undefined])('that is lowered from %s interrupts the running agents', async (before) => {
    const ended = latch();
    const activities = { runWorker: () => ended.opened.then(() => cutOff(2)), interruptAgent: () => ended.open() };
    const wave = await stageWave({ A: {} }, { settings: within(before), activities });
    await eventually(() => wave.calls('runWorker').length);
    await wave.control('resume', { budgetUsd: 1 });
    await wave.settled();
    expect(await wave.status()).toMatchObject({ halted: 'budget', rows: [{ runs: [{ end: 'interrupted' }] }] });
  });

  test('pauses its wave at a run of unknown cost, until a resume', async () => {
    const activities = { runWorker: () => report({}, null) };
    const wave = await stageWave({ A: {} }, { settings: within(10), activities });
    expect(await wave.settled()).toEqual({ A: 'report-in' });
    expect(await wave.status()).toMatchObject({
      ...{ halted: 'paused', costKnown: false, next: [`wave resume ${wave.name}`] },
      notices: [expect.stringMatching(/cost of a run of A.*executors\.codex\.prices/)],
    });
    await wave.control('resume');
    await eventually(async () => (await wave.status()).finished);
  });

  test("of a campaign also covers an earlier wave that is woken, and that wave's share shrinks", async () => {
    const activities = { runWorker: () => report({}, 2), readRemarks: () => ({ remarks: [] }) };
    const gated = { gate: { on: 'human', act: 'Say go' } };
    const campaign = await stageCampaign(['A', 'B', 'C'], { activities, flags: {}, budgetUsd: 10, rows: { C: gated } });
    const budgets = () => Promise.all(['.1', '.3'].map(async (wave) => (await campaign.spine(wave))?.view.budgetUsd));
    await eventually(async () => (await budgets()).join() === '8,6');
    await campaign.handle('.1/A').signal('decide', { action: 'revise', text: 'Once more.' });
    await eventually(async () => (await budgets()).join() === '8,4');
    expect((await campaign.series()).spentUsd).toBe(6);
  });

  test("pauses its campaign when a wave's last run has an unknown cost", async () => {
    const runReviewer = ({ job }) => verdict({}, job.ref.row === 'A' ? null : 0);
    const campaign = await stageCampaign(['A', 'B'], { activities: { runReviewer }, budgetUsd: 10 });
    await eventually(async () => (await campaign.series()).resting);
    expect(await campaign.series()).toMatchObject({ waves: 1, unpriced: true });
    await campaign.control('resume');
    await campaign.handle().result();
    expect((await campaign.series()).waves).toBe(2);
  });
});

test('without a budget, a run of unknown cost halts nothing', async () => {
  const wave = await stageWave({ A: {} }, { activities: { runWorker: () => report({}, null) } });
  expect([await wave.settled(), (await wave.status()).costKnown]).toEqual([{ A: 'pr-created' }, false]);
});
