import { chmod, mkdir, readdir, rm, symlink } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { findLeaks, foreseeLeaks } from '../../adapters/worktrees/check/leaks/leaks.js';
import { pythonPackage } from '../support/projects.js';
import { createSandbox, createWaveBox } from './support/box.js';

const checking = (...commands: string[]) => ({ verify: { profiles: [{ commands }] } });
const faults = async (box, ...flags: string[]) =>
  (await box.json('doctor', ...flags)).value.findings
    .filter(({ status }) => status === 'fault')
    .map(({ message }) => message);

async function refusal(box) {
  const { exitCode, value } = await box.start('--allow-red');
  expect([exitCode, box.calls('A')], JSON.stringify(value)).toEqual([2, []]);
  return value.error;
}

test("an active environment with an editable install of the user's checkout is refused, however Python is reached", async () => {
  const { files, env } = await pythonPackage();
  const more = { Makefile: 'PY ?= python3\ntest:\n\t$(PY) -m unittest\n', 'run.sh': 'python -m unittest\n' };
  const box = await createWaveBox(
    { A: { lines: ['Check: `python -c "import shop"`'] } },
    { files: { ...files, ...more }, env },
  );
  const venv = join(box.env.HOME, 'venv');
  const sh = (command: string) => execa('sh', ['-c', command], { cwd: box.root, env: box.env, extendEnv: false });
  await sh(`python3 -m venv ${venv} && ${venv}/bin/pip install --no-build-isolation -e .`);
  Object.assign(box.env, { VIRTUAL_ENV: venv, PATH: `${venv}/bin${delimiter}${box.env.PATH}` });

  const cause = /`python -c "import shop"` would import your checkout.*shop\.pth.*python3 -m venv \.venv/;
  expect(await refusal(box)).toMatch(cause);
  expect(await faults(box)).toEqual([expect.stringMatching(cause)]);

  await box.write(join(venv, 'bin/pytest'), `#!${venv}/bin/python\n`);
  await chmod(join(venv, 'bin/pytest'), 0o755);
  const refused = async (checks: string[], setup: string[] = []) =>
    (await foreseeLeaks(box.root, setup, checks)).map((leak) => /`(.*?)` would/.exec(leak)?.[1]);
  const shared = [
    'make test',
    'sh run.sh',
    'A=1 pytest',
    'poetry run pytest',
    'uv run --active pytest',
    './tools/backend.py',
    `. ${venv}/bin/activate && python -V`,
  ];
  const own = [
    'test -s a',
    '. .venv/bin/activate && make test',
    '.venv/bin/python -m unittest',
    'PATH=$PWD/.venv/bin:$PATH pytest',
    'uv run pytest',
    'ruff check',
  ];
  expect(await refused([...shared, ...own], ['python3 -m venv .venv', '.venv/bin/pip install -e .'])).toEqual(shared);

  const site = join(venv, 'lib', (await readdir(join(venv, 'lib')))[0], 'site-packages');
  await rm(join(site, 'shop.pth'));
  const records = {
    '__editable___shop_finder.py': `MAPPING = {'shop': '${box.root}/src/shop'}`,
    'shop.egg-link': `${box.root}/src\n.`,
  };
  for (const [name, text] of Object.entries(records)) {
    await box.write(join(site, name), text);
    expect(await refused(['make test'])).toEqual(['make test']);
    await box.write(join(site, name), text.replace(box.root, `${box.root}-other`));
  }
  const installs = ['pip install -e ".[test]"', 'poetry install'];
  expect(await refused(shared, [...installs, 'pip install -r ./requirements.txt'])).toEqual(installs);

  const copy = join(box.env.HOME, 'copy');
  await box.write(join(copy, '.venv/lib/site-packages/shop.pth'), `${box.root}/src`);
  expect(await findLeaks(box.root, copy)).toEqual([
    expect.stringContaining('shop.pth makes Python import your checkout'),
  ]);
});

