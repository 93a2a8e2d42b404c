// Needs pnpm, Yarn, Bun, uv and Poetry on PATH. WAVE_TEST_RUNS adds random sets of changes; above 10, each result is
// compared with a fresh one even if its set-up ran anew.

import { test } from 'vitest';
import { expectCopiesLikeFresh, nodeProject, pythonProject } from './fresh-or-copied.js';

const PNPM = { 'pnpm-workspace.yaml': 'packages: [packages/*]\n' };
const UV = 'dependencies = ["money"]\n[tool.uv.sources]\nmoney = { path = "libs/money" }\n';
const POETRY =
  'requires-python = ">=3.9"\ndynamic = ["dependencies"]\n[tool.poetry.dependencies]\nmoney = { path = "libs/money" }\n';

test.each([
  ['npm', nodeProject('npm install --no-package-lock')],
  ['npm with no script', nodeProject('npm install --no-package-lock', { generates: false })],
  ['pnpm', nodeProject('pnpm install --no-lockfile', { files: PNPM })],
  ['Yarn', nodeProject('yarn install --offline --no-lockfile --cache-folder .yarn/cache')],
  ['Bun', nodeProject('bun install --no-save')],
  ['pip', pythonProject(['python3 -m venv .venv', '.venv/bin/pip install --no-index -r requirements.txt'])],
  ['uv', pythonProject(['uv sync --offline'], UV)],
  ['Poetry', pythonProject(['POETRY_VIRTUALENVS_IN_PROJECT=1 poetry install'], POETRY)],
])('%s: in the sandbox, a reused or copied worktree gives the check result of a fresh one', async (_, subject) => {
  const [runs, always] = [Number(process.env.WAVE_TEST_RUNS ?? 0), Object.keys(subject.changes).slice(1)];
  await expectCopiesLikeFresh(subject, always, runs, { sandbox: { enabled: true } });
});
