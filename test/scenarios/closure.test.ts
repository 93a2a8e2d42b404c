import { expect, test } from 'vitest';
import { until } from '../support/sandbox.js';
import { gate } from '../support/waves.js';
import { createWaveBox } from './support/box.js';

const FILE = 'docs/plans/waves/wave-0.md';
const MATRIX = 'docs/plans/component-cutover-matrix.json';
const matrix = (currentLevel) =>
  JSON.stringify({
    levels: ['alpha', 'beta'],
    components: { cart: { currentLevel, promotions: [{ wave: 0, target: 'beta' }] } },
  });

const CONTRACT = '### Exit contract\n\n- completion: integrated\n- durability: none\n- proof: unit\n- doc-impact: none';
const agent = (id, owns, ...sections) =>
  [
    `## Agent ${id}: Part ${id}`,
    ...sections,
    `### Prompt\n\n\`\`\`text\nDo ${id}.\n\nFile ownership:\n- ${owns}\n\`\`\``,
  ].join('\n\n');
const waveFile = (...sections) =>
  `${['# Wave 0 - Cart', '**Commit message**: `Add the cart`', ...sections].join('\n\n')}\n`;

/** An agent with a user's own role prompt: it prints markers, and writes no result. */
const prints = (markers, first = 'true') => ({
  result: null,
  sh: `${first}; printf '%s\\n' ${markers.map((line) => `'${line}'`).join(' ')}`,
});
const proof = (completion = 'integrated') => [
  `[wave-proof] completion=${completion} durability=none proof=unit state=met`,
  '[wave-doc-delta] state=none',
];
const READY = ['[wave-integration] state=ready-for-doc-closure claims=0 conflicts=0 blockers=0'];
const PASS = [
  '[wave-gate] architecture=pass integration=pass durability=pass live=pass docs=pass',
  '[wave-verdict] pass',
];

async function createLane(script, text, more = {}) {
  const box = await createWaveBox(script, { files: { [FILE]: text, '.gitignore': '.tmp/\n', ...more } });
  const roles = { A8: 'integration', A9: 'documentation', A0: 'evaluator' };
  return {
    ...box,
    launch: (...flags) => box.json('start', FILE, '--name', 'w', '--yes', ...flags),
    count: (...ids) => ids.map((id) => box.calls(id, roles[id] ?? 'worker').length),
  };
}

test('three implementers and three closing roles make one PR, and a failed gate runs only its owner again', async () => {
  const box = await createLane(
    {
      A1: { worker: [prints([...proof(), '[wave-component] component=cart level=beta state=met'])] },
      A2: { worker: [prints(proof('contract')), prints(proof())] },
      A3: { worker: [{ ...prints(proof(), 'mkdir -p .tmp; echo ok > .tmp/status'), edit: false }] },
      A8: { integration: [prints(READY)] },
      A9: {
        documentation: [
          prints(['[wave-doc-closure] state=no-change']),
          prints([`[wave-doc-closure] state=closed paths=${MATRIX}`], `echo '${matrix('beta')}' > ${MATRIX}`),
        ],
      },
      A0: { evaluator: [prints(['[wave-verdict] blocked']), prints(['[wave-verdict] concerns']), prints(PASS)] },
    },
    waveFile(
      '## Component promotions\n\n- cart: beta',
      agent('A0', 'docs/review.md'),
      agent('A8', '.tmp/integration.md'),
      agent('A9', 'docs/plans/'),
      agent('A1', 'a1.txt', CONTRACT, '### Components\n\n- cart'),
      agent('A2', 'a2.txt', CONTRACT),
      agent('A3', '.tmp/status', CONTRACT, '### Deliverables\n\n- .tmp/status'),
    ),
    { [MATRIX]: matrix('alpha') },
  );
  const blocked = await box.launch();
  expect(
    blocked.value.rows?.find(({ stop }) => stop),
    blocked.stderr,
  ).toMatchObject({
    id: 'A0',
    stop: { reason: 'closure-blocked', question: expect.stringContaining('"evaluator"') },
  });
  expect(box.count('A1', 'A2', 'A3', 'A8', 'A9', 'A0')).toEqual([1, 2, 1, 1, 2, 2]);
  expect(box.calls('A0', 'evaluator')[0].brief).toMatch(
    /stewards' own changes[\s\S]*A9 \(documentation\) changed: docs\/plans\/component/,
  );

  await box.must('retry', 'w', 'A0', '--reason', 'the concern is settled');
  const { exitCode, value } = await box.json('wait', 'w');
  const prs = value.rows.flatMap(({ pr }) => pr ?? []);
  expect([exitCode, prs]).toEqual([0, ['.wave/waves/w/prs/PR.md']]);
  expect(await box.read(prs[0])).toMatch(
    /^# Add the cart[\s\S]*A2: Part A2 \| implementer \| approve[\s\S]*Every closure gate passed/,
  );

  const { path } = (await box.json('trace', 'w')).value;
  await box.must('replay', path);
  const quality = JSON.parse(await box.read(`${path}/quality.json`));
  expect([quality.evaluatorReversals, quality.relaunches.byRole.evaluator]).toEqual([2, 2]);
  await box.must('land', 'w');
  expect(await box.git('diff', '--name-only', 'trunk^', 'trunk')).toBe(`a1.txt\na2.txt\n${MATRIX}`);
  await box.must('close', 'w');
  expect([await box.git('branch', '--format=%(refname:short)'), await box.git('status', '--porcelain')]).toEqual([
    'trunk',
    '',
  ]);
});

