import { expect, test } from 'vitest';
import { stageYard } from './support/yard.js';

const { concurrent: it } = test;
const READY = 'pr-created';
const GATE = 'public-api-approval-required';

/** The two rows of a pair, by which of them was delivered later and so had to adapt. */
const byTurn = (yard, ...ids: string[]) => ids.toSorted((a, b) => yard.findings(a).length - yard.findings(b).length);

it('a conflict is mended before anyone lands, with no marker in any commit, and all land on one check', async () => {
  const yard = await stageYard({ A: { shares: 'list' }, B: { shares: 'list' }, C: {} });
  expect(await yard.settled()).toEqual({ A: READY, B: READY, C: READY });
  const [first, later] = byTurn(yard, 'A', 'B');
  expect(yard.findings(later)[1]).toMatch(`It conflicts with ${first} in list.`);
  expect(yard.calls('runReviewer', later)[1].request.adaptation.why[0]).toContain('conflicts');
  expect((await yard.status()).trains).toMatchObject([
    { state: 'passed', rows: expect.arrayContaining(['A', 'B', 'C']) },
  ]);
  expect(yard.filesAt('main')).toEqual(['README']);

  expect(await yard.land()).toEqual({ A: 'landed', B: 'landed', C: 'landed' });
  expect([yard.git('show', 'main:list'), yard.landings.length, yard.hasMarkers()]).toEqual([
    `${first}\n${later}`,
    1,
    false,
  ]);
});

it('a row returns to its earlier commit, with no stop, when the row beneath it is parked', async () => {
  const yard = await stageYard({ A: { shares: 'list' }, B: { shares: 'list' } });
  await yard.settled();
  const [first, later] = byTurn(yard, 'A', 'B');
  await yard.decide(first, 'park');
  expect(await yard.settled()).toEqual({ [first]: 'parked', [later]: READY });
  const { checkout, reviews } = await yard.record(later);
  expect([checkout.head, yard.findings(later).length]).toEqual([reviews[0].head, 2]);
  await yard.land();
  expect([yard.git('show', 'main:list'), yard.holds('main', (await yard.record(first)).checkout.head)]).toEqual([
    later,
    false,
  ]);
});

it('what a person asks for during an adaptation lands, though the row beneath it is parked', async () => {
  let isTold = false;
  async function onWork({ job, findings }) {
    if (isTold || !findings.join().includes('conflicts')) return;
    isTold = true;
    await yard.decide(job.spec.id, 'tell', { text: 'Add LICENCE' });
  }
  const yard = await stageYard({ A: { shares: 'list' }, B: { shares: 'list' } }, { onWork });
  await yard.settled();
  const [first, later] = byTurn(yard, 'A', 'B');
  await yard.decide(first, 'park');
  expect(await yard.land()).toEqual({ [first]: 'parked', [later]: 'landed' });
  expect(yard.filesAt('main')).toEqual([`${later}.txt`, 'LICENCE', 'README', 'list']);
  expect(yard.holds('main', (await yard.record(first)).checkout.head)).toBe(false);
  expect((await yard.status()).rows.flatMap(({ words }) => words)).toMatchObject([{ receipt: { is: 'done' } }]);
});

it('a row that is landed by name does not bring the row that it was adapted on', async () => {
  const yard = await stageYard({ A: { shares: 'list', migrates: true }, B: { shares: 'list', migrates: true } });
  await yard.settled();
  const [first, later] = byTurn(yard, 'A', 'B');
  expect(await yard.land(later)).toEqual({ [first]: READY, [later]: 'landed' });
  expect([yard.git('show', 'main:list'), yard.findings(first)[1]]).toEqual([
    later,
    expect.stringContaining('with the default branch'),
  ]);
  expect(yard.findings(first)[1]).toContain(`0001_${first}.sql is taken by 0001_${later}.sql`);
});

it('adaptations on one file take turns, so each row adapts once', async () => {
  const yard = await stageYard(
    { A: { shares: 'list' }, B: { shares: 'list' }, C: { shares: 'list' } },
    { flags: { land: true } },
  );
  expect(Object.values(await yard.settled())).toEqual(['landed', 'landed', 'landed']);
  expect([yard.git('show', 'main:list').split('\n').sort(), yard.calls('runWorker').length]).toEqual([
    ['A', 'B', 'C'],
    5,
  ]);
});

