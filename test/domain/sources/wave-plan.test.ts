import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { waveOf } from './examples.js';

const ids = (rows) => rows.map((row) => row.id);
const claim = (id, files, path = 'PLAN.md') => ({
  wave: 'earlier',
  source: { kind: 'plan', path },
  row: { id, files },
});

describe('readiness', () => {
  it.each([
    [{ more: 'Risk: scary' }, 'risk', 'fail'],
    [{ more: 'Worker: intern' }, 'worker', 'fail'],
    [{ owns: '../other/a.ts' }, 'paths', 'fail'],
    [{ owns: '/etc/hosts' }, 'paths', 'fail'],
    [{ owns: 'C:\\code\\a.ts' }, 'paths', 'fail'],
    [{ owns: '{src,..}/a.ts' }, 'paths', 'fail'],
    [{ owns: '.git/config' }, 'paths', 'fail'],
    [{ owns: '{a,b}'.repeat(30) }, 'paths', 'fail'],
    [{ waits: 'Z' }, 'blockers', 'fail'],
    [{ waits: 'A' }, 'cycle', 'fail'],
    [{ owns: 'lib/**' }, 'files-exist', 'warn'],
    [{ owns: 'src/new.ts' }, 'files-exist', 'warn'],
    [{ owns: 'src', more: 'Risk: mechanical' }, 'risk-size', 'warn'],
    [{ more: 'Risk: cross-feature-refactor' }, 'risk-size', 'warn'],
    [{ more: '- [ ] `src/B.ts` exports it' }, 'criteria-paths', 'warn'],
    [{ more: 'Needs: a key' }, 'needs', 'warn'],
    [{ owns: 'README.md' }, 'check', 'warn'],
  ])('%j gives only the gate %s: %s', (row, gate, result) => {
    const tracked = ['README.md', ...[...'ABCDEF'].map((name) => `src/${name}.ts`)];
    const config = { verify: { profiles: [{ appliesTo: ['{src,lib}/**'], commands: ['make'] }] } };
    const wave = waveOf([{ id: 'A', ...row }], { tracked, config });
    expect(wave.gates).toMatchObject([{ row: 'A', gate, result }]);
    expect(wave.failures).toHaveLength(result === 'fail' ? 1 : 0);
  });

  it('fails a row with no criteria', () => {
    const wave = waveOf('| id | Waits on | state |\n|-|-|-|\n| A | - | not started |\n\n## A\n\nOwns: a.ts\n');
    expect(wave.failures).toMatchObject([{ line: 3, cause: expect.stringContaining('no criteria') }]);
  });

  it('calls a gate unchecked when its input is missing', () => {
    expect(waveOf([{ id: 'A', more: 'Check: make' }], { tracked: null }).gates).toMatchObject([
      { result: 'unchecked' },
    ]);
  });

  it('shows a cycle in full', () => {
    const wave = waveOf([
      { id: 'A', waits: 'B' },
      { id: 'B', waits: 'C' },
      { id: 'C', waits: 'A' },
      { id: 'D', waits: 'A' },
    ]);
    expect(wave.failures).toHaveLength(3);
    expect(wave.failures[0].cause).toContain('A → B → C → A');
  });

  it('turns the worker kind into a tier or a hold', () => {
    const workers = ['Background Heavy', 'hitl-required\nNeeds: make the key', 'foreground', 'designer'];
    const rows = workers.map((worker, n) => ({ id: `R${n}`, more: `Worker: ${worker}` }));
    expect(waveOf(rows, { config: { humanWorkers: ['designer'] } }).rows).toMatchObject([
      { worker: 'background-heavy', tier: 'heavy', gate: null },
      { worker: 'HITL-required', gate: { on: 'human', act: 'make the key' } },
      { gate: { on: 'human', act: 'Task R2' } },
      { gate: { on: 'human' } },
    ]);
  });
});

