import { expect, test } from 'vitest';
import { stateInWords } from '../../domain/views/wording.js';
import { judgeControl } from '../../domain/wave/control.js';
import { boardOf } from '../../domain/wave/spine.js';
import { eventually, latch } from '../workflows/stage.js';
import { stageYard } from './support/yard.js';

const { concurrent: it } = test;
const [READY, NOTHING] = ['ready', 'nothing to do'];
const DONE = { outcome: 'already-done', summary: 'README has it.' };
const duplicateOf = (of: string) => ({ outcome: 'duplicate', of, summary: 'It is the same.' });

/** Each row's stop, or its state in the words of `wave status`, once the wave has settled. */
async function shown(yard) {
  await yard.settled();
  const status = await yard.status();
  return Object.fromEntries(status.rows.map((row) => [row.id, row.stop?.reason ?? stateInWords(row, status)]));
}
const rowOf = async (yard, id: string) => (await yard.status()).rows.find((row) => row.id === id);
const closed = (yard) => [
  ...yard.calls('complete').map(({ request }) => request.row),
  ...yard.calls('finishLocally').map(({ request }) => request.job.spec.id),
];

it('claims are checked, dependents go on, and a task is closed only by a yes, after its original', async () => {
  const yard = await stageYard({
    A: { says: { notes: ['This does row N as well.'] } },
    D: { claims: [duplicateOf('row a (no PR yet)')], needs: 'A.txt', checks: ['has A'] },
    E: { waitsOn: ['D'] },
    N: { waitsOn: ['A'], claims: [DONE], needs: 'README' },
    O: { waitsOn: ['N'] },
  });
  expect(await shown(yard)).toEqual({ A: READY, D: NOTHING, E: READY, N: NOTHING, O: READY });
  const { finished, next, trains } = await yard.status();
  expect([finished, next, trains[0].rows.toSorted()]).toEqual([true, [`wave land ${yard.name}`], ['A', 'E', 'O']]);
  expect(await rowOf(yard, 'D')).toMatchObject({
    pr: null,
    nothingToDo: { kind: 'duplicate', reason: 'Duplicate of A: It is the same.' },
  });
  expect(yard.calls('runWorker', 'N')[0].request.mentions).toEqual([{ row: 'A', text: 'This does row N as well.' }]);
  for (const id of ['E', 'O']) expect((await yard.record(id)).checkout.builtOn).toMatchObject([{ row: 'A' }]);
  const spine = await yard.spine();
  expect(judgeControl(spine.view, 'w', boardOf(spine), { action: 'close' })).toContain(
    'N has nothing to do, and its task is not closed',
  );

  // Each of these relies on A's work, which has no yes.
  await yard.land('D', 'E', 'N', 'O');
  expect([closed(yard), yard.filesAt('main')]).toEqual([[], ['README']]);
  await yard.land('A', 'E', 'O');
  expect(closed(yard).toSorted()).toEqual(['A', 'E', 'O']);
  expect(Object.values(await yard.land())).toEqual(Array(5).fill('landed'));
  expect(yard.calls('complete').find(({ request }) => request.row === 'D').request.completion).toMatchObject({
    commit: (await rowOf(yard, 'A')).landed,
    unneeded: { headline: 'Duplicate of A' },
  });
});

it('a false claim is sent back: by the Reviewer, by a check, or for naming nothing', async () => {
  const yard = await stageYard({
    HALF: { claims: [DONE], needs: 'HALF.txt' },
    RED: { claims: [DONE, DONE], needs: 'README', checks: ['has RED'] },
    LOST: { claims: [duplicateOf('#99')] },
  });
  expect(await shown(yard)).toEqual({ HALF: READY, RED: 're-dispatch-cap-exhausted', LOST: READY });
  expect(yard.findings('HALF')[1]).toMatch(/could not confirm.*Criterion 1 is not met: Half of it/s);
  expect(yard.findings('RED')[1]).toMatch(/could not confirm.*`has RED` failed/s);
  expect(yard.findings('LOST')[1]).toMatch('"#99" is neither another row');
  expect(yard.calls('runReviewer', 'RED')).toEqual([]);
});

it("of two rows that are each the other's duplicate one works, and if that is parked so does the other", async () => {
  const yard = await stageYard({
    A: { claims: [duplicateOf('B')] },
    B: { claims: [duplicateOf('A')], needs: 'A.txt' },
  });
  expect(await shown(yard)).toEqual({ A: READY, B: NOTHING });
  expect(yard.findings('A')[1]).toMatch('B relies on this row');

  await yard.decide('A', 'tell', { text: 'Add LICENCE' });
  expect(await shown(yard)).toEqual({ A: READY, B: NOTHING });
  // The claim is checked again on the revised original, with no Worker.
  expect([yard.findings('B').length, yard.calls('runReviewer', 'B').length]).toEqual([1, 2]);

  await yard.decide('B', 'take');
  await yard.settled();
  await yard.decide('B', 'take', { done: true });
  expect([await shown(yard), yard.findings('B').length]).toEqual([{ A: READY, B: NOTHING }, 1]);

  await yard.decide('A', 'park');
  expect(await shown(yard)).toEqual({ A: 'parked', B: READY });
  expect(yard.findings('B')[1]).toMatch('A is parked');
  await yard.land();
  expect(yard.filesAt('main')).toEqual(['B.txt', 'README']);
});

