// What CI does with npm projects, in the tutorial's and the sandbox's tests, on further toolchains.

import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { onlyInstalls } from '../../adapters/project/only-installs.js';
import { createWaveBox } from '../scenarios/support/box.js';
import { cargoWorkspace, goModule, pnpmWorkspace, pythonPackage } from '../support/projects.js';

const PROJECTS = [
  ['a pnpm workspace with husky, lint-staged and commitlint', pnpmWorkspace, 'pnpm --recursive run test'],
  ['a Cargo workspace', cargoWorkspace, 'cargo test --workspace'],
  ['a Go module', goModule, 'go test ./...'],
  ['a Python project with a src layout', pythonPackage, 'python -m unittest discover -s tests'],
] as const;

const NAMES = { A: 'first', B: 'second', C: 'third' };

test.each(PROJECTS)('init --try, then three rows land in the sandbox, in %s', async (_, make, tests) => {
  const project = await make();
  const turn = (name: string, value: number) => ({
    edit: false as const,
    sh: `cp -R "$STAGE/${name}-${value}/." .`,
    result: { title: `feat: add ${name}` },
  });
  // B's first try fails its test, which only checks that see the row's own files can tell.
  const rows = Object.entries(NAMES).map(([id, name]) => [
    id,
    {
      owns: Object.keys(project.change(name, 1))
        .map((path) => `\`${path}\``)
        .join(', '),
      waitsOn: id === 'C' ? 'A' : '-',
      worker: [...(id === 'B' ? [turn(name, 2)] : []), turn(name, 1)],
    },
  ]);
  const box = await createWaveBox(Object.fromEntries(rows), { files: project.files, env: project.env });
  for (const name of Object.values(NAMES))
    for (const value of [1, 2])
      for (const [path, text] of Object.entries(project.change(name, value)))
        await box.write(join(box.stage, `${name}-${value}`, path), text);
  if (project.install) await execa('sh', ['-c', project.install], { cwd: box.root, env: box.env, extendEnv: false });
  await rm(join(box.root, 'wave.config.json'));
  await box.commit('chore: begin without Wave');

  const init = await box.wave('init', '--try');
  expect(init.exitCode, init.stdout).toBe(0);
  expect(init.stdout).toMatch(/^ok +Set-up +\d+\.\d s {2}\S/m);
  expect(init.stdout.split('\n').filter((line) => /^ok +Check +\d+\.\d s/.test(line))).toContainEqual(
    expect.stringContaining(tests),
  );
  // Only the agents are replaced.
  const { executors, models, ...written } = JSON.parse(await box.read('wave.config.json'));
  expect(await onlyInstalls(box.root, written.worktree.setup)).toBe(true);
  // Whatever works inside the sandbox works without.
  await box.configure({ ...written, sandbox: { enabled: true, write: [box.stage] } });
  await box.commit('chore: configure Wave');

  const { exitCode, value, stderr } = await box.start('--land');
  expect(exitCode, `${stderr}${JSON.stringify(value)}`).toBe(0);
  expect((await box.status()).rows.map(({ state }) => state)).toEqual(['landed', 'landed', 'landed']);
  expect(Object.keys(NAMES).map((id) => box.calls(id).length)).toEqual([1, 2, 1]);
  expect(box.calls('B')[1].brief).toContain(tests);
  const subjects = await box.git('log', '--format=%s');
  for (const name of Object.values(NAMES)) {
    expect(subjects).toContain(`feat: add ${name}`);
    // lint-staged has taken the spaces from the end of a line.
    for (const [path, text] of Object.entries(project.change(name, 1)))
      expect(await box.read(path)).toBe(text.replace(/ +$/gm, ''));
  }
  expect(await box.git('status', '--porcelain')).toBe('');
});
