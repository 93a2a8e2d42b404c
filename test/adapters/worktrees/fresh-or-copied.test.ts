import { test } from 'vitest';
import { expectCopiesLikeFresh, nodeProject } from './fresh-or-copied.js';

// fresh-or-copied.long.ts tries every change, with more package managers.

test('with npm, a reused or copied worktree gives the check result of a fresh one', async () => {
  const always = ['a local tarball', 'a new input of generated code'];
  await expectCopiesLikeFresh(nodeProject('npm install --no-package-lock'), always, 4);
});
