import { describe, expect, it } from 'vitest';
import { renderPlan } from '../../../client/cli/render/plan.js';
import { plannerBrief } from '../../../domain/briefs/planner.js';
import { reviewerBrief } from '../../../domain/briefs/reviewer.js';
import { workerBrief } from '../../../domain/briefs/worker.js';
import { Config } from '../../../domain/config/config.js';
import { IssueRow } from '../../../domain/sources/issue/edits.js';
import { layOutIssue, readIssue } from '../../../domain/sources/issue/read.js';
import { planFaults } from '../../../domain/sources/plan-document/draft-faults.js';
import { expectedChecks } from '../../../domain/task/check-commands.js';
import { judgeOwnership } from '../../../domain/task/ownership.js';
import { TASK_IS_DONE } from '../../../domain/task/plan-row.js';
import { planText, waveOf } from './examples.js';

const sharing = (...ids: string[]) => ids.map((id) => ({ id, owns: 'src/all.ts' }));
const failed = (wave) => wave.gates.filter(({ result }) => result === 'fail').map(({ gate }) => gate);

function issueWave(text: string) {
  const { row } = readIssue('01', '01.md', layOutIssue('01.md', text));
  const content = { title: 'Issues', rows: [row], problems: [], notes: [] };
  return waveOf([{ id: 'unread' }], { source: { kind: 'issues', store: {} }, content });
}

describe('what a task must state', () => {
  const ordinary =
    '# 01 — Fines\n\n**Status:** ready-for-agent\n\nA late book costs nothing.\n\n## Steps\n\n- Return one\n';

  it('asks that an ordinary issue be resolved, and not that the fault it describes be there', () => {
    const wave = issueWave(ordinary);
    expect([failed(wave), wave.notes]).toEqual([[], []]);
    expect(wave.texts['01']).toMatchObject({
      body: expect.stringContaining('costs nothing'),
      criteria: [TASK_IS_DONE],
    });
  });

  it('falls back on the title, and refuses a task that says nothing', () => {
    expect(issueWave('# 01 — Fines\n').texts['01'].criteria).toEqual([TASK_IS_DONE]);
    const table = '| id | Waits on | state |\n|---|---|---|\n| A | - | not started |\n\n';
    expect(waveOf(`${table}## A: Round up\n`).texts.A.criteria).toEqual([TASK_IS_DONE]);
    expect(failed(waveOf(`${table}## A\n`))).toEqual(['criteria']);
  });

  it("keeps a recorded answer out of an issue's criterion, and lets a rewrite replace that", () => {
    const issue = (text: string) => new IssueRow('01.md', text);
    const answered = issue(ordinary).answered({ question: 'How much?', answer: '0.20', date: '2026-03-01' });
    expect(answered).toContain('> **Question:** How much?\n>\n> **Answer (2026-03-01):** 0.20');
    const bare = issue('# 01\n').answered({ question: 'How much?', answer: '0.20', date: '2026-03-01' });
    expect([answered, bare].map((text) => issue(text).text().hasProse)).toEqual([true, false]);
    const rewrite = { criterion: 1, text: 'It costs 0.20', date: '2026-03-01' };
    const once = issue(answered).rewritten(rewrite);
    expect(issue(once).text().criteria).toEqual(['It costs 0.20 (rewritten 2026-03-01)']);
    expect(issue(once).rewritten(rewrite)).toBe(once);
  });

  it('expects every profile to check a row with no files, and warns if there is none', () => {
    const verify = { profiles: [{ appliesTo: ['lib/**'], commands: ['make'] }] };
    const bare = [{ id: 'A', owns: 'none' }];
    const wave = waveOf(bare, { config: { verify } });
    expect([wave.gates, expectedChecks(Config.parse({ verify }), wave.rows[0])]).toEqual([[], ['make']]);
    expect(waveOf(bare).gates).toMatchObject([{ gate: 'check', result: 'warn' }]);
  });

  it('still refuses a bad path, and a draft with no files', () => {
    expect(failed(waveOf([{ id: 'A', owns: '../a.ts' }]))).toEqual(['paths']);
    expect(planFaults(planText([{ id: 'A', owns: 'none' }]), Config.parse({}))).toHaveLength(1);
  });
});

describe('shared files', () => {
  it('are a hint that orders no row', () => {
    const wave = waveOf(sharing('A', 'B'));
    expect(wave.rows[1].overlaps).toEqual(['A']);
    expect(renderPlan(wave)).toMatch(/B +Task B.*starts at once.*side by side/s);
  });

  it("are only a warning where another wave's row has them", () => {
    const claims = [{ wave: 'w', source: { kind: 'plan', path: 'B.md' }, row: { id: 'Z', files: ['src/all.ts'] } }];
    expect(waveOf(sharing('A'), { claims }).gates).toContainEqual(
      expect.objectContaining({ gate: 'overlap', result: 'warn' }),
    );
  });

  const { rows, source } = waveOf([
    { id: 'A', more: 'Must not touch: secret.ts' },
    { id: 'B' },
    { id: 'C', owns: 'none', more: 'Must not touch: secret.ts' },
  ]);
  const implementer = { ...rows[0], part: { role: 'implementer' } };
  const judge = (spec) => judgeOwnership(spec, ['src/B.ts', 'secret.ts', 'PLAN.md'], { rows, source, sharedFiles: [] });

  it("make a change to another row's file a note, while forbidden files hold", () => {
    const forbidden = ['secret.ts', 'PLAN.md'];
    expect(judge(rows[0])).toEqual({ forbidden, contested: [], outside: ['src/B.ts'] });
    expect(judge(rows[2])).toEqual({ forbidden, contested: [], outside: [] });
  });

  it("are owned by a wave file's agents", () => {
    expect(judge(implementer).contested).toEqual([{ file: 'src/B.ts', owner: 'B' }]);
  });

  it.each([
    [rows[0], false],
    [implementer, true],
  ])('are steered around only in the brief of a row that owns its files: %#', (spec, owns) => {
    const input = {
      ...{ spec, rows, checks: [], findings: [], report: null },
      text: { body: '', criteria: ['It works'] },
      guidance: { answers: [], rulings: [] },
      inspection: { changed: [], outside: ['src/B.ts'] },
    };
    const { rules, facts } = workerBrief(input);
    expect([rules.includes('Change only the files'), facts.includes('src/B.ts')]).toEqual([owns, owns]);
    expect(rules.includes('Change the files that the task needs')).toBe(!owns);
    expect(reviewerBrief(input).facts).toContain('src/B.ts (also among the files of B)');
  });

  it('are no reason for the planner to keep its lists narrow', () => {
    expect(plannerBrief({ goal: 'Fines' }, [], Config.parse({})).rules).toContain('share a file run side by side');
  });
});
