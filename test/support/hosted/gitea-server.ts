import { spawn } from 'node:child_process';
import { closeSync, existsSync, openSync } from 'node:fs';
import { chmod, chown, copyFile, link, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { inject } from 'vitest';
import { THRIFTY_GO } from '../go.js';
import { until } from '../sandbox.js';
import { makeScratch } from '../scratch.js';
import { asUser, cachedTool, exclusively } from '../tools.js';
import { startLoopback } from './loopback.js';

const VERSION = '1.25.5';
const PASSWORD = 'a-password-for-tests';

async function install(folder: string) {
  const places = ['--root-prefix', join(folder, 'conda'), '--prefix', join(folder, 'conda', 'env')];
  await asUser('micromamba', [
    'create',
    '--yes',
    '--quiet',
    '--no-deps',
    ...places,
    '--channel',
    'conda-forge',
    `gitea=${VERSION}`,
  ]).catch((error) => {
    throw error.code === 'ENOENT'
      ? new Error('The tests need Gitea. Put micromamba on PATH, or name a gitea program in GITEA_BIN.')
      : error;
  });
  await rename(join(folder, 'conda', 'env', 'bin', 'gitea'), join(folder, 'gitea'));
  await rm(join(folder, 'conda'), { recursive: true });
}

/** Gitea refuses to run as root. */
async function account() {
  if (process.getuid?.() !== 0) return { name: userInfo().username, ids: {} };
  const id = async (flag: string) => Number((await execa('id', [flag, 'nobody'])).stdout);
  return { name: 'nobody', ids: { uid: await id('-u'), gid: await id('-g') } };
}

const settings = (folder: string, port: string) => `WORK_PATH = ${folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[repository]
ROOT = ${folder}/repositories
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$1000$50
[indexer]
ISSUE_INDEXER_TYPE = db
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[log]
LEVEL = Warn
`;

export const giteaProgram = async () =>
  process.env.GITEA_BIN ?? join(await cachedTool(`gitea-${VERSION}`, install), 'gitea');

async function send(url: string, headers: Record<string, string>, method: string, path: string, body?: object) {
  const response = await fetch(`${url}/api/v1${path}`, {
    method,
    headers: { ...headers, 'content-type': 'application/json' },
    body: JSON.stringify(body),
  });
  const text = await response.text();
  if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
  return text ? JSON.parse(text) : null;
}

/** It runs until its folder is removed. */
async function launch(folder: string) {
  const installed = await giteaProgram();
  // Another account cannot reach this user's cache.
  const program = join(folder, 'gitea');
  await link(installed, program).catch(() => copyFile(installed, program));
  const spare = await startLoopback(() => ({ status: 503 }));
  spare.close();
  const { url } = spare;
  const ini = join(folder, 'app.ini');
  await writeFile(ini, settings(folder, new URL(url).port));
  const { name, ids } = await account();
  if (ids.uid) for (const path of [folder, ini]) await chown(path, ids.uid, ids.gid);

  const env = { PATH: process.env.PATH, HOME: folder, USER: name, ...THRIFTY_GO };
  const log = join(folder, 'web.log');
  const output = openSync(log, 'a');
  const web = spawn(program, ['--config', ini, 'web'], {
    cwd: folder,
    env,
    ...ids,
    detached: true,
    stdio: ['ignore', output, output],
  });
  web.unref();
  closeSync(output);
  await until(async () => {
    if (web.exitCode !== null) throw new Error(`Gitea did not start:\n${await readFile(log, 'utf8')}`);
    return (await fetch(`${url}/api/healthz`).catch(() => null))?.ok;
  });
  const admin = [
    '--admin',
    '--username',
    'acme',
    '--email',
    'acme@example.com',
    '--password',
    PASSWORD,
    '--must-change-password=false',
  ];
  await execa(program, ['--config', ini, 'admin', 'user', 'create', ...admin], {
    cwd: folder,
    env,
    extendEnv: false,
    ...ids,
  });

  const tokenOf = async (user: string, scopes: string[]): Promise<string> =>
    (
      await send(url, { authorization: `Basic ${btoa(`${user}:${PASSWORD}`)}` }, 'POST', `/users/${user}/tokens`, {
        name: 'tests',
        scopes,
      })
    ).sha1;
  const adminToken = await tokenOf('acme', ['all']);
  for (const username of ['bot', 'colleague', 'stranger', 'lint-bot'])
    await send(url, { authorization: `token ${adminToken}` }, 'POST', '/admin/users', {
      username,
      email: `${username}@example.com`,
      password: PASSWORD,
      must_change_password: false,
    });
  return { url, folder, adminToken, token: await tokenOf('bot', ['write:repository', 'write:issue']) };
}

function clientOf(server: Awaited<ReturnType<typeof launch>>) {
  const { url, adminToken } = server;
  const call = (method: string, path: string, body?: object, sudo = 'acme') =>
    send(url, { authorization: `token ${adminToken}`, sudo }, method, path, body);

  /** Submits a form as the administrator's browser would, for what the API cannot do. */
  async function submit(path: string, fields: Record<string, string>) {
    const cookies = new Map<string, string>();
    async function visit(to: string, form?: object) {
      const response = await fetch(`${url}${to}`, {
        redirect: 'manual',
        headers: { cookie: [...cookies].map((pair) => pair.join('=')).join('; ') },
        ...(form && { method: 'POST', body: new URLSearchParams({ ...form, _csrf: cookies.get('_csrf') ?? '' }) }),
      });
      for (const line of response.headers.getSetCookie()) cookies.set(...(line.split(/[=;]/, 2) as [string, string]));
      const text = await response.text();
      if (response.status >= 400) throw new Error(`${to}: ${response.status} ${text.slice(0, 200)}`);
    }
    await visit('/user/login', { user_name: 'acme', password: PASSWORD });
    await visit('/user/settings');
    await visit(path, fields);
  }
  return { ...server, call, submit };
}

/**
 * The real Gitea that a run's tests share, each in repositories of its own. It has five accounts.
 * `acme` is its administrator, and `bot` is Wave, with just the documented scopes.
 */
export function sharedGitea() {
  const scratch = inject('scratch');
  const record = join(scratch, 'gitea.json');
  return exclusively(record, async () => {
    if (!existsSync(record)) {
      // Gitea's account must be able to reach its folder.
      await chmod(scratch, 0o711);
      await writeFile(record, JSON.stringify(await launch(makeScratch(scratch))));
    }
    return clientOf(JSON.parse(await readFile(record, 'utf8')));
  });
}