it('a word reopens a row with nothing to do, also while it waits for its original, and its dependent must follow', async () => {
  const yard = await stageYard({
    N: { claims: [DONE, { outcome: 'blocked' }], needs: 'README' },
    O: { waitsOn: ['N'] },
    Q: { claims: [{ outcome: 'blocked' }] },
    D: { claims: [duplicateOf('Q')] },
  });
  expect(await shown(yard)).toEqual({ N: NOTHING, O: READY, Q: 'worker-failed', D: 'waiting' });
  expect((await rowOf(yard, 'D')).hold.why).toBe('for Q, which it claims to be a duplicate of');

  for (const id of ['N', 'D']) await yard.decide(id, 'tell', { text: 'Do it all the same' });
  expect(await shown(yard)).toMatchObject({ N: 'worker-failed', D: READY });
  expect((await rowOf(yard, 'O')).landing).toMatchObject({
    is: 'barred',
    why: 'It is built on N, which cannot land yet.',
  });
  await yard.decide('N', 'retry');
  expect(await shown(yard)).toMatchObject({ N: READY, O: 'blocker-changed', D: READY });
  expect(await rowOf(yard, 'N')).toMatchObject({ nothingToDo: null, words: [{ receipt: { is: 'done' } }] });
  await yard.decide('O', 'retry');
  await yard.settled();
  expect(yard.filesAt((await rowOf(yard, 'O')).head)).toEqual(['N.txt', 'O.txt', 'README']);
});

it('a change that adds nothing to the train ends the same way, and comes back with no agent and no yes', async () => {
  const yard = await stageYard({ A: {}, B: { twinOf: 'A' } });
  const states = await shown(yard);
  const [first, later] = states.A === READY ? ['A', 'B'] : ['B', 'A'];
  expect([states[first], (await rowOf(yard, later)).nothingToDo?.kind]).toEqual([READY, 'duplicate']);
  expect(yard.calls('closePullRequest', later)[0].request.why).toMatch(`Duplicate of ${first}`);

  // Both get a yes, and a red default branch keeps that from being acted on.
  yard.commit('red');
  await yard.land();
  yard.git('revert', '--no-edit', 'HEAD');
  await yard.decide(first, 'park');
  expect([(await shown(yard))[later], yard.findings(later).length, yard.filesAt('main')]).toEqual([
    READY,
    1,
    ['README'],
  ]);
  expect((await rowOf(yard, later)).landing.is).toBe('ready');
});

it('a row whose change the default branch has gained is closed, and the row on it goes on without it', async () => {
  const fakes = { readOpposition: () => 'sam has line comments that no Worker has seen.' };
  const yard = await stageYard({ A: {}, B: { waitsOn: ['A'] } }, { fakes });
  await yard.settled();
  yard.commit('A.txt', 'A first\n');
  expect(await yard.land()).toEqual({ A: 'approved', B: 'landed' });
  expect([closed(yard), (await rowOf(yard, 'A')).landing.why]).toEqual([['B'], fakes.readOpposition()]);
  await yard.control('land', { overComments: true });
  expect(await yard.settled()).toEqual({ A: 'landed', B: 'landed' });
  expect([(await rowOf(yard, 'A')).nothingToDo.kind, yard.findings('B').length]).toEqual(['already-done', 1]);
  expect([yard.filesAt('main'), yard.holds('main', (await rowOf(yard, 'A')).head)]).toEqual([
    ['A.txt', 'B.txt', 'README'],
    false,
  ]);
});

it("the duplicate of someone's PR is closed when that is merged, and its dependent waits until then", async () => {
  const [pr, merging] = [{ url: 'https://forge.example/pull/9', number: 9, head: 'theirs' }, latch()];
  const fakes = {
    findOriginal: ({ anchor }) => ({ commit: anchor, pr }),
    async watchPullRequestsAndReplies() {
      if (yard.calls('watchPullRequestsAndReplies').length > 1) return new Promise(() => {});
      const event = { key: 'merged', kind: 'merged', commit: await merging.opened };
      return { events: [{ row: 'D', revision: (await yard.record('D')).revision, event }], failures: [] };
    },
  };
  const yard = await stageYard(
    { D: { claims: [duplicateOf('PR 9')], needs: 'README' }, E: { waitsOn: ['D'] } },
    { fakes },
  );
  await yard.settled();
  expect(await yard.land('D')).toEqual({ D: 'approved', E: 'planned' });
  expect((await rowOf(yard, 'E')).hold.why).toBe(`for ${pr.url} to be merged, which does D`);

  merging.open(yard.commit('theirs'));
  await eventually(() => closed(yard).length);
  expect(await yard.settled()).toEqual({ D: 'landed', E: 'pr-created' });
  expect(yard.filesAt((await rowOf(yard, 'E')).head)).toEqual(['E.txt', 'README', 'theirs']);
});
