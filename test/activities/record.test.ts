import { expect, test } from 'vitest';
import { commitRecord } from '../../activities/delivery/record.js';
import { openProject } from '../../adapters/project/project.js';
import { planWave } from '../../adapters/sources/plan-wave.js';
import { createBench } from '../adapters/worktrees/bench.js';

test('the rows of a batch are ticked in their task file by one commit, also when it is asked for again', async () => {
  const bench = await createBench({ 'TODO.md': '- [ ] Bake\n- [ ] Slice\n- [ ] Sell\n' });
  const { source, rows } = await planWave(await openProject(bench.root), { file: `${bench.root}/TODO.md` });
  const before = await bench.git('rev-parse', 'trunk');
  const completion = { date: '2026-01-01', commit: before, pr: '', met: [], answers: [], rewrites: [] };
  const batch = [await bench.row({ id: rows[0].id }), await bench.row({ id: rows[1].id })];
  const record = ({ workspace }) =>
    commitRecord(workspace, { job: workspace, base: 'trunk', pr: null, source, completion });

  await Promise.all(batch.map(record));
  await record(batch[1]);
  expect(await bench.git('rev-list', '--count', `${before}..trunk`)).toBe('1');
  expect(await bench.git('show', 'trunk:TODO.md')).toBe('- [x] Bake\n- [x] Slice\n- [ ] Sell');
});
