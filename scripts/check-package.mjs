// Installs Wave outside this checkout, as users do, and runs a wave with each copy: npm run check-package
// It needs the npm registry. The copies from git are the last commit, without uncommitted changes.
import assert from 'node:assert/strict';
import { cp, mkdir, mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';

const checkout = join(import.meta.dirname, '..');
// A space, since users' folders have them.
const scratch = await mkdtemp(join(tmpdir(), 'wave package-'));
// What `npm run` adds would point the installs back at this checkout or silence them, and Temporal's settings would
// lead to the user's server.
const inherited = Object.entries(process.env).filter(
  ([name]) => !/^(npm_config_((local_)?prefix|loglevel)|TEMPORAL_)/.test(name),
);
const env = {
  ...Object.fromEntries(inherited),
  WAVE_HOME: join(scratch, 'state'),
  TEMPORAL_CONFIG_FILE: join(scratch, 'none.toml'),
};
const run = execa({ env, extendEnv: false, cwd: scratch });
const QUIET = ['--no-audit', '--no-fund'];

const GIT_URL = pathToFileURL(checkout).href;

const commandIn =
  (prefix, cwd) =>
  async (...args) =>
    JSON.parse((await run({ cwd })(join(prefix, 'bin/wave'), [...args, '--json'])).stdout);

/** What a user does, on the sample project and with the scripted agent that this copy ships. */
async function checkMainJob(prefix) {
  const examples = join(prefix, 'lib/node_modules/wave-runner/examples');
  const cwd = await mkdtemp(join(scratch, 'cart-'));
  const wave = commandIn(prefix, cwd);
  const git = async (...args) => (await run({ cwd })('git', args)).stdout;
  await cp(join(examples, 'demo'), cwd, { recursive: true });
  await git('init', '--initial-branch=main');
  const identity = { 'user.name': 'Test', 'user.email': 'test@example.com', 'commit.gpgsign': 'false' };
  for (const setting of Object.entries(identity)) await git('config', ...setting);
  await git('add', '--all');
  await git('commit', '--message', 'Add the cart');

  const { checks, skill } = await wave('init', '--skill');
  assert.deepEqual([checks, skill.written.length], [['npm test'], 2]);
  const file = join(cwd, 'wave.config.json');
  const executors = {
    default: 'custom',
    custom: { command: [process.execPath, join(examples, 'demo-agent/agent.mjs')] },
  };
  await writeFile(file, JSON.stringify({ ...JSON.parse(await readFile(file, 'utf8')), executors }));
  try {
    await wave('start', 'PLAN.md', '--limit', '3', '--yes');
    const { rows } = await wave('land');
    assert.deepEqual(
      rows.map(({ state }) => state),
      ['landed', 'landed', 'landed'],
    );
    assert.match(await git('ls-tree', '-r', '--name-only', 'main'), /src\/receipt\.js/);
    assert.equal((await wave('replay', (await wave('trace')).path)).ok, true);
  } finally {
    await wave('down');
  }
}

async function fromTarball() {
  await run({ cwd: checkout })('npm', ['pack', '--pack-destination', scratch]);
  const tarball = (await readdir(scratch)).find((file) => file.endsWith('.tgz'));
  const prefix = join(scratch, 'from-tarball');
  await run('npm', ['install', '--global', '--prefix', prefix, ...QUIET, join(scratch, tarball)]);
  await checkMainJob(prefix);
}

async function globallyFromGit() {
  const prefix = join(scratch, 'from-git');
  const install = (args) => run({ env: { ...env, npm_config_prefix: prefix } })('npm', [...args, ...QUIET]);
  await assert.rejects(install(['install', '--global', `git+${GIT_URL}`]), /add a flag: .* --install-links/);
  const [, typed] = /^npm (install .*)$/m.exec(await readFile(join(checkout, 'docs/tutorial.md'), 'utf8'));
  await install(typed.split(' ').map((word) => word.replace('URL', GIT_URL)));
  await checkMainJob(prefix);
}

async function checkDemo(wave) {
  try {
    const { rows } = JSON.parse((await run(wave, ['demo', '--yes', '--json'])).stdout);
    assert.deepEqual([...new Set(rows.map(({ state }) => state))], ['landed']);
  } finally {
    for (const demo of await readdir(join(env.WAVE_HOME, 'demos')).catch(() => [])) {
      await run({ cwd: join(env.WAVE_HOME, 'demos', demo) })(wave, ['down']);
    }
  }
}

async function intoProjectFromGit() {
  const cwd = join(scratch, 'project');
  await mkdir(cwd);
  await writeFile(join(cwd, 'package.json'), '{ "type": "module" }');
  await run({ cwd })('npm', ['install', ...QUIET, `git+${GIT_URL}`]);
  await checkDemo(join(cwd, 'node_modules/.bin/wave'));

  const program = [
    "import { openProject, type Status, waveStatus } from 'wave-runner';",
    'export const status = async (): Promise<Status> => waveStatus(await openProject());',
    '// @ts-expect-error The types are there, and are not `any`.',
    'export const wrong = () => openProject(1);',
  ];
  await writeFile(join(cwd, 'use.ts'), program.join('\n'));
  await run({ cwd })(join(checkout, 'node_modules/.bin/tsc'), [
    '--strict',
    '--skipLibCheck',
    '--module',
    'nodenext',
    'use.ts',
  ]);
  await run({ cwd })(process.execPath, ['use.js']);
}

try {
  console.log(`Node ${process.version}, npm ${(await run('npm', ['--version'])).stdout}, as ${userInfo().username}`);
  await fromTarball();
  console.log('Installed globally from npm pack: init, start and land work, and the trace replays.');
  await globallyFromGit();
  console.log('Installed globally from git, as the tutorial says: the same.');
  await intoProjectFromGit();
  console.log('Installed in a project from git: the demo runs, and the library loads with its types.');
} finally {
  await rm(scratch, { recursive: true, force: true });
}
