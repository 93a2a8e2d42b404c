import { execa } from 'execa';
import { onTestFinished, test } from 'vitest';
import { makeScratch, removeScratch } from '../../support/scratch.js';
import { expectCopiesLikeFresh, nodeProject, pythonProject } from './fresh-or-copied.js';

// fresh-or-copied.long.ts tries every change, with more package managers.

test('with npm, a reused or copied worktree gives the check result of a fresh one', async () => {
  const always = ['a local tarball', 'a new input of generated code'];
  await expectCopiesLikeFresh(nodeProject('npm install --no-package-lock'), always, 4);
});

test('with pip, a reused or copied worktree gives the check result of a fresh one', async () => {
  // One pip serves all environments, since each would take seconds to get its own.
  const tools = makeScratch();
  onTestFinished(() => removeScratch(tools));
  await execa('python3', ['-m', 'venv', tools]);
  const pip = `PYTHONPATH=$(echo ${tools}/lib/*/site-packages) .venv/bin/python -m pip --disable-pip-version-check`;
  const setup = [`${tools}/bin/python -m venv --without-pip .venv`, `${pip} install --no-index -r requirements.txt`];
  await expectCopiesLikeFresh(pythonProject(setup), ['a local package'], 1);
});