it('of two rows that take one number, the later is told by which file, and renumbers', async () => {
  const yard = await stageYard({ A: { migrates: true }, B: { migrates: true } });
  expect(await yard.settled()).toEqual({ A: READY, B: READY });
  const [first, later] = byTurn(yard, 'A', 'B');
  expect(yard.findings(later)[1]).toContain(
    `Merged with ${first}, it repeats a number. In migrate/, the number of 0001_${later}.sql is taken by 0001_${first}.sql.`,
  );
  await yard.land();
  expect(yard.filesAt('main:migrate')).toEqual([`0001_${first}.sql`, `0002_${later}.sql`]);
});

it('a union merge needs no agent', async () => {
  const options = {
    config: { sharedFiles: [{ path: 'CHANGES*', merge: 'union' }] },
    files: { 'CHANGES [é].md': '# Changes\n' },
  };
  const yard = await stageYard({ A: { shares: 'CHANGES [é].md' }, B: { shares: 'CHANGES [é].md' } }, options);
  await yard.settled();
  await yard.land();
  expect([yard.git('show', 'main:CHANGES [é].md').split('\n').sort(), yard.calls('runWorker').length]).toEqual([
    ['# Changes', 'A', 'B'],
    2,
  ]);
});

it('a pair that cannot be mended stops one of them with the evidence, and the rest land', async () => {
  const yard = await stageYard({ A: { breaks: 'B', stubborn: true }, B: {}, C: { checks: ['has C'] } });
  await yard.settled();
  const [first, later] = byTurn(yard, 'A', 'B');
  expect(yard.findings(later)[1]).toMatch(new RegExp(`Merged with ${first}, it fails.*It broke`, 's'));
  expect(await yard.land()).toEqual({ [first]: 'landed', [later]: 're-dispatch-cap-exhausted', C: 'landed' });
  // The adaptation left its one re-dispatch unused.
  expect(yard.findings(later)).toHaveLength(3);
});

it('a default branch that is red by itself blames no row, and they land once it is mended', async () => {
  const yard = await stageYard({ A: {}, B: {} });
  await yard.settled();
  yard.commit('red');
  expect(await yard.land()).toEqual({ A: READY, B: READY });
  expect((await yard.status()).trains).toMatchObject([
    { state: 'blocked', why: expect.stringContaining('main fails by itself') },
  ]);
  yard.git('revert', '--no-edit', 'HEAD');
  expect([await yard.land(), yard.calls('runWorker').length]).toEqual([{ A: 'landed', B: 'landed' }, 2]);
});

it('a commit that was dropped from the default branch never comes back', async () => {
  const yard = await stageYard({ A: {}, B: { waitsOn: ['A'] } }, { files: { secret: 'hunter2\n' } });
  await yard.settled();
  const secret = yard.git('rev-parse', 'main');
  yard.git('reset', '--hard', 'HEAD^');
  expect(await yard.land()).toEqual({ A: 'landed', B: 'landed' });
  expect([yard.filesAt('main'), yard.holds('main', secret), yard.calls('runWorker').length]).toEqual([
    ['A.txt', 'B.txt', 'README'],
    false,
    2,
  ]);
});

it('a busy default branch stops a landing and names the key, with which a retry lands and checks afterwards', async () => {
  let [isBusy, commits] = [false, 0];
  const yard = await stageYard(
    { A: {}, B: { waitsOn: ['A'] } },
    { onCheck: () => isBusy && yard.commit(`teammate-${++commits}`) },
  );
  await yard.settled();
  isBusy = true;
  const stopped = Object.entries(await yard.land()).find(([, state]) => state === 'step-failed')[0];
  expect((await yard.record(stopped)).phase.stop.question).toMatch(/each of 10 tries.*verify\.whenMoved/);
  const { config } = (await yard.spine()).settings;
  await yard.decide(stopped, 'retry', {
    reason: 'Land over them',
    config: { ...config, verify: { ...config.verify, whenMoved: 'land' } },
  });
  expect(await yard.settled()).toEqual({ A: 'landed', B: 'landed' });
  expect((await yard.status()).notices).toEqual([
    expect.stringMatching(/landed over other commits on main\. Checked afterwards, main passes/),
  ]);
});

