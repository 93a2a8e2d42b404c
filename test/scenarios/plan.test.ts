import { chmod, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, it } from 'vitest';
import { openProject } from '../../adapters/project/project.js';
import { planWave } from '../../adapters/sources/plan-wave.js';
import { ISSUE, issueText, PLAN, planText } from '../domain/sources/examples.js';
import { createSandbox } from './support/box.js';

// No command here may need a server: none is shared, and the binary is not one.
const repositoryWith = (files) => createSandbox({ files, embedded: true, env: { WAVE_TEMPORAL_BIN: '/nowhere' } });
const planIn = async (box, options) => planWave(await openProject(box.root), options);
const ids = (rows) => rows.map((row) => row.id);

describe('wave plan', () => {
  it('shows the wave from any folder, and changes nothing', async () => {
    const box = await repositoryWith({
      'PLAN.md': `\ufeff${PLAN}`,
      'src/due.ts': '',
      'wave.config.json': '\ufeff{ "paralel": 1 }',
    });
    const { exitCode, stdout, stderr } = await box.run(['plan', '../PLAN.md'], { cwd: join(box.root, 'src') });
    expect([exitCode, stderr]).toEqual([0, expect.stringContaining('Did you mean "parallel"?')]);
    expect(stdout).toMatch(/L3 +Reminders +after L1 and L2/);
    expect((await box.json('plan')).value).toMatchObject({
      source: { kind: 'plan', path: 'PLAN.md' },
      rows: [{ id: 'L1', waitsOn: ['L0'], ready: true, problems: [] }, { id: 'L2' }, { id: 'L3' }],
      conflicts: [],
    });
    expect(await box.git('status', '--porcelain', '--ignored')).toBe('');
  });

  it('prints the report, the cause and exit code 2 when a gate fails', async () => {
    const box = await repositoryWith({ 'PLAN.md': PLAN.replace('L1, L2', 'L9') });
    const { exitCode, value, stderr } = await box.json('plan', 'PLAN.md');
    expect([exitCode, stderr]).toEqual([2, 'PLAN.md:8: row L3 waits on "L9", which is not in the table.']);
    expect(value.rows.map((row) => [row.ready, row.problems.length])).toEqual([
      [true, 0],
      [true, 0],
      [false, 1],
    ]);
  });

  it('refuses input that it cannot read', async () => {
    const box = await repositoryWith({ 'big.md': 'x'.repeat(4_000_001), 'src/a.ts': '' });
    for (const [args, cause] of [
      [['none.md'], 'none.md: there is no such file'],
      [['big.md'], 'larger than the limit'],
      [['src'], 'not a file'],
      [['big.md', '--issues', '1'], 'not both'],
      [[], 'There are no issues'],
    ]) {
      expect(await box.wave('plan', ...args)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(cause) });
    }
    const outside = await box.run(['plan'], { cwd: box.env.HOME });
    expect(outside).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('not in a git repository') });
  });

  it('takes up a running row that no wave has, and names the work on its branch', async () => {
    const box = await repositoryWith({ 'PLAN.md': planText([{ id: 'A', state: 'running' }]) });
    await box.git('switch', '--quiet', '--create', 'wave/A-task');
    await box.commit('Half of it');
    await box.git('switch', '--quiet', 'trunk');
    const plan = await planIn(box, { claims: [] });
    expect([ids(plan.rows), plan.notes]).toEqual([['A'], [expect.stringContaining('1 commit on wave/A-task')]]);
  });
});