test("paths that lead into the user's checkout, or out of the repository, are named", async () => {
  const box = await createSandbox({
    embedded: true,
    files: {
      '.gitignore': '.env\n',
      '.env': '',
      'src/a.js': '',
      'examples/package.json': '{ "dependencies": { "a": "file:../.." } }',
      'web/package.json': '{ "dependencies": { "in": "file:../src", "out": "link:../../ui" } }',
      'Cargo.toml': '[lib]\npath = "a.rs"\n[target.x.dependencies]\nb = { path = "../b" }',
      'go.mod': 'replace example.com/c => ../c\n// replace example.com/d => ../d\n',
      'pyproject.toml': '[tool.uv.sources]\ne = { path = "../e" }',
    },
  });
  const { root } = box;
  await box.write('package.json', JSON.stringify({ scripts: { lint: `eslint ${root}/src` } }));
  await symlink(root, `${root}-alias`);
  const named = [
    `cd ${root} && ls`,
    `X=a:${root}/src ls`,
    `cc -I${root}-alias/src`,
    `sh -c 'cat "${root}/src/a.js"'`,
    'npm run lint',
  ];
  const harmless = [`cp ${root}/.env .`, `ls ${root}-other ${root}/.git /tmp`, `ls src${root}`];
  const leaks = await foreseeLeaks(root, ['npm ci'], [...named, ...harmless]);
  expect(leaks.map((leak) => /`(.*)` names/.exec(leak)?.[1] ?? leak.split(',')[0])).toEqual([
    ...named,
    'web/package.json depends on ../../ui',
  ]);

  await symlink(join(root, 'src'), join(root, 'absolute'));
  await symlink('src', join(root, 'relative'));
  await box.commit();
  expect((await foreseeLeaks(root, ['uv sync'], ['cargo test', 'go test'])).map((leak) => leak.split(',')[0])).toEqual([
    'Cargo.toml depends on ../b',
    'go.mod depends on ../c',
    'pyproject.toml depends on ../e',
    `absolute is a link to ${root}/src`,
  ]);
});

test('--try times each command, and it and the start refuse a set-up that links to the checkout', async () => {
  const files = {
    'ui/package.json': '{ "name": "ui", "version": "1.0.0" }',
    'package.json': '{}',
    '.gitignore': 'node_modules\n',
  };
  const box = await createWaveBox(
    { A: {} },
    { files, config: { worktree: { setup: ['touch made'] }, ...checking('echo no; false', 'test -e made') } },
  );
  const { exitCode, stdout } = await box.wave('doctor', '--try');
  expect(stdout).toMatch(
    /ok +Set-up +[\d.]+ s {2}touch made\nfault +Check +[\d.]+ s {2}echo no; false\n +no\n.*\n +That is on trunk.*\nok +Check +[\d.]+ s {2}test -e made/,
  );
  expect([exitCode, await box.git('status', '--porcelain')]).toEqual([1, '']);

  Object.assign(box.env, {
    npm_config_prefix: join(box.env.HOME, 'npm'),
    npm_config_offline: 'true',
    npm_config_update_notifier: 'false',
  });
  await mkdir(join(box.env.HOME, 'npm/lib'), { recursive: true });
  await execa('npm', ['link'], { cwd: join(box.root, 'ui'), env: box.env, extendEnv: false });
  await box.configure({ worktree: { setup: ['npm link ui'] } });
  const cause = `node_modules/ui is a link to ${box.root}/ui`;
  expect(await faults(box, '--try')).toEqual([expect.stringContaining(cause)]);
  expect(await refusal(box)).toContain(cause);
});

test('a checkout that cannot be made is refused, with no set-up or check to try', async () => {
  const box = await createWaveBox({ A: {} }, { files: { 'a/.gitattributes': '*.bin filter=vault\n', 'a/b.bin': 'x' } });
  expect(await faults(box)).toEqual([]);
  for (const [key, value] of Object.entries({ clean: 'cat', smudge: 'no-such-vault', required: 'true' }))
    await box.git('config', `filter.vault.${key}`, value);
  expect(await faults(box)).toEqual([expect.stringContaining('vault')]);
  expect(await refusal(box)).toContain('vault');
});

test('a locked git-crypt and an LFS that is not set up are refused, each with a way to go without', async () => {
  const box = await createWaveBox(
    { A: {} },
    { files: { '.gitattributes': '*.bin filter=lfs\n*.key filter=git-crypt\n', 'a.bin': 'x' } },
  );
  expect(await faults(box)).toEqual([
    expect.stringMatching(/^a\.bin is in Git LFS.*git config filter\.lfs\.smudge cat$/),
  ]);
  await box.git('config', 'filter.lfs.smudge', 'cat');
  await box.git('crypt', 'init');
  await box.write('a.key', 'secret');
  await box.commit();
  expect(await faults(box)).toEqual([]);
  await box.git('crypt', 'lock');
  expect(await refusal(box)).toMatch(/^a\.key is encrypted.*git-crypt unlock/);
});
