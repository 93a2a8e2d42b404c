import { describe, expect, it } from 'vitest';
import { renderPlan } from '../../../client/cli/render/plan.js';
import { plannerBrief } from '../../../domain/briefs/planner.js';
import { reviewerBrief } from '../../../domain/briefs/reviewer.js';
import { workerBrief } from '../../../domain/briefs/worker.js';
import { Config } from '../../../domain/config.js';
import { layOutIssue, readIssue } from '../../../domain/plan/issue.js';
import { IssueRow } from '../../../domain/plan/issue-edits.js';
import { judgeOwnership } from '../../../domain/plan/ownership.js';
import { planFaults } from '../../../domain/plan/plan-faults.js';
import { expectedChecks } from '../../../domain/row/check-commands.js';
import { planText, waveOf } from './examples.js';

const config = { integrate: true };
const sharing = (...ids: string[]) => ids.map((id) => ({ id, owns: 'src/all.ts' }));
const failed = (wave) => wave.gates.filter(({ result }) => result === 'fail').map(({ gate }) => gate);

function issueWave(text: string, options = {}) {
  const { row } = readIssue('01', '01.md', layOutIssue('01.md', text));
  const reading = { title: 'Issues', rows: [row], problems: [], notes: [] };
  return waveOf([{ id: 'unread' }], { source: { kind: 'issues', store: {} }, reading, ...options });
}

describe('the choice', () => {
  it.each([
    [{}, false],
    [{ config }, true],
    [{ integrate: true }, true],
    [{ config, integrate: false }, false],
    [{ config, integrate: true, source: { kind: 'wave-file', path: 'wave-0.md' } }, false],
  ])('%j integrates: %s', (options, integrate) => {
    expect(waveOf([{ id: 'A' }], options).integrate).toBe(integrate);
  });
});

describe('what a task must state', () => {
  const ordinary =
    '# 01 — Fines\n\n**Status:** ready-for-agent\n\nA late book costs nothing.\n\n## Steps\n\n- Return one\n';

  it('runs an ordinary issue by its text, and only under integrate', () => {
    const wave = issueWave(ordinary, { config });
    expect([failed(wave), wave.notes]).toEqual([[], []]);
    expect(wave.texts['01'].criteria).toEqual(['A late book costs nothing.\n\n## Steps\n- Return one']);
    expect(failed(issueWave(ordinary))).toEqual(['files', 'criteria']);
    expect(issueWave(ordinary).texts['01'].criteria).toEqual([]);
  });

  it('falls back on the title, and refuses a task that says nothing', () => {
    expect(issueWave('# 01 — Fines\n', { config }).texts['01'].criteria).toEqual(['Fines']);
    const table = '| id | Waits on | state |\n|---|---|---|\n| A | - | not started |\n\n';
    expect(waveOf(`${table}## A: Round up\n`, { config }).texts.A.criteria).toEqual(['Round up']);
    expect(failed(waveOf(`${table}## A\n`, { config }))).toEqual(['criteria']);
  });

  it("keeps a recorded answer out of an issue's criterion, and lets a rewrite replace that", () => {
    const issue = (text: string) => new IssueRow('01.md', text);
    const answered = issue(ordinary).answered({ question: 'How much?', answer: '0.20', date: '2026-03-01' });
    expect(issue(answered).text().prose).toBe(issue(ordinary).text().prose);
    const rewrite = { criterion: 1, text: 'It costs 0.20', date: '2026-03-01' };
    const once = issue(answered).rewritten(rewrite);
    expect(issue(once).text().criteria).toEqual(['It costs 0.20 (rewritten 2026-03-01)']);
    expect(issue(once).rewritten(rewrite)).toBe(once);
  });

  it('expects every profile to check a row with no files, and warns if there is none', () => {
    const verify = { profiles: [{ appliesTo: ['lib/**'], commands: ['make'] }] };
    const bare = [{ id: 'A', owns: 'none' }];
    const wave = waveOf(bare, { config: { ...config, verify } });
    expect([wave.gates, expectedChecks(Config.parse({ verify }), wave.rows[0])]).toEqual([[], ['make']]);
    expect(waveOf(bare, { config }).gates).toMatchObject([{ gate: 'check', result: 'warn' }]);
  });

  it('still refuses a bad path, and a draft with no files', () => {
    expect(failed(waveOf([{ id: 'A', owns: '../a.ts' }], { config }))).toEqual(['paths']);
    expect(planFaults(planText([{ id: 'A', owns: 'none' }]), Config.parse(config))).toHaveLength(1);
  });
});

