import { describe, expect, test } from 'vitest';
import { plannedRow } from '../../../../domain/row/record.js';
import { stopAt } from '../../../../domain/row/routes.js';
import { transition } from '../../../../domain/row/transition.js';
import { wordsOf } from '../../../../domain/row/words.js';
import { Candidates, landingConsentOf } from '../../../../domain/wave/landing/candidates.js';
import { clearanceOf } from '../../../../domain/wave/landing/clearance.js';
import { judgeShown } from '../../../../domain/wave/landing/requests.js';
import { upkeep } from '../../../../domain/wave/landing/upkeep.js';
import { updateOf } from '../../../../domain/wave/row-update.js';
import { applyWaveEntry, draftWave } from '../../../../domain/wave/view.js';
import { checked, inspected, PaperRow, reported, reviewed, specOf } from '../../../support/rows.js';

let now = 0;

class Row extends PaperRow {
  constructor(id, fields = {}) {
    super(specOf({ id, ...fields }));
    this.record = plannedRow(id);
  }

  write(entry) {
    this.record = transition(this.record, { ...entry, at: ++now });
  }

  run(role, result) {
    this.write({ type: 'run-started', key: `${now}`, role, agent: {} });
    this.write({ type: 'run-ended', end: 'result', usage: {} });
    return this.take(result);
  }

  /** One round, up to the Reviewer's approval. */
  work(head) {
    this.run('worker', reported({ answers: [{ point: 0, text: 'So.' }] }));
    return this.take(inspected({ head }), checked()).run('reviewer', reviewed());
  }

  stopFor(reason) {
    this.write({ type: 'routed', route: stopAt(reason, 'Well?') });
  }

  /** Begins an adaptation, to the default branch or to another row too. */
  adapt(other?) {
    const on = other ? [{ row: other.spec.id, head: other.record.delivery.head, edition: 0 }] : [];
    const fit = { on, optional: on.map(({ row }) => row), against: [], files: [], checks: [] };
    this.write({ type: 'routed', route: { to: 'send-back', findings: [], fit } });
    this.write({ type: 'rebased', anchor: 'a', head: 'merged', builtOn: [], conflicts: [] });
    return this;
  }

  buildOn(other) {
    this.record.checkout.builtOn = [{ row: other.spec.id, head: other.record.delivery.head, edition: 0 }];
    return this;
  }
}

const ready = (id, fields?) => new Row(id, fields).work(`${id}1`).publish();

function waveOf(rows, flags = {}) {
  const view = draftWave();
  const board = () => ({
    rows: rows.map(({ spec }) => spec),
    updates: new Map(rows.map(({ spec, record }) => [spec.id, updateOf(record)])),
  });
  const candidates = () => new Candidates(board(), landingConsentOf(view, { flags }));
  const control = (given) => applyWaveEntry(view, { type: 'controlled', control: given, budgetUsd: null, at: ++now });
  return {
    candidates,
    control,
    answers: () => rows.map(({ spec }) => candidates().clearance(spec.id).is).join(' '),
    turns: () => upkeep(board(), candidates()).map(({ row, turn }) => `${row} ${turn.for}`),
    judge: (shown) => judgeShown(shown, board(), candidates()),
    /** Returns the rows that are passed over. */
    land(...ids) {
      const { seen, refusals } = candidates().agree(ids);
      control({ action: 'land', seen });
      return [...refusals.keys()];
    },
  };
}

