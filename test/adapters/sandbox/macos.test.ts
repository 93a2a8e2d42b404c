// Seatbelt's profile, as the library writes it for macOS. A stand-in for sandbox-exec is not possible, so its rules are read.

import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, expect, test } from 'vitest';
import { builtFile } from '../../../worker/home/files.js';
import { becomeUser } from './support.js';

const SCRIPT = `
  Object.defineProperty(process, 'platform', { value: 'darwin' });
  const load = (path) => import(process.argv[1] + '/' + path);
  const { worktreePolicy } = await load('adapters/worktrees/make/worktree-policy.js');
  const { contain } = await load('adapters/processes/sandbox/runtime.js');
  const { Config } = await load('domain/config/config.js');
  const { place, dir, sandbox } = JSON.parse(process.argv[2]);
  const policy = await worktreePolicy({ place, config: Config.parse({ sandbox }) }, { dir });
  console.log(JSON.stringify({ policy, ...(await contain(policy, ['true'], dir)) }));
  process.exit();`;
const NETSTAT = `#!/bin/sh
cat <<END
Proto Recv-Q Send-Q  Local Address          Foreign Address        (state)
tcp4       0      0  127.0.0.1.7233         *.*                    LISTEN
tcp46      0      0  *.5432                 *.*                    LISTEN
tcp4       0      0  127.0.0.1.50000        127.0.0.1.7233         ESTABLISHED
END`;

let [home, row, profile, temporary] = ['', '', '', ''];

beforeAll(async () => {
  const files = ['Library/Keychains/login.keychain-db', '.zshrc', 'code/notes', '.nvm/v1/bin/node', '.nvm/.npmrc'];
  ({ home } = becomeUser({ ...Object.fromEntries(files.map((name) => [name, ''])), 'bin/netstat': NETSTAT }));
  const [root, state] = [join(home, "code/Bo's shop"), join(home, "Bo's state")];
  row = join(state, 'waves/w/A');
  for (const folder of ['worktree', 'worktree.git', 'tmp', '../B/worktree'])
    mkdirSync(join(row, folder), { recursive: true });
  symlinkSync('.nvm/v1', join(home, 'current'));
  await execa('git', ['init', '--quiet', root]);
  const place = { root, home: root, dir: row, scratch: join(row, 'scratch') };
  const sandbox = { read: ['~/code'], network: ['localhost:5432'] };
  const given = JSON.stringify({ place, dir: join(row, 'worktree'), sandbox });
  const env = {
    WAVE_HOME: state,
    TMPDIR: join(home, '..'),
    PATH: `${home}/bin:${home}/current/bin:${process.env.PATH}`,
  };
  const { stdout } = await execa(process.execPath, ['--input-type=module', '-e', SCRIPT, builtFile('.'), given], {
    env,
    cwd: join(row, 'tmp'),
  });
  const { policy, command } = JSON.parse(stdout);
  // The shell splits the command as it would there, and prints the words.
  const words = (await execa('sh', ['-c', `printf '%s\\0' ${command[2]}`])).stdout.split('\0');
  profile = words[words.indexOf('/usr/bin/sandbox-exec') + 2];
  temporary = policy.env.TMPDIR;
});

/** The last rule for the operation that matches the path decides. */
function may(operation: string, path: string) {
  const covers = (name) => name === operation || (name.endsWith('*') && operation.startsWith(name.slice(0, -1)));
  const matches = ([, kind, quoted]) =>
    kind === 'literal' ? path === JSON.parse(quoted) : `${path}/`.startsWith(`${JSON.parse(quoted)}/`);
  const applying = profile.split(/^(?=\((?:allow|deny) )/m).filter((rule) => {
    const [, names = '', rest] = /^\(\w+ ([^()]*)(.*)/s.exec(rule) ?? [];
    const filters = [...(rest ?? '').matchAll(/\((subpath|literal) ("(?:[^"\\]|\\.)*")\)/g)];
    return names.split(/\s+/).some(covers) && (rest.startsWith(')') || filters.some(matches));
  });
  return applying.at(-1)?.startsWith('(allow') ?? false;
}

test('a row reads and writes its own folders, and reads its tools and objects', () => {
  const own = ['worktree/a', 'worktree.git/HEAD', 'worktree.cache/a', 'scratch/a'].map((name) => join(row, name));
  for (const path of [...own, join(temporary, 'a')])
    expect([may('file-read-data', path), may('file-write-data', path)], path).toEqual([true, true]);
  const tools = ['.nvm/v1/bin/node', 'current', 'code/notes', "code/Bo's shop/.git/objects/pack"].map((name) =>
    join(home, name),
  );
  for (const path of [...tools, '/usr/bin/git'])
    expect([may('file-read-data', path), may('file-write-data', path)], path).toEqual([true, false]);
});

test('it reads nothing else of the home, and cannot swap its worktree for a link', () => {
  const hidden = ['Library/Keychains/login.keychain-db', '.zshrc', '.nvm/.npmrc', "code/Bo's shop/.git/config"].map(
    (name) => join(home, name),
  );
  expect([...hidden, join(row, '../B/worktree/a')].filter((path) => may('file-read-data', path))).toEqual([]);
  expect(['worktree', 'worktree/a'].map((name) => may('file-write-unlink', join(row, name)))).toEqual([false, true]);
});

test('it has TLS for Go, pseudo-terminals, its own Unix sockets, and no server that was already there', () => {
  expect(profile).toContain('(global-name "com.apple.trustd.agent")');
  expect(profile).toContain('(allow pseudo-tty)');
  const sockets = profile.match(/(?<=^\(allow network-outbound \(remote unix-socket ).*(?=\)\)$)/gm);
  const folders = [
    ...['worktree', 'worktree.git', 'worktree.cache', 'scratch'].map((name) => join(row, name)),
    temporary,
  ];
  expect(sockets).toEqual(folders.map((path) => `(subpath ${JSON.stringify(path)})`));
  expect(profile.match(/^\(\w+ network-outbound \(remote ip "localhost:(\*|7233|5432|50000)"/gm)).toEqual([
    '(allow network-outbound (remote ip "localhost:*"',
    '(deny network-outbound (remote ip "localhost:7233"',
  ]);
});
