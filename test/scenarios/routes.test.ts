import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { CHANGES, PUBLIC, type WaveBox } from '../support/waves.js';
import { createWaveBox } from './support/box.js';

const asks = { questions: [{ question: 'Round up or down?', options: ['up', 'down'] }] };
const ROWS = {
  plain: { worker: [{ sh: 'echo thinking aloud', result: { judgmentCalls: ['Kept it short.'] } }] },
  mended: { lines: ['Check: `grep "iteration 2" mended.txt`'] },
  red: { lines: ['Check: `echo no good; false`'] },
  flaky: { lines: ['Check: `test -e "$WAVE_SCRATCH/seen" || { touch "$WAVE_SCRATCH/seen"; false; }`'] },
  idle: { worker: [{ edit: false }] },
  crash: { worker: [{ exit: 1 }] },
  blocked: { worker: [{ result: { outcome: 'blocked' } }, {}] },
  asks: { worker: [{ result: { outcome: 'needs-context', ...asks } }, {}] },
  stray: { worker: [{ sh: 'echo x > nobody.txt' }] },
  fenced: {
    lines: ['Must not touch: `fence/**`'],
    worker: [{ sh: 'mkdir fence; touch fence/x' }, { sh: 'rm -r fence' }],
  },
  markers: { worker: [{ sh: 'printf "<<<<<<< a\\n=======\\n>>>>>>> b\\n" >> markers.txt' }] },
  argued: { reviewer: [CHANGES, CHANGES, {}] },
  api: { lines: PUBLIC, reviewer: [{ result: { risk: 'mechanical' } }] },
  doubt: { reviewer: [{ result: { verdict: 'questions-blocking', ...asks } }, {}] },
  mute: { reviewer: [{ result: null }, { result: { criteria: [] } }, {}] },
  vandal: {
    reviewer: [
      { sh: 'echo bad > vandal.txt; git commit -qam bad; git update-ref refs/heads/wave/vandal-task-vandal HEAD' },
    ],
  },
} as const;

let box: WaveBox;
let first: Awaited<ReturnType<WaveBox['start']>>;
const rowOf = (id: string) => first.value.rows.find((row) => row.id === id);

beforeAll(async () => {
  box = await createWaveBox(ROWS, { config: { parallel: 8 } });
  first = await box.start();
});
afterAll(() => box.dispose());

