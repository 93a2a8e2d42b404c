import { chown, copyFile, link, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { until } from '../sandbox.js';
import { makeScratch, removeScratch } from '../scratch.js';
import { cachedTool } from '../tools.js';
import { startLoopback } from './loopback.js';

const VERSION = '1.25.5';
const PASSWORD = 'a-password-for-tests';

export type GiteaServer = Awaited<ReturnType<typeof startGiteaServer>>;

async function install(folder: string) {
  const places = ['--root-prefix', join(folder, 'conda'), '--prefix', join(folder, 'conda', 'env')];
  await execa('micromamba', [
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
[indexer]
ISSUE_INDEXER_TYPE = db
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[log]
LEVEL = Warn
`;

/** A real Gitea with five accounts. `acme` is its administrator, and `bot` is Wave, with just the documented scopes. */
export async function startGiteaServer() {
  const installed = process.env.GITEA_BIN ?? join(await cachedTool(`gitea-${VERSION}`, install), 'gitea');
  const folder = makeScratch();
  const stop = () => removeScratch(folder);
  process.once('exit', stop);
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

  const env = { PATH: process.env.PATH, HOME: folder, USER: name };
  const gitea = (args: string[], options = {}) =>
    execa(program, ['--config', ini, ...args], { cwd: folder, env, extendEnv: false, ...ids, ...options });
  const log = join(folder, 'web.log');
  const web = gitea(['web'], { reject: false, stdout: { file: log }, stderr: { file: log, append: true } });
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
  await gitea(['admin', 'user', 'create', ...admin]);

  async function send(headers: Record<string, string>, method: string, path: string, body?: object) {
    const response = await fetch(`${url}/api/v1${path}`, {
      method,
      headers: { ...headers, 'content-type': 'application/json' },
      body: JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
    return text ? JSON.parse(text) : null;
  }
  const tokenOf = async (user: string, scopes: string[]): Promise<string> =>
    (
      await send({ authorization: `Basic ${btoa(`${user}:${PASSWORD}`)}` }, 'POST', `/users/${user}/tokens`, {
        name: 'tests',
        scopes,
      })
    ).sha1;
  const adminToken = await tokenOf('acme', ['all']);
  const call = (method: string, path: string, body?: object, sudo = 'acme') =>
    send({ authorization: `token ${adminToken}`, sudo }, method, path, body);
  for (const username of ['bot', 'colleague', 'stranger', 'lint-bot'])
    await call('POST', '/admin/users', {
      username,
      email: `${username}@example.com`,
      password: PASSWORD,
      must_change_password: false,
    });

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
  return {
    url,
    folder,
    call,
    submit,
    adminToken,
    token: await tokenOf('bot', ['write:repository', 'write:issue']),
    stop,
  };
}
