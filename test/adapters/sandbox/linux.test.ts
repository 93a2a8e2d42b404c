// Bubblewrap's command, tried from inside, and git's commands that share one sandbox.

import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { outputTail } from '../../../adapters/processes/output.js';
import { runDurably } from '../../../adapters/processes/runner.js';
import { gitIn } from '../../../adapters/worktrees/make/worktree-git.js';
import { worktreePolicy } from '../../../adapters/worktrees/make/worktree-policy.js';
import { until } from '../../support/sandbox.js';
import { createBench } from '../worktrees/bench.js';

async function containedRow() {
  const bench = await createBench();
  const row = await bench.row({ config: { sandbox: {} } });
  const worktree = await row.open();
  let runs = 0;
  async function run(script: string, more = {}) {
    const policy = await worktreePolicy(row.workspace, worktree);
    for (const [access, paths] of Object.entries(more)) policy[access].push(...paths);
    const dir = join(row.workspace.place.runs, `${++runs}`);
    const spec = { dir, command: ['sh', '-c', script], cwd: worktree.dir, checkout: bench.root, minutes: 1 };
    await runDurably({ ...spec, sandbox: policy }, row.workspace.watch);
    return outputTail(dir, 4000);
  }
  return { bench, row, worktree, run, here: gitIn(row.workspace, worktree) };
}

test('the nearest rule above a path decides, and a link in a writable folder opens nothing', async () => {
  const { bench, worktree, run } = await containedRow();
  const at = (path: string) => bench.outside(`outer/${path}`);
  const files = ['read', 'key', 'shut/file', 'shut/open/file', 'rw/file', 'rw/key', '../other/file'];
  for (const file of files) await bench.write(at(file), 'planted');
  symlinkSync(bench.outside('other'), join(worktree.dir, 'link'));
  const link = join(worktree.dir, 'link');
  const rules = {
    read: [at(''), at('shut/open'), link],
    hide: [at('key'), at('shut'), at('rw/key')],
    write: [at('rw'), link],
  };
  const script = `for file in ${files.map(at).join(' ')} link/file; do grep -qs planted $file && printf r; (echo more >> $file) 2>/dev/null; printf ,; done`;

  expect((await run(script, rules)).trim()).toBe('r,,,r,r,,,,');
  expect(files.filter((file) => readFileSync(at(file), 'utf8') !== 'planted')).toEqual(['rw/file']);
});

test('what is hidden in a writable folder cannot be moved out of its rule, and may be a link', async () => {
  const { bench, run } = await containedRow();
  const at = (path: string) => bench.outside(`cache/${path}`);
  for (const file of ['a/b/token', 'a/key', 'dotfiles/settings']) await bench.write(at(file), 'planted');
  symlinkSync('dotfiles/settings', at('settings'));
  const rules = { write: [at('')], hide: [at('a/b/token'), at('a/key'), at('settings')] };

  await run(`cd ${at('')}; mv a/b a/c; mv a x; mv dotfiles y; echo > a/b/made`, rules);
  expect(await run(`cd ${at('')}; grep -rs planted .; ls a/b`, rules)).toBe('made\ntoken');
});

const commandLines = () =>
  readdirSync('/proc').map((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8');
    } catch {
      return '';
    }
  });

test("a program has no capability, and the proxy's login is in no command line", async () => {
  const { worktree, run } = await containedRow();
  const noted = join(worktree.dir, 'proxy');
  const script =
    'grep CapEff /proc/self/status; echo $HTTP_PROXY > draft; mv draft proxy; while [ -e proxy ]; do sleep 0.05; done';
  const running = run(script);
  await until(() => existsSync(noted));
  const { password } = new URL(readFileSync(noted, 'utf8'));
  expect(password).toMatch(/^\w{32}$/);
  expect(commandLines().filter((line) => line.includes(password))).toEqual([]);
  await run('rm proxy');
  expect(await running).toMatch(/CapEff:\s+0+$/m);
});

test('the proxy refuses a host that is not listed, by HTTP and by SOCKS', async () => {
  const { run } = await containedRow();
  const ask = (proxy: string) => `curl -sS -o /dev/null -w '%{http_code} ' -x "$${proxy}" http://unlisted.invalid 2>&1`;
  expect(await run(`${ask('HTTP_PROXY')}; ${ask('FTP_PROXY')}`)).toMatch(/^403 .*SOCKS5/s);
});

const shell = (script: string) => ['-c', `alias.run=!${script}`, 'run'];