describe('routes', () => {
  test('start exits 3 when a person is needed', () => {
    expect(first.exitCode, first.stderr).toBe(3);
    expect(first.value).toMatchObject({ name: 'w', status: 'ready', costUsd: 0 });
  });

  test.each([
    ['plain', 'pr-created', null, [1, 1]],
    ['mended', 'pr-created', null, [2, 1]],
    ['red', 'report-in', 're-dispatch-cap-exhausted', [2, 0]],
    ['flaky', 'pr-created', null, [1, 1]],
    ['idle', 'report-in', 'worker-failed', [2, 0]],
    ['crash', 're-dispatched', 'worker-failed', [2, 0]],
    ['blocked', 'report-in', 'worker-failed', [1, 0]],
    ['asks', 'report-in', 'worker-question', [1, 0]],
    ['stray', 'pr-created', null, [1, 1]],
    ['fenced', 'pr-created', null, [2, 1]],
    ['markers', 'report-in', 're-dispatch-cap-exhausted', [2, 0]],
    ['argued', 'verdict-in', 're-dispatch-cap-exhausted', [2, 2]],
    ['api', 'pr-created', 'public-api-approval-required', [1, 1]],
    ['doubt', 'verdict-in', 'reviewer-questions-blocking', [1, 1]],
    ['mute', 'reviewing', 'reviewer-failed', [1, 2]],
  ])('%s ends at %s, stop %s, after %j runs', (id, state, reason, runs) => {
    const row = rowOf(id);
    expect([row.state, row.stop?.reason ?? null, box.runs(id)]).toEqual([state, reason, runs]);
    expect(row.pr !== null).toBe(state === 'pr-created');
  });

  test('a re-dispatch continues the branch, with the findings in the brief', async () => {
    expect(box.calls('red')[1].brief).toContain('no good');
    expect(box.calls('argued')[1].task.findings).toContain('Handle zero.');
    expect(await box.git('show', `${rowOf('mended').branch}:mended.txt`)).toBe(
      'mended iteration 1\nmended iteration 2',
    );
  });

  test("nothing that the Reviewer does reaches the branch, and the user's checkout changes only in the plan", async () => {
    expect(await box.git('rev-parse', rowOf('vandal').branch)).toBe(rowOf('vandal').head);
    expect(await box.git('status', '--porcelain')).toBe(' M PLAN.md');
    expect(await box.read('PLAN.md')).toMatch(/\| plain \| - \| running \|[\s\S]*\| red \| - \| STOPPED \|/);
    expect(await box.git('worktree', 'list')).not.toContain('probe');
  });

  test('judgment calls, flaky checks and stray files are disclosed', () => {
    expect(first.value.disclosures).toMatchObject([
      { ref: 'plain.1', row: 'plain', source: 'worker', text: 'Kept it short.', disposition: 'open' },
      { ref: 'flaky.1', text: expect.stringContaining('flaky') },
      { ref: 'stray.1', text: expect.stringContaining('nobody.txt') },
    ]);
    expect(box.calls('stray', 'reviewer')[0].brief).toMatch(/outside the row's files[\s`-]*nobody\.txt/);
  });

  test('the spine, the sidecars and the PR are on disk', async () => {
    const spine = await box.read('.wave/waves/w.md');
    expect(spine).toBe(`${await box.must('spine')}\n`);
    expect(spine).toContain('| ID | Title | Worker | Risk | Reviewer | PR | State | Iter | Reports → Verdicts |');
    for (const part of ['Plan-Table', 'DOR-check', 'Conflict-Map', 'PR-Log', 'Rulings', 'Disclosures'])
      expect(spine).toContain(`## ${part}`);
    const json = async (path) => JSON.parse((await box.read(`.wave/waves/w/${path}.md`)).split(/```(?:json)?/)[1]);
    expect(await json('reports/mended-2')).toMatchObject({ row: 'mended', iteration: 2, outcome: 'done' });
    expect(await json('verdicts/api-1')).toMatchObject({ risk: 'public-API-change', head: rowOf('api').head });
    expect(await box.read(rowOf('plain').pr)).toMatch(/Reviewer verdict[\s\S]*No check ran/);
  });

  test('inbox, logs and diff show what a person needs', async () => {
    const { value } = await box.json('inbox');
    expect(value).toHaveLength(10);
    expect(value).toContainEqual(expect.objectContaining({ row: 'api', command: 'wave approve w api' }));
    expect(await box.must('logs', 'w', 'plain', '-f')).toContain('thinking aloud');
    expect(await box.must('diff', 'w', 'plain')).toContain('+plain iteration 1');
  });

  test('the Web UI has the table, and each question with its signal', async () => {
    const { currentDetails } = await (await box.handle('w')).query('__temporal_workflow_metadata');
    expect(currentDetails).toMatch(/\| api\s+\| Task api\s+\| needs you \|/);
    expect(currentDetails).toContain('{"action":"approve","stopId":"api.1"}');
    const described = await (await box.handle('w/api')).describe();
    expect(await described.staticSummary()).toBe('api: Task api');
    expect(described.searchAttributes).toMatchObject({ WaveProject: [box.project], WaveNeedsPerson: [true] });
  });
});

describe('decisions', () => {
  test('a wrong pairing is exit 2, and names what is possible', async () => {
    const { exitCode, stderr } = await box.wave('approve', 'w', 'red', '--reason', 'ship it now');
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining('Possible now: rule, retry, park, abandon')]);
  });

  test('an agent cannot decide', async () => {
    const { exitCode } = await box.run(['approve', 'w', 'api', '--reason', 'mine'], { env: box.calls('api')[0].env });
    expect([exitCode, (await box.row('api')).stop.reason]).toEqual([2, 'public-api-approval-required']);
  });

  test('of two operators at once, one wins and the other is told', async () => {
    const both = await Promise.all([1, 2].map(() => box.wave('approve', 'w', 'api', '--reason', 'The type is wanted')));
    expect(both.map(({ exitCode }) => exitCode).sort()).toEqual([0, 2]);
    await box.settle();
    const row = await box.row('api');
    expect([row.state, row.head]).toEqual(['pr-created', rowOf('api').head]);
    expect(await box.read(`${row.pr}`)).toContain('The type is wanted');
  });

  test('each of the others has its effect', async () => {
    await box.write('PLAN.md', (await box.read('PLAN.md')).replace('echo no good; false', 'true'));
    await box.must('answer', 'w', 'asks', 'Always up');
    await box.must('answer', 'w', 'doubt', 'Down is fine', '--criterion', '1', '--rewrite', 'It rounds down');
    await box.must('rule', 'w', 'argued', '--reason', 'Zero cannot occur here');
    await Promise.all(
      ['blocked', 'mute', 'crash', 'red'].map((id) => box.must('retry', 'w', id, '--reason', 'The disk is back')),
    );
    await box.must('re-review', 'w', 'plain', '--anchor', 'trunk');
    await box.must('park', 'w', 'stray');
    await box.must('abandon', 'w', 'idle', '--reason', 'Not wanted');
    const { exitCode, value } = await box.json('wait');
    expect(exitCode).toBe(3);

    const after = Object.fromEntries(
      value.rows.map((row) => [row.id, [row.stop?.id ?? row.state, row.iteration, ...box.runs(row.id)]]),
    );
    expect(after).toMatchObject({
      asks: ['pr-created', 1, 2, 1],
      doubt: ['pr-created', 1, 1, 2],
      argued: ['pr-created', 3, 2, 3],
      blocked: ['pr-created', 2, 2, 1],
      mute: ['pr-created', 1, 1, 3],
      crash: ['crash.2', 3, 3, 0],
      red: ['pr-created', 3, 3, 1],
      plain: ['pr-created', 1, 1, 2],
      stray: ['parked', 1, 1, 1],
      idle: ['abandoned', 2, 2, 0],
    });
  });

  test('answers and rulings reach the plan, the briefs and the PR', async () => {
    const plan = await box.read('PLAN.md');
    expect(plan).toContain('Always up');
    expect(plan).toMatch(/- \[ \] It rounds down.*\d{4}-\d\d-\d\d/);
    expect(plan).toContain('| stray | - | not started |');
    expect(plan).toContain('| idle | - | STOPPED |');
    expect(box.calls('asks')[1].task.answers).toEqual([
      { question: 'Round up or down? (up / down)', answer: 'Always up' },
    ]);
    expect(box.calls('doubt', 'reviewer')[1].task.criteria[0]).toContain('It rounds down');
    expect(box.calls('blocked')[1].brief).toContain('The disk is back');
    expect(await box.read('.wave/waves/w/prs/argued.md')).toContain('Zero cannot occur here');
    expect(await box.read('.wave/waves/w.md')).toContain('Zero cannot occur here');
    expect(await box.read('.wave/waves/w/prs/stray.md')).toContain('**State:** closed');
    expect(await box.git('rev-parse', rowOf('stray').branch)).toBe(rowOf('stray').head);
  });

  test('disclosures are added and settled', async () => {
    expect(await box.must('disclose', 'w', 'plain', 'No docs yet')).toBe('Disclosed as plain.2.');
    expect((await box.wave('dispose', 'w', 'plain.2', 'whatever')).exitCode).toBe(2);
    await box.must('dispose', 'w', 'plain.2', 'filed:17');
    await box.must('dispose', 'w', '--all', 'resolved-in-slice');
    const { disclosures } = await box.status();
    expect(disclosures.filter(({ disposition }) => disposition !== 'resolved-in-slice')).toEqual([
      { ref: 'plain.2', row: 'plain', source: 'coordinator', text: 'No docs yet', disposition: 'filed:17' },
    ]);
    expect(disclosures.filter(({ row }) => row === 'doubt')).toHaveLength(2);
  });
});
