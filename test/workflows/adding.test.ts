import { describe, expect, test } from 'vitest';
import { specOf } from '../support/rows.js';
import { FAKES, report } from './fakes.js';
import { eventually, latch, settingsOf, stageWave } from './stage.js';

const row = (id, fields = {}, text = `Do ${id}`) =>
  specOf({ id, files: [], source: { kind: 'sentences', tasks: { [id]: text } }, ...fields });

async function add(wave, rows, fields = {}) {
  const requestId = crypto.randomUUID();
  await wave.handle().signal('add', { requestId, rows, ...fields });
  const receipt = await eventually(async () =>
    (await wave.spine()).view.receipts.find((one) => one.requestId === requestId),
  );
  return receipt.refusal;
}

describe.concurrent('rows that join a wave', () => {
  test('run once, also when the signal is repeated and the wave is carried over around it', async () => {
    const held = latch();
    const wave = await stageWave({ A: {} }, { activities: { runWorker: () => held.opened.then(() => report()) } });
    await wave.handle().signal('add', { rows: [row('T1', { waitsOn: ['A'] })] });
    await wave.carryOver();
    expect(await add(wave, [row('T1'), row('T2')])).toBeNull();
    await wave.carryOver();
    held.open();
    expect(await wave.settled()).toEqual({ A: 'pr-created', T1: 'pr-created', T2: 'pr-created' });
    expect(wave.calls('openPullRequest', 'T1')).toHaveLength(1);
    expect(wave.calls('claimBranch', 'T1')[0].request).toMatchObject({ freshFrom: 'main', bases: [{ row: 'A' }] });
  });

  test('are refused if they clash, wait on nothing known, or come after a cancel', async () => {
    const wave = await stageWave({ A: {} });
    expect(await add(wave, [row('a')])).toMatch(/another row A/);
    expect(await add(wave, [row('T1', { waitsOn: ['T2'] }), row('T2', { waitsOn: ['T1'] })])).toMatch(/no row "T2"/);
    expect(await add(wave, [row('../x')])).toMatch(/cannot be a row/);
    expect(await add(wave, [{ id: 'T1' }])).toMatch(/malformed/);
    expect(await add(wave, [row('T1')], { settledAt: 1 })).toMatch(/moved on/);
    await wave.control('cancel');
    expect(await add(wave, [row('T1')])).toMatch(/cancelled/);
    expect(Object.keys(await wave.settled())).toEqual(['A']);
  });

  test('do not land on a word that was said before they came', async () => {
    const merging = latch();
    const merge = (request) => merging.opened.then(() => FAKES.merge(request));
    const wave = await stageWave({ A: {} }, { activities: { merge } });
    await wave.settled();
    await wave.control('land');
    await add(wave, [row('T1')]);
    await wave.carryOver();
    merging.open();
    expect(await wave.settled()).toEqual({ A: 'landed', T1: 'pr-created' });
  });

  test('wait while the budget is spent', async () => {
    const settings = settingsOf({ flags: { budgetUsd: 1 } });
    const wave = await stageWave({ A: {} }, { activities: { runWorker: () => report({}, 1) }, settings });
    await wave.settled();
    await add(wave, [row('T1')]);
    expect([(await wave.settled()).T1, wave.calls('runWorker', 'T1')]).toEqual(['planned', []]);
  });
});
