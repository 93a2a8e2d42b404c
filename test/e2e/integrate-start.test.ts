import { expect, test } from 'vitest';
import { createWaveBox } from '../support/waves.js';

test("a draft remembers --integrate, an ordinary issue runs as written, and another row's file stops nothing", async () => {
  const issue = (id: string, rest: string) => ({
    [`.scratch/shop/issues/${id}-task.md`]: `# ${id} — Task\n\n**Status:** ready-for-agent\n${rest}\n`,
  });
  const box = await createWaveBox(
    { '02': { worker: [{ sh: 'echo 02 > c.txt' }] } },
    {
      files: {
        ...issue('01', '\nTotals are a cent short.'),
        ...issue('02', '**Files:** b.txt\n\nAdd b.'),
        ...issue('03', '**Files:** d.txt, c.txt\n\nAdd d.'),
      },
    },
  );
  expect((await box.wave('plan', '--issues', '01,02,03')).exitCode).toBe(2);
  await box.must('create', '--issues', '01,02,03', '--name', 'w', '--integrate');
  const { value, stderr } = await box.json('start', 'w', '--yes');
  expect(stderr).toMatch(/Integrates +rows that share files/);
  expect(value.rows.map(({ state }) => state)).toEqual(Array(3).fill('pr-created'));
  expect((await box.spine()).settings?.flags.integrate).toBe(true);
  expect(box.calls('01')[0].task).toMatchObject({ files: [], criteria: ['Totals are a cent short.'] });
  expect(box.calls('02', 'reviewer')[0].brief).toContain('c.txt (also among the files of 03)');
});

test('a campaign keeps its choice for every wave, and --no-integrate overrules the configuration', async () => {
  const box = await createWaveBox({ A: { owns: null }, B: { owns: null, waitsOn: 'A' } });
  await box.must('autonomous', 'PLAN.md', '--name', 'c', '--yes', '--integrate');
  expect(await box.git('ls-tree', '--name-only', 'trunk')).toMatch(/A\.txt\nB\.txt/);

  await box.configure({ integrate: true });
  await box.write('NEXT.md', '| id | Waits on | state |\n|---|---|---|\n| C | - | not started |\n\n## C: Add c\n');
  expect((await box.json('plan', 'NEXT.md')).value).toMatchObject({ integrate: true, problems: [] });
  expect((await box.wave('plan', 'NEXT.md', '--no-integrate')).stderr).toContain('row C has no files');
});
