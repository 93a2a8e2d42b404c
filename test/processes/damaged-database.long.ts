import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { findDamage } from '../../worker/home/database.js';
import { createWaveBox } from '../scenarios/support/box.js';

test('doctor and a failed start say that the database is damaged, and their advice pays for no finished row again', async () => {
  const rows = { A: {}, B: { waitsOn: 'A' }, C: { waitsOn: 'B', worker: [{ exit: 1 }, { exit: 1 }, {}] } };
  const box = await createWaveBox(rows, { embedded: true });
  const temporal = async () => (await box.json('doctor')).value.findings.find(({ topic }) => topic === 'Temporal');
  expect((await box.start()).exitCode).toBe(3);
  expect((await temporal()).status).toBe('ok');
  await box.must('down');
  expect(await findDamage(box.home)).toBeNull();

  const file = join(box.home, 'temporal.db');
  const sound = readFileSync(file);
  rmSync(`${file}-wal`, { force: true });
  const overwritten = (from: number, to: number) => Buffer.from(sound).fill('x', from, to);
  const kinds = [overwritten(60 * 4096, 70 * 4096), sound.subarray(0, 200_000), Buffer.alloc(0), overwritten(0, 100)];
  for (const damaged of kinds) {
    writeFileSync(file, damaged);
    expect(await findDamage(box.home)).toBeTruthy();
  }
  const started = await box.wave('status');
  expect([started.exitCode, started.stderr]).toEqual([
    1,
    expect.stringMatching(/temporal\.db is damaged.*without paying/s),
  ]);
  const { status, message } = await temporal();
  expect([status, message]).toEqual(['fault', expect.stringContaining(`${file} is damaged (file is not a database)`)]);

  await box.must('down');
  expect(await box.read('.wave/waves/w.md')).toMatch(/\| B \|.*pr-created/);
  const commands = message.match(/(git merge|mkdir) .*/g);
  expect(commands).toHaveLength(3);
  await execa('sh', ['-ec', commands.join('\n')], { cwd: box.root, env: box.env, extendEnv: false });
  await box.write(
    'PLAN.md',
    (await box.read('PLAN.md')).replaceAll('running', 'DONE').replace('STOPPED', 'not started'),
  );
  const { exitCode, value } = await box.start('--land');
  expect([exitCode, value.rows.map(({ id, state }) => [id, state])]).toEqual([0, [['C', 'landed']]]);
  expect([...box.runs('A'), ...box.runs('B')]).toEqual([1, 1, 1, 1]);
  expect(await box.git('ls-files', '*.txt')).toBe('A.txt\nB.txt\nC.txt');
  expect((await temporal()).status).toBe('ok');
});