describe('a yes to land', () => {
  test.each([
    ['a retry after a failed merge', 'clear', (row) => [row.stopFor('step-failed'), row.decide({ action: 'retry' })]],
    ['a restack', 'clear', (row) => row.write({ type: 'restacked', anchor: 'b', head: 'A2' })],
    ['an adaptation', 'clear', (row) => row.adapt().work('A2').publish()],
    ['a tell', 'ready', (row) => [row.decide({ action: 'tell' }), row.work('A2').publish()]],
    ['a tell that changes nothing', 'ready', (row) => [row.decide({ action: 'tell' }), row.work('A1').publish()]],
    [
      'a revision at a failed merge',
      'ready',
      (row) => [row.stopFor('step-failed'), row.decide({ action: 'revise' }), row.work('A2').publish()],
    ],
    [
      'a tell at a failed merge',
      'ready',
      (row) => [row.stopFor('step-failed'), row.decide({ action: 'tell' }), row.work('A2').publish()],
    ],
    [
      'a round for failed CI',
      'ready',
      (row) => [row.stopFor('ci-failed'), row.decide({ action: 'retry' }), row.work('A2').publish()],
    ],
    [
      'a tell during an adaptation',
      'ready',
      (row) => [row.adapt().decide({ action: 'tell' }), row.work('A2').publish()],
    ],
    [
      'a PR that was closed and opened again',
      'ready',
      (row) => [row.stopFor('pr-closed'), row.decide({ action: 'retry' }), row.publish()],
    ],
    [
      'a re-review',
      'ready',
      (row) => [
        row.decide({ action: 're-review' }),
        row.take(inspected({ head: 'A2' }), checked(), reviewed()).publish(),
      ],
    ],
    ['a take', 'barred', (row) => row.decide({ action: 'take' })],
  ])('after %s leaves the row %s', (_, answer, happen) => {
    const row = ready('A');
    const wave = waveOf([row]);
    expect([wave.answers(), wave.land('A'), wave.answers()]).toEqual(['ready', [], 'clear']);
    happen(row);
    expect(wave.answers()).toBe(answer);
  });

  test('is not taken for a row that is at work, stopped, or built on one that is not landing', () => {
    const [gated, free] = [ready('G', { risk: 'public-API-change' }), ready('F')];
    const rows = [new Row('W'), gated, ready('B').buildOn(gated), free, ready('C').buildOn(free)];
    const wave = waveOf(rows);
    expect(wave.answers()).toBe('barred barred barred ready ready');
    expect(wave.land('W', 'G', 'B', 'C')).toEqual(['W', 'G', 'B', 'C']);
    rows[0].work('W1').publish();
    gated.decide({ action: 'approve' });
    gated.publish();
    expect([wave.land('F'), wave.answers()]).toEqual([[], 'ready ready ready clear ready']);
  });

  test('waits through a pause, and ends with a cancel', () => {
    const wave = waveOf([ready('A'), ready('B')]);
    wave.land('A');
    const after = (action) => [wave.control({ action }), wave.answers()][1];
    expect([after('pause'), wave.land('B'), wave.answers()]).toEqual(['waiting ready', [], 'waiting clear']);
    expect([after('resume'), after('cancel'), after('resume')]).toEqual(['clear clear', 'ready ready', 'ready ready']);
  });

  test('that was said before a revision does not cover it, however late it is read', () => {
    const row = ready('A');
    const [wave, saidAt] = [waveOf([row]), ++now];
    row.decide({ action: 'tell' });
    row.work('A2').publish();
    wave.control({ action: 'land', seen: { A: 'A2' }, saidAt });
    expect(wave.answers()).toBe('ready');
  });

  test("leaves a PR in the forge's merge queue when it is said again, and tries again once that has left it", () => {
    const row = ready('A');
    const wave = waveOf([row]);
    wave.land('A');
    row.write({ type: 'turn-ended', held: 'It is queued.', queued: true, under: now });
    expect([wave.land('A'), wave.answers()]).toEqual([[], 'waiting']);
    row.stopFor('changes-requested-on-pr');
    row.decide({ action: 'release' });
    expect(wave.answers()).toBe('clear');
  });

  test('is not all that a row lacks while comments hold it, and is kept until they are settled', () => {
    const row = ready('A');
    const wave = waveOf([row]);
    row.write({ type: 'turn-ended', held: 'sam has line comments.', basis: 'one' });
    expect([wave.answers(), wave.land('A')]).toEqual(['barred', []]);
    row.write({ type: 'turn-ended', held: 'sam has line comments.', basis: 'one', under: now });
    expect(wave.answers()).toBe('waiting');
    row.write({ type: 'turn-ended', held: null });
    expect(wave.answers()).toBe('clear');
  });

  test('that --land gives is for every reviewed change, and for no open question', () => {
    const rows = [ready('A'), ready('G', { risk: 'public-API-change' })];
    const wave = waveOf(rows, { land: true });
    rows[0].decide({ action: 'tell' });
    expect(wave.answers()).toBe('barred barred');
    rows[0].work('A2').publish();
    expect(wave.answers()).toBe('clear barred');
  });

  test('from the page is for the very commit that was shown', () => {
    const [first, later] = [ready('C1'), ready('C2')];
    later.adapt(first).work('C22').publish();
    const wave = waveOf([first, later]);
    expect(wave.judge({ C2: 'C21' })).toContain('has changed since you looked');
    expect(wave.judge({ C2: 'C22' })).toContain('holds the work of C1');
    expect(wave.judge({ C1: 'C11', C2: 'C22' })).toBeNull();

    wave.control({ action: 'land', shown: { C1: 'C11', C2: 'C22' } });
    expect(wave.answers()).toBe('clear clear');
    later.write({ type: 'returning', keep: 0 });
    later.write({ type: 'returned' });
    later.publish();
    expect([later.record.delivery.head, wave.answers()]).toEqual(['C21', 'clear ready']);
  });
});

test("an approval of a doubtful review leaves the public API's question to be asked", () => {
  const row = new Row('A', { risk: 'public-API-change' }).work('A1');
  row.take({
    of: 'control',
    end: { kind: 'result', result: { caught: false, file: 'a', line: 1, before: '', after: '' } },
  });
  expect([row.stop.reason, row.decide({ action: 'approve' })]).toEqual(['review-unreliable', null]);
  expect([row.publish().stop?.reason, waveOf([row], { land: true }).answers()]).toEqual([
    'public-api-approval-required',
    'barred',
  ]);
});