describe('selection', () => {
  const chain = [{ id: 'C', waits: 'B' }, { id: 'B', waits: 'A' }, { id: 'A' }, { id: 'X', waits: 'external: rain' }];
  const withA = (change) => chain.map((row) => (row.id === 'A' ? { ...row, ...change } : row));

  it.each([
    ['everything', chain, {}, ['A', 'B', 'C', 'X'], []],
    ['a limit', chain, { limit: 2 }, ['A', 'B'], ['C', 'X']],
    ['ready rows only', chain, { readyOnly: true }, ['A'], ['C', 'B', 'X']],
    [
      'a row that waits for a person',
      [{ id: 'A' }, { id: 'H', more: 'Worker: HITL-required' }],
      { readyOnly: true },
      ['A'],
      ['H'],
    ],
    ['a done blocker', withA({ state: 'DONE 2026-01-01' }), { readyOnly: true }, ['B'], ['C', 'X']],
    ['a PARTIAL blocker', withA({ state: 'PARTIAL (half)' }), {}, ['X'], ['C', 'B', 'A']],
    ['a STOPPED blocker', withA({ state: 'stopped' }), {}, ['X'], ['C', 'B', 'A']],
    ['a skipped blocker', withA({ owns: '../a.ts' }), { skipUnready: true, limit: 1 }, ['X'], ['C', 'B', 'A']],
    ['a claimed blocker', chain, { claims: [claim('A', ['src/A.ts'])] }, ['X'], ['C', 'B', 'A']],
    [
      "another plan's claim on the same id",
      chain,
      { claims: [claim('A', ['z.ts'], 'B.md')] },
      ['A', 'B', 'C', 'X'],
      [],
    ],
  ])('with %s', (_, rows, options, taken, leftOut) => {
    const wave = waveOf(rows, options);
    expect([ids(wave.rows), ids(wave.leftOut), wave.failures, wave.nothingToRun]).toEqual([taken, leftOut, [], null]);
  });

  it('says whether an empty wave means finished or blocked', () => {
    expect(waveOf([{ id: 'A', state: 'DONE' }]).nothingToRun).toBe('Nothing to run: the plan is finished.');
    expect(
      waveOf([
        { id: 'A', state: 'STOPPED' },
        { id: 'B', waits: 'A' },
      ]).nothingToRun,
    ).toMatch(/A: it is STOPPED.*B: it waits on A/);
  });

  it("lists another wave's row that has the same files, and fails none", () => {
    const claims = [claim('Z', ['src/'], 'OTHER.md')];
    expect(waveOf([{ id: 'A' }], { claims })).toMatchObject({
      failures: [],
      conflicts: [{ a: 'A', b: 'earlier/Z', files: ['src/A.ts'] }],
    });
  });

  it('tells a tracked file without an extension from a folder', () => {
    const rows = [
      { id: 'A', owns: 'Makefile' },
      { id: 'B', owns: 'lib.v2' },
      { id: 'C', owns: '**/*.ts' },
    ];
    expect(waveOf(rows, { tracked: ['Makefile', 'lib.v2/a.c'] }).conflicts).toMatchObject([{ a: 'B', b: 'C' }]);
  });
});

it('links every two rows that share a file, always from earlier to later', () => {
  const row = fc.record({ file: fc.nat(3), blockers: fc.uniqueArray(fc.nat(7), { maxLength: 2 }), place: fc.nat() });
  fc.assert(
    fc.property(fc.array(row, { minLength: 1, maxLength: 8 }), (drawn) => {
      const rows = drawn
        .map(({ file, blockers, place }, n) => ({
          id: `R${n}`,
          owns: `f${file}.ts`,
          waits: blockers
            .filter((other) => other < n)
            .map((other) => `R${other}`)
            .join(', '),
          place,
        }))
        .sort((a, b) => a.place - b.place);
      const wave = waveOf(rows).rows;
      const behind = (id) =>
        wave.find((other) => other.id === id).waitsOn.flatMap((blocker) => [blocker, ...behind(blocker)]);
      expect(wave).toHaveLength(rows.length);
      for (const [index, { id, files, waitsOn, overlaps }] of wave.entries()) {
        const earlier = wave.slice(0, index);
        expect(ids(earlier)).toEqual(expect.arrayContaining(waitsOn));
        expect(overlaps).toEqual(
          ids(earlier.filter((other) => other.files[0] === files[0] && !behind(id).includes(other.id))),
        );
      }
    }),
    { seed: 11, numRuns: 100 },
  );
});