it('a gate before landing lets dependents work, holds them all, and is raised again by a revision', async () => {
  const rows = { A: { risk: 'public-API-change' }, B: { waitsOn: ['A'] }, C: {} };
  const yard = await stageYard(rows);
  expect(await yard.settled()).toEqual({ A: GATE, B: READY, C: READY });
  expect((await yard.status()).trains).toMatchObject([{ state: 'passed', rows: ['C'] }]);
  expect(await yard.land()).toEqual({ A: GATE, B: READY, C: 'landed' });
  await yard.decide('A', 'approve', { reason: 'Wanted' });
  expect(await yard.settled()).toMatchObject({ A: READY, B: READY });
  await yard.decide('A', 'revise', { text: 'Again' });
  expect(await yard.settled()).toMatchObject({ A: GATE, B: 'blocker-changed' });
  await yard.decide('A', 'approve', { reason: 'Still wanted' });
  await yard.decide('B', 'retry', { reason: 'Go on' });
  await yard.settled();
  expect(await yard.land()).toEqual({ A: 'landed', B: 'landed', C: 'landed' });
});

it('with a batch of one, rows land one at a time', async () => {
  const yard = await stageYard({ A: {}, B: { waitsOn: ['A'] } }, { config: { verify: { batch: 1 } } });
  await yard.settled();
  await yard.land();
  expect(yard.calls('merge').map(({ request }) => request.entries.map(({ row }) => row))).toEqual([['A'], ['B']]);
});

it('a queue that is terminated, or carried over with its wave, goes on from git', async () => {
  const upsets = [() => yard.handle('/@queue').terminate(), () => yard.carryOver()];
  let isLanding = false;
  const yard = await stageYard({ A: {}, B: {} }, { onCheck: () => isLanding && upsets.shift()?.() });
  await yard.settled();
  isLanding = true;
  expect([await yard.land(), upsets, yard.landings.length]).toEqual([{ A: 'landed', B: 'landed' }, [], 1]);
});

it('a train that has passed lands as it was joined, and is joined again only on a default branch that has moved', async () => {
  const [still, moved] = await Promise.all([stageYard({ A: {}, B: {} }), stageYard({ A: {} })]);
  await Promise.all([still.settled(), moved.settled()]);
  const joins = still.calls('join').length;
  expect(await still.land()).toEqual({ A: 'landed', B: 'landed' });
  expect(still.calls('join')).toHaveLength(joins);

  moved.commit('news');
  await moved.land();
  expect(moved.filesAt('main')).toEqual(['A.txt', 'README', 'news']);
});

/** Commits a file on a row's branch, as a person would in their checkout, and leaves them there. */
async function commitOn(yard, id: string, file: string) {
  yard.git('checkout', (await yard.record(id)).checkout.branch);
  return yard.commit(file);
}

it("a person's commit on an adapted row stops its return, and lands without the parked row, once their rebase is over", async () => {
  const yard = await stageYard({ A: { breaks: 'B' }, B: {} });
  await yard.settled();
  const [first, later] = byTurn(yard, 'A', 'B');
  const mine = await commitOn(yard, later, 'mine');
  await yard.decide(first, 'park');
  expect(await yard.land()).toEqual({ [first]: 'parked', [later]: 'head-moved' });
  expect(yard.git('rev-parse', 'HEAD')).toBe(mine);

  await yard.decide(later, 're-review');
  expect(await yard.settled()).toMatchObject({ [later]: 'step-failed' });
  expect((await yard.record(later)).phase.stop.question).toContain('Switch to another one');
  yard.git('checkout', 'main');
  await yard.decide(later, 'retry');
  await yard.settled();

  yard.git('-c', 'sequence.editor=echo break >', 'rebase', '--interactive', 'HEAD');
  expect(await yard.land()).toMatchObject({ [later]: 'step-failed' });
  yard.git('rebase', '--abort');
  await yard.decide(later, 'retry');
  expect(await yard.settled()).toMatchObject({ [later]: 'landed' });
  expect(yard.filesAt('main').filter((name) => !name.includes('mended'))).toEqual([`${later}.txt`, 'README', 'mine']);
  expect(yard.git('for-each-ref', '--contains', mine, 'refs/wave/*/*/saved/*')).not.toBe('');
});

it("a person's commit during an adaptation stops the row, and needs a new yes", async () => {
  async function onWork({ job, findings }) {
    if (!findings.join().includes('conflicts')) return;
    await commitOn(yard, job.spec.id, 'mine');
    yard.git('checkout', 'main');
  }
  const yard = await stageYard({ A: { shares: 'list' } }, { onWork });
  await yard.settled();
  yard.commit('list');
  expect(await yard.land()).toEqual({ A: 'head-moved' });
  await yard.decide('A', 're-review');
  expect(await yard.settled()).toEqual({ A: READY });
  await yard.land();
  expect([yard.filesAt('main'), yard.git('show', 'main:list')]).toEqual([
    ['A.txt', 'README', 'list', 'mine'],
    'list\nA',
  ]);
});