test.each([
  ['lacks an approval', { byRule: true }, []],
  ['has comments against it', {}, ['B return']],
])('a row that was adapted on one that %s gives that up only if it must', (_, hold, turns) => {
  const [first, later] = [ready('A'), ready('B')];
  later.adapt(first).work('B2').publish();
  const wave = waveOf([first, later]);
  const holdFirst = (under?) => first.write({ type: 'turn-ended', held: 'Not yet.', basis: '', under, ...hold });
  holdFirst();
  expect(wave.turns()).toEqual([]);
  wave.land('A', 'B');
  holdFirst(now);
  expect(wave.turns()).toEqual(turns);
  wave.land('B');
  expect(wave.turns()).toEqual(['B return']);
});

test('work by hand on a row that only gathers others is reviewed, and its receipt is done', () => {
  const row = new Row('D', { part: { role: 'delivery' } });
  row.take(reported(), inspected({ head: 'D1' }), checked());
  expect([row.step, waveOf([row.publish()]).answers()]).toEqual(['publish', 'ready']);
  row.stopFor('taken');
  row.decide({ action: 'take', done: true });
  expect(row.take(inspected({ head: 'D2' }), checked()).step).toBe('review');
  expect(wordsOf(row.take(reviewed()).publish().record)).toMatchObject([{ receipt: { is: 'done' } }]);
});

test('no yes lands a commit that lacks its review', () => {
  const row = new Row('A')
    .run('worker', reported())
    .take(inspected({ head: 'A1' }), checked())
    .publish();
  expect(waveOf([row], { land: true }).answers()).toBe('barred');
});

const PR = {
  state: 'open',
  base: 'main',
  head: 'A1',
  ci: 'passed',
  ciFailure: '',
  changeRequests: [],
  remarks: [],
  approvedAt: null,
};
const LINE = { id: '1', author: 'sam', canWrite: true, body: 'Why?', at: 1, place: { resolved: false } };

test.each([
  [{}, [], 'clear', undefined],
  [{ base: 'release' }, [], 'barred', 'objection'],
  [{ state: 'closed' }, [], 'barred', 'objection'],
  [{ head: 'other' }, [], 'waiting', 'ci'],
  [{ ci: 'none' }, [], 'waiting', 'ci'],
  [{ ci: 'failed' }, [], 'barred', 'ci-failed'],
  [{ remarks: [LINE] }, [], 'waiting', 'held'],
  [{ changeRequests: [{ id: '1', author: 'sam', text: 'No', canWrite: true }] }, [], 'barred', 'objection'],
  [{}, ['sam'], 'waiting', 'words'],
])('a PR with %j and the unanswered commands of %j is %s', (change, unanswered, is, by) => {
  const candidate = waveOf([ready('A')], { land: true })
    .candidates()
    .of('A');
  const answer = clearanceOf(candidate, {
    pr: { ...PR, ...change },
    base: 'main',
    observed: [],
    hasCi: true,
    unanswered,
  });
  expect([answer.is, answer.by?.kind]).toEqual([is, by]);
});

describe('a word', () => {
  const receipts = (row) =>
    wordsOf(row.record)
      .map(({ receipt }) => receipt.is)
      .join(' ');

  test('waits until its Worker has had it and the reviewed result is delivered', () => {
    const row = ready('A');
    row.decide({ action: 'tell', text: 'First' });
    row.run('worker', reported()).take(inspected({ head: 'A2' }), checked());
    row.decide({ action: 'tell', text: 'Second' });
    // A verdict that takes no account of it does not end the round.
    expect([row.take(reviewed()).step, receipts(row)]).toEqual(['work', 'waiting waiting']);
    expect(wordsOf(row.work('A3').publish().record).map(({ receipt }) => receipt)).toEqual(
      Array(2).fill({ is: 'done', why: 'in commit A3' }),
    );
  });

  test.each([
    ['parked', (row) => row.decide({ action: 'park' })],
    ['landed without', (row) => row.write({ type: 'landed', landed: { commit: 'm' } })],
  ])('is refused if its row is %s first', (why, end) => {
    const row = ready('A');
    row.write({ type: 'heard', remarks: [{ id: '1', author: 'sam', text: 'Why?', round: null, answered: false }] });
    row.stopFor('head-moved');
    row.decide({ action: 'tell' });
    end(row);
    expect(wordsOf(row.record).map(({ receipt }) => receipt)).toEqual(
      Array(3).fill({ is: 'refused', why: expect.stringContaining(why) }),
    );
  });

  test('that was kept while a person had the row goes to its Worker afterwards', () => {
    const row = ready('A');
    row.stopFor('taken');
    row.decide({ action: 'tell' });
    row.decide({ action: 'take', done: true });
    expect(row.take(inspected({ head: 'A2' })).step).toBe('work');
  });
});
