import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createWaveBox } from '../scenarios/support/box.js';
import { until } from '../support/sandbox.js';
import { gate, kill, planOf, statesOf } from '../support/waves.js';

test("kills in a handoff and between waves repeat nothing; a new row waits for a yes; the user's edit stays", async () => {
  const rows = { A: { worker: [{ sh: gate('edited') }] }, B: { waitsOn: 'A' } };
  const box = await createWaveBox(rows, { apart: true });
  const trap = (name) => `[ -e "$STAGE/${name}-hit" ] || { touch "$STAGE/${name}-hit"; ${gate(name)} >&2; }`;
  const readyCommand = `STAGE=${box.stage}; if grep -q '| A | - | DONE' PLAN.md; then ${trap('between')}; grep -o '^| [BN] ' PLAN.md | tr -d '|'; else echo A; fi`;
  await box.configure({ plan: { readyCommand } });
  await box.commit();
  const hook = `#!/bin/sh\nSTAGE=${box.stage}\nif [ "$1" = committed ] && grep -q factory-artifacts; then ${trap('handoff')}; fi\nexit 0\n`;
  writeFileSync(join(box.root, '.git/hooks/reference-transaction'), hook, { mode: 0o755 });

  await box.must('autonomous', 'PLAN.md', '--name', 'c', '--yes', '--detach');
  await until(() => box.calls('A').length);
  await box.write('PLAN.md', `${planOf({ ...rows, N: {} })}\n# My notes\n`);
  box.open('edited');
  for (const moment of ['between', 'handoff']) {
    await until(() => existsSync(join(box.stage, `${moment}-hit`)));
    await kill((await box.workerPid()) as number);
    box.open(moment);
    await box.must('up');
  }

  const asked = await box.json('wait', 'c');
  expect([asked.exitCode, statesOf(asked.value), asked.value.next]).toEqual([
    3,
    { A: 'landed', B: 'landed' },
    ['wave resume c'],
  ]);
  expect((await box.json('inbox')).value).toMatchObject([
    { wave: 'c', reason: 'new-rows', question: expect.stringContaining('N (Task N)') },
  ]);
  expect(box.runs('N')).toEqual([0, 0]);
  await box.must('resume', 'c');
  await box.must('wait', 'c');
  expect(['A', 'B', 'N'].map(box.runs)).toEqual([
    [1, 1],
    [1, 1],
    [1, 1],
  ]);
  expect(await box.git('rev-list', '--count', 'factory-artifacts')).toBe('3');
  expect(await box.read('PLAN.md')).toMatch(/\| N \| - \| DONE[\s\S]*# My notes/);
});
