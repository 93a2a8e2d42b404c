import { describe, expect, test } from 'vitest';
import { newSeries } from '../../domain/series/state.js';
import { report } from './fakes.js';
import { eventually, planFor, settingsOf, stageWorkflow, untilCancelled } from './stage.js';

const source = { kind: 'plan', path: 'PLAN.md' };
const settings = settingsOf({ flags: { closesItself: true }, config: { notify: { command: ['true'] } } });

/** `look` changes what it is given of the state, or returns nothing to wait. */
function stageWatch(look, activities = {}) {
  const lookForIssues = async ({ state }) => {
    const { start, resting = true, ...watch } = look(state) ?? (state.resting ? await untilCancelled() : {});
    return { watch: { ...state.watch, ...watch }, spentUsd: 0, resting, start };
  };
  const input = (identity) => ({ identity, order: {}, settings, state: newSeries('watch', 'Test', 10, Date.now()) });
  return stageWorkflow('watch', input, { lookForIssues, ...activities });
}

const waveWith = (id) => ({ start: { source, title: id, plan: planFor({ [id]: {} }), settings }, resting: false });

describe.concurrent('a watch', () => {
  test('passes a pause, a resume and a cancel to each open wave, also after an upgrade', async () => {
    const runWorker = ({ job }) => (job.ref.row === 'B' ? untilCancelled() : report());
    const watch = await stageWatch(({ waves }) => (waves < 2 ? waveWith('AB'[waves]) : null), { runWorker });
    const views = () => Promise.all(['.1', '.2'].map(async (wave) => (await watch.spine(wave))?.view));
    await eventually(() => watch.calls('runWorker', 'B').length);
    await watch.control('pause');
    await eventually(async () => (await views()).every((view) => view.paused));
    await watch.carryOver();
    await watch.control('resume', { budgetUsd: 30 });
    await eventually(async () => (await views()).every((view) => !view.paused));
    expect([(await watch.series()).budgetUsd, (await views())[0].budgetUsd]).toEqual([30, 10]);
    await watch.control('cancel');
    await watch.handle().result();
    await watch.handle('.2').result();
    expect(await watch.status('.2')).toMatchObject({ status: 'closed', rows: [{ state: 'parked' }] });
    expect(await watch.series()).toMatchObject({ waves: 2, ended: { why: 'It was cancelled.' } });
  });

  test('keeps its history short, and tells of a limit once', async () => {
    const watch = await stageWatch(({ watch: { waiting } }) =>
      waiting < 60 ? { waiting: waiting + 1, limit: 'review' } : null,
    );
    await eventually(async () => (await watch.series()).watch.waiting === 60);
    expect((await watch.handle().describe()).historyLength).toBeLessThan(400);
    expect(watch.calls('notify')).toHaveLength(1);
  });

  test('asks for a person while it cannot look, and no longer once it can', async () => {
    let trouble = { text: 'GITEA_TOKEN is wrong.', isOutage: false };
    const watch = await stageWatch((state) => (state.watch.trouble?.text === trouble?.text ? null : { trouble }));
    expect((await eventually(async () => (await watch.series()).stop)).question).toContain('GITEA_TOKEN is wrong');
    trouble = null;
    await watch.handle().signal('settlement', {
      wave: 'w.1',
      at: 0,
      cancelled: false,
      delivered: true,
      landed: true,
      pr: null,
      costUsd: 0,
      openDisclosures: 0,
      questions: 0,
    });
    await eventually(async () => !(await watch.series()).stop);
    expect(watch.calls('notify')).toHaveLength(1);
  });
});
