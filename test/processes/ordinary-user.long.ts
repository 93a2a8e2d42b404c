// Wave as most people have it: not root, with Node, Wave and the agents installed below the home, and no key set.

import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { packageFile } from '../../worker/home/files.js';
import { RESULTS } from '../adapters/agents/support.js';
import { agents, CLIS, MODELS, REAL_EXECUTORS, startModel } from '../support/model.js';
import { makeScratch, removeScratch } from '../support/scratch.js';
import { temporalBinary } from '../support/server.js';

const NOBODY = 65534;

test('each real agent delivers a row in the default sandbox, and reads nothing else of the home', async () => {
  const home = makeScratch();
  onTestFinished(() => removeScratch(home));
  const model = await startModel(({ prompt, outputs, cli }) => {
    const isReview = prompt.includes('You are the Reviewer');
    if (outputs.length) return { result: isReview ? RESULTS.reviewer : RESULTS.worker };
    return {
      run: isReview ? 'cat *.txt' : `{ id -u; command -v node; cat "$HOME/.zshrc"; } > ${cli}.txt 2>/dev/null; true`,
    };
  });
  onTestFinished(model.stop);
  const [root, prefix] = [join(home, 'shop'), join(home, '.nvm/versions/node/v20')];
  const files = {
    '.zshrc': 'export PASSWORD=planted',
    '.gitconfig': '[user]\nname = Test\nemail = test@example.com',
    'shop/package.json': '{ "scripts": { "test": "node --test" } }',
  };
  for (const folder of [root, join(prefix, 'bin'), join(prefix, 'lib/wave')]) mkdirSync(folder, { recursive: true });
  for (const [name, text] of Object.entries(files)) writeFileSync(join(home, name), text);
  const env = { ...model.environment(home), PATH: `${prefix}/bin:/usr/bin:/bin` };
  const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (user.uid) await execa('chown', ['-R', `${NOBODY}:${NOBODY}`, home]);

  const install = (from, to) =>
    execa('sh', ['-c', 'cp -Rl "$0" "$1" 2>/dev/null || { rm -rf "$1"; cp -R "$0" "$1"; }', from, join(prefix, to)]);
  const link = (name, to) => execa('ln', ['-s', `../lib/${to}`, join(prefix, 'bin', name)]);
  await install(process.execPath, 'bin/node');
  await install(await temporalBinary(), 'bin/temporal');
  await install(join(agents, 'node_modules'), 'lib/node_modules');
  await install(join(dirname(process.execPath), '../lib/node_modules/npm'), 'lib/node_modules/npm');
  for (const name of ['dist', 'examples', 'node_modules', 'package.json'])
    await install(packageFile(name), `lib/wave/${name}`);
  for (const cli of CLIS) await link(cli, relative(agents, REAL_EXECUTORS[cli].command));
  await link('npm', 'node_modules/npm/bin/npm-cli.js');
  await link('wave', 'wave/dist/client/cli/main.js');

  const run = execa({ ...user, cwd: root, env, extendEnv: false });
  await run('sh', [
    '-c',
    'git init --quiet -b main && wave init --adopt-existing && git add -A && git commit -qm Begin',
  ]);
  for (const cli of CLIS) {
    const flags = ['--name', cli, '--executor', cli, '--model', MODELS[cli], '--land', '--yes'];
    const { stderr } = await run('wave', ['start', `Add a file for ${cli}`, ...flags]);
    expect(stderr).toMatch(/Sandbox +on/);
    expect((await run('git', ['show', `main:${cli}.txt`])).stdout).toBe(
      `${user.uid ?? process.getuid()}\n${prefix}/bin/node`,
    );
  }
  await run('wave', ['down']);
});