test('an agent that prints every marker, and writes only files that it does not own, does not pass', async () => {
  const work = 'echo x >> other.txt; mkdir -p src/__pycache__; echo x > src/__pycache__/cart.pyc';
  const stray = { ...prints([...proof(), ...READY, ...PASS], work), edit: false };
  const files = { '.gitignore': '__pycache__/\n', 'src/cart.py': '' };
  const box = await createLane({ A1: { worker: [stray] } }, waveFile(agent('A1', 'src/', CONTRACT)), files);
  const { exitCode, value } = await box.launch();
  expect([exitCode, value.rows[0].stop.question, box.runs('A1')]).toEqual([
    3,
    expect.stringContaining('none of its own files'),
    [2, 0],
  ]);
  expect(value.rows[1]).toMatchObject({ id: 'PR', state: 'planned' });
});

test('running agents reach each other; only what nobody settles reaches a person; another lane blocks closure', async () => {
  const ask = (id, summary) => `wave coord post --kind clarification-request --id ${id} --summary '${summary}'`;
  const settle = (id) => `wave coord post --kind decision --depends-on ${id} --summary 'Cents'`;
  const hears = (words) => `until wave coord inbox | grep -q '${words}'; do sleep 0.1; done`;
  const box = await createLane(
    {
      A1: {
        worker: [
          {
            sh: [
              "wave coord post --kind request --id help --target capability:sql --summary 'Add the index'",
              ask('unit', 'Which unit does a2.txt use?'),
              hears('Answer: A2: Cents'),
              ask('brand', 'Which colour?'),
            ].join(' && '),
          },
        ],
      },
      A2: {
        worker: [
          {
            sh: [
              hears('Which unit'),
              settle('unit'),
              hears('Add the index'),
              'wave coord post --id help --status resolved',
            ].join(' && '),
          },
        ],
      },
      A8: { integration: [prints(READY, gate('go'))] },
    },
    waveFile(
      agent('A1', 'a1.txt'),
      agent('A2', 'a2.txt', '### Capabilities\n\n- sql'),
      agent('A8', '.tmp/integration.md'),
    ),
  );
  const ticket = ['--owner-lane', 'api', '--owner-wave', '3', '--requester-lane', 'main', '--requester-wave', '0'];
  await box.must('dep', 'post', ...ticket, '--summary', 'The orders endpoint', '--required', '--id', 'orders');
  expect((await box.json('dep', 'show')).value).toMatchObject([{ id: 'orders', status: 'open', required: true }]);
  const blocked = await box.launch();
  expect([blocked.exitCode, blocked.value.next, box.count('A1', 'A2', 'A8')], blocked.stderr).toEqual([
    3,
    ['wave dep resolve --id orders'],
    [1, 1, 0],
  ]);
  expect(blocked.value.rows.at(-1).stop).toMatchObject({
    reason: 'closure-blocked',
    question: expect.stringContaining('"dependencies"'),
  });
  expect((await box.json('feedback', 'list')).value).toEqual([]);

  await box.restartWorker();
  expect((await box.json('wait', 'w')).exitCode).toBe(3);
  await box.must('dep', 'resolve', '--id', 'orders');
  await until(() => box.count('A8')[0]);
  expect(box.calls('A8', 'integration')[0].brief).toContain('Which colour?');
  box.open('go');
  const asked = await box.json('wait', 'w');
  expect([asked.exitCode, asked.value.questions.map(({ id }) => id), asked.value.rows.at(-1).pr]).toEqual([
    3,
    ['brand'],
    null,
  ]);
  expect((await box.json('inbox')).value).toMatchObject([{ row: 'A1', question: 'Which colour?' }]);

  await box.must('feedback', 'respond', '--id', 'brand', '--response', 'Teal', '--operator', 'ops');
  await box.must('wait', 'w');
  expect(await box.read('.wave/waves/w/prs/PR.md')).toContain('Answer: ops: Teal');
  expect(await box.must('coord', 'show', '--lane', 'main', '--wave', '0')).toContain(
    'help (request from A1 to A2, resolved)',
  );
  expect(await box.read('.wave/waves/w/coordination/ledger.md')).toContain('| A8 | integration |');
});

test('a finished assignee runs again for a request, and so do the roles that stood on its work', async () => {
  const box = await createLane(
    {
      A1: { worker: [{}, { sh: 'wave coord post --id fix --status resolved' }] },
      A8: {
        integration: [
          prints(
            READY,
            "echo seen > notes.md; wave coord post --kind request --id fix --target A1 --summary 'Rename it'",
          ),
          prints(READY),
        ],
      },
      A0: { evaluator: [prints(PASS)] },
    },
    waveFile(agent('A1', 'a1.txt'), agent('A2', 'a2.txt'), agent('A8', 'notes.md'), agent('A0', 'review.md')),
  );
  const { exitCode, value, stderr } = await box.launch();
  expect([exitCode, box.count('A1', 'A2', 'A8', 'A0')], stderr).toEqual([0, [2, 1, 2, 1]]);
  const { head } = value.rows.at(-1);
  expect([await box.git('show', `${head}:a1.txt`), await box.git('show', `${head}:notes.md`)]).toEqual([
    'A1 iteration 1\nA1 iteration 2',
    'seen',
  ]);
});