describe('Markdown issues', () => {
  const folder = '.scratch/loans/issues';
  const files = {
    [`${folder}/done/00-set-up.md`]: issueText('00'),
    [`${folder}/01-due.md`]: issueText('01', { blockedBy: '#0' }),
    [`${folder}/02-fines.md`]: ISSUE,
    [`${folder}/03-idea.md`]: issueText('03', { status: 'needs-triage' }),
    [`${folder}/04-later.md`]: issueText('04', { blockedBy: 'loans#03' }),
    [`${folder}/05-taken.md`]: issueText('05', { status: 'ready-for-agent\n**Wave-Status:** queued' }),
    [`${folder}/thoughts.md`]: 'Some day.',
  };

  it('draws the eligible and unclaimed ones, and reports the rest', async () => {
    const plan = await planIn(await repositoryWith(files));
    expect(plan).toMatchObject({
      source: { store: { slug: 'loans' } },
      rows: [
        { id: '01', waitsOn: [] },
        { id: '02', waitsOn: ['01'] },
      ],
      failures: [],
      notes: [expect.stringContaining('thoughts.md')],
    });
    expect(plan.leftOut.map(({ why }) => why).join('\n')).toMatch(/needs-triage.*\n.*waits on 03.*\n.*claimed/);
  });

  it('takes named ones whatever their status, but not without their blockers', async () => {
    const box = await repositoryWith(files);
    const { value } = await box.json('plan', '--issues', '#2, 3,loans#04');
    expect([ids(value.rows), ids(value.leftOut)]).toEqual([['03', '04'], ['02']]);
    await expect(planIn(box, { issues: ['9'] })).rejects.toThrow('there is no issue "9"');
  });

  it("reads a draft's rows again, with its claims as its own", async () => {
    const box = await repositoryWith(files);
    const { source } = await planIn(box);
    const claims = [{ wave: 'draft', source, row: { id: '05', files: ['src/05.ts'] } }];
    const plan = await planIn(box, { claims, draft: { source, rows: ['05'] } });
    expect(plan).toMatchObject({ rows: [{ id: '05' }], failures: [], leftOut: [] });
    expect(plan.texts['05'].body).not.toContain('Wave-Status');
  });

  it('asks which folder is meant, and looks up a blocker in another', async () => {
    const other = {
      '.scratch/mail/issues/01-a.md': issueText('01', { blockedBy: 'loans#00' }),
      '.scratch/mail/issues/02-b.md': issueText('02', { blockedBy: 'loans#01' }),
    };
    const box = await repositoryWith({ ...files, ...other });
    await expect(planIn(box)).rejects.toThrow('store.slug');
    const plan = await planIn(box, { issues: ['mail#01', 'mail#02'] });
    expect([ids(plan.rows), ids(plan.leftOut)]).toEqual([['01'], ['02']]);
  });

  it('fails a doubled number and an unreadable file', async () => {
    const box = await repositoryWith({
      ...files,
      [`${folder}/2-again.md`]: ISSUE,
      [`${folder}/done/03-too.md`]: ISSUE,
      [`${folder}/06-x.md`]: Buffer.from([0xff, 0xfe]),
    });
    expect((await planIn(box)).failures.map(({ cause }) => cause)).toEqual([
      expect.stringContaining('same number'),
      expect.stringContaining('not UTF-8'),
    ]);
  });

  it("warns when an issue's files changed after it", async () => {
    const box = await repositoryWith({ ...files, 'src/01.ts': '' });
    const stale = async () => (await planIn(box)).gates.filter(({ gate }) => gate === 'stale');
    expect(await stale()).toEqual([]);
    await box.write('src/01.ts', 'new');
    box.env.GIT_COMMITTER_DATE = `${Math.floor(Date.now() / 1000) + 3600} +0000`;
    await box.commit();
    expect(await stale()).toMatchObject([{ row: '01', detail: expect.stringContaining('src/01.ts') }]);
  });
});

describe('wave init', () => {
  async function withAgents(box, agents) {
    const bin = join(box.env.HOME, 'bin');
    for (const name of [...agents, 'other']) {
      await box.write(join(bin, name), '#!/bin/sh\n');
      await chmod(join(bin, name), 0o755);
    }
    await symlink((await execa('sh', ['-c', 'command -v git'])).stdout, join(bin, 'git'));
    box.env.PATH = bin;
  }

  it('takes an ACP agent, but not a program that only has the name of one', async () => {
    const box = await repositoryWith({});
    await withAgents(box, ['copilot', 'goose']);
    await box.write(join(box.env.HOME, '.config/goose/config.yaml'), '');
    expect((await box.wave('init')).stdout).toContain('Agents  goose\n');
    expect(JSON.parse(await box.read('wave.config.json')).executors).toEqual({ default: 'goose' });
  });

  it('writes a configuration and a plan that passes, and overwrites neither', async () => {
    const box = await repositoryWith({
      'package.json': '{ "scripts": { "test": "vitest" } }',
      'package-lock.json': '{}',
      'tool/go.sum': '',
      'History.md': '',
      'docs/CHANGELOG.md': '',
    });
    await withAgents(box, ['claude', 'codex']);
    expect((await box.wave('init')).stdout).toContain('Wrote wave.config.json and PLAN.md');
    const written = JSON.parse(await box.read('wave.config.json'));
    expect([written.review, written.worktree]).toEqual([undefined, { setup: ['npm ci'] }]);
    expect(written).toMatchObject({
      executors: { default: 'claude', codex: { models: { standard: 'default' } } },
      models: { standard: 'sonnet', heavy: 'opus' },
      verify: { profiles: [{ commands: [{ command: 'npm test' }] }] },
      sharedFiles: [{ path: 'History.md', merge: 'union' }],
    });
    expect(await box.json('plan')).toMatchObject({
      exitCode: 0,
      stderr: '',
      value: { rows: [{ ready: true }, { ready: true }] },
    });

    await box.write('PLAN.md', 'mine');
    expect((await box.json('init')).value).toMatchObject({ written: [], kept: ['wave.config.json', 'PLAN.md'] });
    expect(await box.read('PLAN.md')).toBe('mine');
  });

  it('adds no sample with --adopt-existing, and says when there is no agent', async () => {
    const box = await repositoryWith({});
    await withAgents(box, []);
    expect((await box.wave('init', '--adopt-existing')).stdout).toContain('none on PATH');
    expect(await box.git('status', '--porcelain')).toBe('?? wave.config.json');
    expect(JSON.parse(await box.read('wave.config.json'))).not.toHaveProperty('sharedFiles');
  });
});
