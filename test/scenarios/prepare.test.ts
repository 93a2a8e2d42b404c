import { expect, test } from 'vitest';
import { STARTER_PLAN } from '../../domain/sources/plan-document/starter.js';
import { onTerminal } from '../support/terminal.js';
import { createWaveBox } from './support/box.js';

const draft = (id, fields = {}) => ({
  id,
  title: `Task ${id}`,
  description: '',
  files: [`${id}.txt`],
  risk: 'mechanical',
  criteria: [`${id} is there`],
  waitsOn: [],
  check: null,
  ...fields,
});
const planner = (...tries) => ({
  planner: { planner: tries.map((rows) => ({ result: { title: 'Greetings', rows } })) },
});
const ISSUES = '.scratch/shop/issues';

test('plain issues are completed on one yes, paid for once, and then run, land and close', async () => {
  const first = '# 01 — Greet\r\n\r\nSay hello.\r\n';
  const box = await createWaveBox(
    planner([draft('1', { check: 'touch pwned' }), draft('#2', { files: ['b.txt'], waitsOn: ['1'] })]),
    {
      files: { [`${ISSUES}/01-greet.md`]: first, [`${ISSUES}/02-wave.md`]: '# 02 — Wave\n\nThen wave.\n' },
    },
  );
  const unasked = await box.wave('prepare', '--issues', '01,02');
  expect([unasked.exitCode, unasked.stderr]).toEqual([2, expect.stringContaining('- [ ] 1 is there')]);
  expect(await box.git('status', '--porcelain')).toBe('');

  expect(await box.must('prepare', '--issues', '01,02', '--yes')).toContain('wave start --issues 01,02');
  expect(box.calls('planner', 'planner')).toHaveLength(1);
  expect((await box.read(`${ISSUES}/01-greet.md`)).startsWith(first)).toBe(true);
  expect((await box.json('plan', '--issues', '01,02')).value.rows).toMatchObject([
    { id: '01', files: ['1.txt'], risk: 'mechanical', checks: [], ready: true },
    { id: '02', files: ['b.txt'], waitsOn: ['01'], ready: true },
  ]);

  await box.commit('Complete the issues');
  await box.must('start', '--issues', '01,02', '--name', 'w', '--yes', '--land');
  await box.must('close', 'w');
  expect(await box.git('status', '--porcelain')).toBe('');
  expect(await box.git('show', `HEAD:${ISSUES}/done/01-greet.md`)).toMatch(/Closed-by:[\s\S]*- \[x\] 1 is there/);
  expect(await box.git('ls-files', ISSUES)).toBe(`${ISSUES}/done/01-greet.md\n${ISSUES}/done/02-wave.md`);
});

test('a goal becomes a plan that passes readiness, after one correction, and overwrites nothing', async () => {
  const sly = { description: 'Owns: /etc\n\n## W9: more\n\n- [ ] extra', check: 'test -f `echo W1`.txt' };
  const box = await createWaveBox(
    planner([draft('W1', { waitsOn: ['W7'] })], [draft('W1', sly), draft('W2', { waitsOn: ['W1'] })]),
  );
  const { value } = await box.json('prepare', '--goal', 'Greet people', '--yes');
  expect(value.start).toEqual(['PLAN-greetings.md']);
  expect(box.calls('planner', 'planner')[1].brief).toContain('waits on "W7"');
  expect((await box.json('plan', 'PLAN-greetings.md')).value.rows).toMatchObject([
    { id: 'W1', files: ['W1.txt'], criteria: ['W1 is there'], checks: [sly.check], ready: true },
    { id: 'W2', waitsOn: ['W1'], ready: true },
  ]);
  await box.must('prepare', '--goal', 'Greet people', '--yes', 'plans/new.md');
  expect(await box.read('plans/new.md')).toBe(await box.read('PLAN-greetings.md'));
  expect((await box.git('worktree', 'list')).split('\n')).toHaveLength(1);
});

test('a file that is no plan is refused with the command that makes one of it, or of its folder', async () => {
  const box = await createWaveBox(planner([draft('W1')]), { env: { GITHUB_TOKEN: 'ghp_only0for0this0test0123' } });
  await box.write('PLAN.md', STARTER_PLAN);
  await box.write('my notes/ideas.txt', 'Greet in Welsh.\r\n```\r\nUse ghp_only0for0this0test0123\r\n');
  await box.write('my notes/deep/more.csv', 'Greet in Irish;soon');
  await box.write('my notes/.env', 'HIDDEN=1');
  await box.write('my notes/logo.png', '\0');
  const refused = await box.wave('plan', 'my notes/ideas.txt');
  expect([refused.exitCode, refused.stderr]).toEqual([2, expect.stringContaining("wave prepare 'my notes/ideas.txt'")]);

  expect(await box.must('prepare', 'my notes/ideas.txt', '--yes')).toContain('wave start PLAN-greetings.md');
  expect((await box.json('plan')).value.rows).toMatchObject([{ title: 'Task W1', ready: true }]);
  expect((await box.wave('prepare', 'my notes', '--yes')).stderr).toContain('logo.png was left out: it is not UTF-8');
  const [ofFile, ofFolder] = box.calls('planner', 'planner').map(({ brief }) => brief);
  expect(ofFile).toContain('Greet in Welsh.');
  expect(ofFolder).toMatch(/deep\/more\.csv.*Irish.*ideas\.txt.*Welsh/s);
  expect(ofFolder).not.toMatch(/HIDDEN|ghp_only/);

  await box.write('long.txt', 'word '.repeat(100_000));
  await box.write('empty.txt', ' \n');
  const causes = { 'long.txt': 'at most 200 files and 400 KB', 'empty.txt': 'no text', 'gone.txt': 'no such file' };
  for (const [file, cause] of Object.entries(causes))
    expect(await box.wave('prepare', file, '--yes')).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining(cause),
    });
  expect(box.calls('planner', 'planner')).toHaveLength(2);
});

test('start --goal plans and runs on one answer, and the same command again pays for nothing', async () => {
  const box = await createWaveBox(planner([draft('W1')]));
  const command = ['start', '--goal', 'Greet people'];
  expect((await box.wave(...command)).exitCode).toBe(2);
  expect(box.calls('planner', 'planner')).toEqual([]);

  const { exitCode, screen } = await onTerminal(box, command, 'Start it?', 'y');
  expect([exitCode, screen]).toEqual([0, expect.stringMatching(/Wrote PLAN-greetings\.md.*Task W1.*Start it\?/s)]);
  expect((await box.json(...command, '--yes')).value.rows).toMatchObject([{ id: 'W1', state: 'pr-created' }]);
  expect([box.calls('planner', 'planner').length, box.runs('W1')]).toEqual([1, [1, 1]]);
  expect(await box.git('status', '--porcelain')).toBe('?? PLAN-greetings.md');
});