describe('shared files', () => {
  it('are a hint that orders no row', () => {
    const wave = waveOf(sharing('A', 'B'), { config });
    expect(wave.rows[1].overlaps).toEqual(['A']);
    expect(renderPlan(wave)).toMatch(/B +Task B.*starts at once.*side by side.*It takes 1 round,/s);
  });

  it("are only a warning where another wave's row has them", () => {
    const claims = [{ wave: 'w', source: { kind: 'plan', path: 'B.md' }, row: { id: 'Z', files: ['src/all.ts'] } }];
    expect(waveOf(sharing('A'), { config, claims }).gates).toContainEqual(
      expect.objectContaining({ gate: 'overlap', result: 'warn' }),
    );
  });

  it.each([
    [sharing('A', 'B', 'C'), 4, { count: 3, savable: 2 }],
    [sharing('A', 'B', 'C'), 2, { count: 3, savable: 1 }],
    [sharing('A', 'B', 'C'), 1, { count: 3, savable: 0 }],
    [[...sharing('A', 'B'), { id: 'C', waits: 'B' }], 4, { count: 3, savable: 1 }],
    [[{ id: 'A' }, { id: 'B' }, { id: 'C' }, { id: 'D', waits: 'C' }], 2, { count: 2, savable: 0 }],
  ])('cost rounds that the plan names: %#', (rows, parallel, rounds) => {
    const wave = waveOf(rows, { config: { parallel } });
    expect(wave.rounds).toMatchObject(rounds);
    expect(/would save (\d+)/.exec(renderPlan(wave))?.[1] ?? '0').toBe(String(rounds.savable));
  });

  const { rows, source } = waveOf([
    { id: 'A', more: 'Must not touch: secret.ts' },
    { id: 'B' },
    { id: 'C', owns: 'none', more: 'Must not touch: secret.ts' },
  ]);
  const judge = (index: number, integrate: boolean) =>
    judgeOwnership(rows[index], ['src/B.ts', 'secret.ts', 'PLAN.md'], {
      ...{ rows, source, integrate },
      sharedFiles: [],
      allowOverlap: false,
    });

  it("make a change to another row's file a note, while forbidden files hold", () => {
    const forbidden = ['secret.ts', 'PLAN.md'];
    expect(judge(0, true)).toEqual({ forbidden, contested: [], outside: ['src/B.ts'] });
    expect(judge(2, true)).toEqual({ forbidden, contested: [], outside: [] });
    expect(judge(0, false).contested).toEqual([{ file: 'src/B.ts', owner: 'B' }]);
  });

  it('do not bound a row that names none, also in a wave without integrate', () => {
    const territory = { rows, source, integrate: false, sharedFiles: [], allowOverlap: false };
    expect(judgeOwnership(rows[2], ['new.ts', 'src/B.ts'], territory)).toEqual({
      forbidden: [],
      contested: [{ file: 'src/B.ts', owner: 'B' }],
      outside: [],
    });
  });

  it.each([true, false])('are steered around in the briefs only without integrate: %s', (integrate) => {
    const input = {
      ...{ spec: rows[0], rows, integrate, checks: [], findings: [], report: null },
      text: { body: '', criteria: ['It works'] },
      guidance: { answers: [], rulings: [] },
      inspection: { changed: [], outside: ['src/B.ts'] },
    };
    const worker = workerBrief(input);
    const steers = [
      worker.rules.includes('Change only the files'),
      worker.facts.includes('src/B.ts'),
      plannerBrief({ goal: 'Fines' }, [], Config.parse({ integrate })).rules.includes('keep the lists narrow'),
    ];
    expect(steers).toEqual(Array(3).fill(!integrate));
    expect(workerBrief({ ...input, spec: rows[2] }).rules).toContain('Change the files that the task needs');
    expect(reviewerBrief(input).facts.includes('src/B.ts (also among the files of B)')).toBe(integrate);
  });
});
