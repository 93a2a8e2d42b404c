import { existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { RESULTS } from '../adapters/agents/support.js';
import { agents, MODEL_KEY, REAL_EXECUTORS, startModel } from '../support/model.js';
import { createSandbox, until } from '../support/sandbox.js';

/** Saves a key with Gemini CLI's own code, as its login dialog does. */
async function logIn(box) {
  const bundle = join(agents, 'node_modules/@google/gemini-cli/bundle');
  const core = readdirSync(bundle).find((name) => name.startsWith('dist-'));
  const save = `import('${join(bundle, core)}').then((core) => core.saveApiKey('${MODEL_KEY}')).then(() => process.exit())`;
  await execa(process.execPath, ['-e', save], {
    env: { ...box.env, GEMINI_FORCE_FILE_STORAGE: 'true' },
    extendEnv: false,
  });
  const settings = { security: { auth: { selectedType: 'gemini-api-key' } }, model: { name: 'gemini-2.5-pro' } };
  await box.write(join(box.env.HOME, '.gemini/settings.json'), JSON.stringify(settings));
}

test('with only Gemini CLI and no configuration, a sentence becomes a PR, through a kill and a word', async () => {
  const box = await createSandbox({ files: { 'README.md': '# Shop\n' } });
  let isKilled = false;
  const model = await startModel(async ({ prompt, outputs }) => {
    if (prompt.includes('You are the Reviewer'))
      return outputs.length ? { result: RESULTS.reviewer } : { run: 'cat hello.txt' };
    if (prompt.includes('Use cents')) return { result: RESULTS.worker };
    if (!outputs.length) return { run: 'echo first step | tee hello.txt' };
    await until(() => isKilled, 120);
    return { run: 'sleep 999' };
  });
  onTestFinished(model.stop);
  const bin = join(box.env.HOME, '.local/bin');
  mkdirSync(bin, { recursive: true });
  symlinkSync(REAL_EXECUTORS.gemini.command, join(bin, 'gemini'));
  const others = ['claude', 'codex', 'opencode'];
  const folders = box.env.PATH.split(delimiter).filter(
    (folder) => !others.some((name) => existsSync(join(folder, name))),
  );
  symlinkSync(process.execPath, join(bin, 'node'));
  Object.assign(box.env, { PATH: [bin, ...folders].join(delimiter), GOOGLE_GEMINI_BASE_URL: model.url });
  await logIn(box);

  expect((await box.wave('doctor')).stdout).toMatch(/^ok +Executors +found gemini\./m);
  const started = await box.wave('start', 'Add a greeting', '--yes', '--detach');
  expect(started.exitCode, started.stderr).toBe(0);
  await until(() => model.turns.length === 2, 120);
  const first = await box.workerPid();
  process.kill(first, 'SIGKILL');
  await until(async () => ![first, null].includes(await box.workerPid()), 120);
  isKilled = true;
  const [{ id }] = (await box.json('status')).value.rows;
  await until(async () => (await box.wave('logs', id)).stdout.includes('$ sleep 999'), 120);
  expect((await box.wave('tell', id, 'Use cents')).stdout).toContain('is interrupted');

  const { exitCode, value } = await box.json('wait');
  const [row] = value.rows;
  expect([exitCode, row.state, row.runs.map(({ agent, end }) => `${agent.executor} ${end}`)]).toEqual([
    0,
    'pr-created',
    ['gemini interrupted', 'gemini result', 'gemini result'],
  ]);
  // A second start would have asked the model again.
  expect(model.turns.map(({ outputs }) => outputs.length)).toEqual([0, 1, 2, 0, 1]);
  expect(model.turns[2].outputs[0]).toContain('first step');
  expect(row.costUsd).toBeCloseTo(5 * 0.00175, 4);
  const logs = (await box.wave('logs', id)).stdout;
  expect(logs.match(/^\$ .*/gm)).toEqual(['$ echo first step | tee hello.txt', '$ sleep 999', '$ cat hello.txt']);
  expect(logs).not.toContain('started again');
});
