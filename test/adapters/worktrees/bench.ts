// A row's steps on real git, with no Temporal: a worktree, a shell line for its Worker, and the inspection.

import { chmodSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { vi } from 'vitest';
import { inspect } from '../../../activities/row/inspect.js';
import { namesIn } from '../../../adapters/system/files.js';
import { runChecks } from '../../../adapters/worktrees/check/checks.js';
import { ensureWorkerWorktree } from '../../../adapters/worktrees/commit/taken-worktree.js';
import { retireWorktrees } from '../../../adapters/worktrees/make/worktrees.js';
import { placeOf } from '../../../adapters/worktrees/place/place.js';
import { Config } from '../../../domain/config/config.js';
import { outputOf } from '../../support/apart.js';
import { createSandbox, UNCONTAINED } from '../../support/sandbox.js';
import { watch } from '../agents/support.js';

export async function createBench(files: Record<string, string> = {}) {
  const box = await createSandbox({ embedded: true, files: { README: 'A project\n', ...files } });
  for (const [name, value] of Object.entries(box.env)) vi.stubEnv(name, value);
  const sh = (script: string, cwd = box.root) => outputOf('sh', ['-ec', script], { cwd, env: box.env });
  await sh('git config --global protocol.file.allow always');
  let count = 0;

  async function row({
    config = {},
    owns = [],
    title = 'Do it',
    id = `R${++count}`,
    byPlaceholder = false,
    on = 'trunk',
  } = {}) {
    const ref = { wave: 'w', run: '0123abcd', row: id };
    const workspace = {
      ref,
      place: placeOf(box.root, ref),
      config: Config.parse({ ...UNCONTAINED, ...config }),
      watch,
    };
    const spec = { id, title, files: owns, forbidden: [], waitsOn: [], checks: [] };
    const [branch, anchor] = [`wave/${id}`, await box.git('rev-parse', on)];
    await box.git('branch', branch, anchor);
    const open = (key = `${++count}`) => ensureWorkerWorktree(workspace, spec, branch, key);
    const admitted: string[] = [];
    const look = async (given: string | null = null, pr = null) => {
      const plan = { rows: [spec], sharedFiles: [], source: { kind: 'plan', path: 'PLAN.md' } };
      const request = { job: { spec }, branch, anchor, pr, base: 'trunk', report: null, title: given };
      return (await inspect(workspace, { ...request, admitted, byPlaceholder }, plan)).inspection;
    };
    return {
      workspace,
      branch,
      anchor,
      admitted,
      open,
      look,
      sh: async (script: string) => sh(script, (await open()).dir),
      work: async (script: string, given?: string) => sh(script, (await open()).dir).then(() => look(given)),
      /** The output of those that fail. */
      check: async (commit: string, ...commands: string[]) =>
        (await runChecks(workspace, `${++count}`, commit, commands)).flatMap(({ excerpt }) => excerpt || []),
      /** Whether a set-up command has run for this row. */
      hasSetUp: async () => (await namesIn(workspace.place.runs)).some((name) => name.startsWith('setup-')),
      retireWorktrees: () => retireWorktrees(workspace, spec, branch),
    };
  }

  return {
    ...box,
    sh,
    row,
    outside: (name: string) => join(box.root, '..', name),
    async script(path: string, body: string) {
      await box.write(path, `#!/bin/sh\n${body}\n`);
      chmodSync(resolve(box.root, path), 0o755);
    },
    /** A repository beside the project, with one script in it. */
    library: (name: string) =>
      sh(
        `git init -q ../${name} && cd ../${name} && echo 'echo ${name}' > run.sh && git add . && git commit -qm Start`,
      ),
  };
}