test('git commands that are asked for together share a sandbox and run in order, until one fails', async () => {
  const { here, worktree } = await containedRow();
  // Each sandbox has a /tmp of its own.
  const together = await Promise.all([
    here.git(shell('sleep 0.2; cat > /tmp/note'), { input: 'a\0b\\n\n' }),
    here.run(shell('echo no >&2; exit 3'), { expect: [3] }),
    here.run(shell('cat /tmp/note')),
  ]);
  expect(together).toEqual([
    '',
    { exitCode: 3, stdout: '', stderr: 'no\n' },
    { exitCode: 0, stdout: 'a\0b\\n\n', stderr: '' },
  ]);
  await expect(here.git(shell('cat /tmp/note'))).rejects.toThrow('No such file');

  const ends = await Promise.allSettled([here.git(['log', 'nothing']), here.git(shell('touch ran'))]);
  expect(ends.map(({ reason }) => reason.message)).toEqual([0, 1].map(() => expect.stringMatching(/^git log failed/)));
  expect(existsSync(join(worktree.dir, 'ran'))).toBe(false);
});

test('what a hook leaves running is gone by the time git answers', async () => {
  const { here } = await containedRow();
  const seconds = `600.${process.pid}`;
  await here.git(shell(`env -i setsid sleep ${seconds} </dev/null >/dev/null 2>&1 & sleep 0.1`));
  expect(commandLines().filter((line) => line === `sleep\0${seconds}\0`)).toEqual([]);
});

/** Puts a program first on PATH, in a folder that only the whole sandbox shows. */
async function install(bench, name: string, script: string) {
  const path = bench.outside(`tools/${name}`);
  await bench.write(path, `#!/bin/sh\n${script}\n`);
  chmodSync(path, 0o755);
  vi.stubEnv('PATH', `${bench.outside('tools')}:/usr/bin:${process.env.PATH}`);
  onTestFinished(() => vi.unstubAllEnvs());
  return path;
}

test('git with no hook or filter gets no tool, proxy, variable or pipe of ours', async () => {
  const bench = await createBench();
  const tool = await install(bench, 'tool', 'echo tool');
  vi.stubEnv('PASSED_IN', 'planted');
  const row = await bench.row({ config: { sandbox: { env: ['PASSED_IN'] } } });
  const here = gitIn(row.workspace, await row.open());
  const look = `${tool}; ls ${bench.root}/.git/config; touch ${bench.root}/.git/objects/made; echo $PASSED_IN \${HTTP_PROXY:+proxy}`;
  const seen = async () => (await here.git(shell(`(${look}) 2>/dev/null | xargs`))).trim();

  expect(await seen()).toBe('');
  const held = await here.git(shell('ls -l /proc/1/fd'));
  expect([held.includes('pipe:'), held.includes('socket:')]).toEqual([true, false]);
  await here.run(['config', 'filter.own.clean', 'tool']);
  expect(await seen()).toBe('tool planted proxy');
  expect(existsSync(join(bench.root, '.git/objects/made'))).toBe(false);
});

test.each([
  ['hooks/pre-commit', ''],
  ['identity.config', '[core]\n\thooksPath = .husky'],
  ['inherited.config', '[merge "own"] driver = "tool"'],
  ['inherited.config', '[filter "lfs"] clean = "tool"'],
  ['config', '[include] path = "inherited.config"\n[include] path = "more"'],
  ['modules/lib/config', ''],
])('git gets the tools once its %s holds %j', async (file, text) => {
  const { bench, here } = await containedRow();
  await install(bench, 'tool', 'echo tool');
  await bench.write(join(here.gitDir, file), text);
  expect(await here.git(shell('tool'))).toBe('tool');
});

test('git that prints without end, or never answers, is ended', async () => {
  const { here } = await containedRow();
  const seconds = `601.${process.pid}`;
  await expect(here.git(shell(`trap '' PIPE; yes; sleep ${seconds}`))).rejects.toThrow('printed too much');
  await expect(here.git(shell(`sleep ${seconds}`), { minutes: 0.01 })).rejects.toThrow('did not finish');
  expect(commandLines().filter((line) => line === `sleep\0${seconds}\0`)).toEqual([]);
});

test('nothing runs where socat does not start', async () => {
  const { bench, run } = await containedRow();
  await install(bench, 'socat', 'exit 1');
  expect(await run('echo ran')).toBe('bwrap: socat does not start in the sandbox');
});
