import { once } from 'node:events';
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { inflateRawSync } from 'node:zlib';
import { execa } from 'execa';
import { mavenSettings, PORT_MARK } from '../../../domain/config/sandbox/package-settings.js';
import { textOf } from '../../system/files.js';
import { allOnPath } from '../../system/path.js';
import { below, usersFolder } from './user-caches.js';

// Learns from each installed tool which hosts it uses by default. None of the project's code runs for that.

/** With these, a shim does not download the tool that it is asked about. */
const QUIET = { COREPACK_ENABLE_NETWORK: '0', RUSTUP_AUTO_INSTALL: '0', GOTOOLCHAIN: 'local' };
/** With these, a tool asks the proxy whatever the user has set, and soon. */
const DIRECTED = {
  CARGO_NET_OFFLINE: 'false',
  no_proxy: '',
  NO_PROXY: '',
  MAVEN_ARGS: '',
  MAVEN_OPTS: '-XX:TieredStopAtLevel=1',
};
const OPTIONS = { cwd: '/', env: QUIET, reject: false, timeout: 20_000, stdin: 'ignore' } as const;

const printed = async (program: string, ...args: string[]): Promise<string> =>
  (await execa(program, args, OPTIONS)).stdout ?? '';

/** Runs a tool in an empty folder, behind a proxy that forwards nothing, and returns where it first wanted to go. */
async function firstRequest(
  prepare: (folder: string, port: number) => Promise<[string, ...string[]]>,
): Promise<string> {
  const [folder, heard] = [await mkdtemp(join(tmpdir(), 'wave-hosts-')), new AbortController()];
  let address = '';
  const note = (url = ''): void => {
    address ||= url;
    heard.abort();
  };
  const proxy = createServer(({ url }) => note(url)).on('connect', ({ url }, socket) => {
    note(`https://${url}`);
    socket.destroy();
  });
  try {
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    const [program, ...args] = await prepare(folder, (proxy.address() as AddressInfo).port);
    const env = { ...QUIET, ...DIRECTED, CARGO_HOME: folder };
    await execa(program, args, { ...OPTIONS, cwd: folder, env, cancelSignal: heard.signal });
    return address;
  } finally {
    proxy.close().closeAllConnections();
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function maven(): Promise<string> {
  return firstRequest(async (folder, port) => {
    const settings = mavenSettings('', 'file:///dev/null', join(folder, 'repository'));
    await writeFile(join(folder, 'settings.xml'), settings.replaceAll(PORT_MARK, String(port)));
    return ['mvn', '--batch-mode', '--settings', 'settings.xml', 'a:a:1:a'];
  });
}

async function cargo(): Promise<string> {
  const index = await firstRequest(async (_, port) => [
    'cargo',
    'info',
    'a',
    '--config',
    `http.proxy="127.0.0.1:${port}"`,
  ]);
  // Only the index itself says where its files are. The default one keeps them on a host beside its own.
  return `${index} ${index.replace('//index.', '//static.')}`;
}

/** Debian's Python has no pip of its own, but has the one that it puts in a virtual environment. */
const ASK_PIP = `import glob, os, sys
sys.path += glob.glob(os.path.dirname(os.__file__) + "/ensurepip/_bundled/pip*") + glob.glob("/usr/share/python-wheels/pip*")
from pip._internal.models.index import PyPI as p
print(p.simple_url, "https://" + p.file_storage_domain)`;

const pip = async (): Promise<string> =>
  (await printed('python3', '-I', '-c', ASK_PIP)) ||
  printed('uv', 'run', '--no-project', '--offline', '--managed-python', 'python', '-I', '-c', ASK_PIP);

async function go(): Promise<string> {
  const [proxies, sums = ''] = (await printed('go', 'env', 'GOPROXY', 'GOSUMDB')).split('\n');
  return `${proxies} ${sums.replace(/^([\w-]+\.[\w.-]+)\S*/, 'https://$1')}`;
}

/** The folders in which a program of that name may be installed. */
const installationsOf = (program: string): string[] =>
  [...allOnPath(program), join(dirname(process.execPath), program)]
    .filter((path) => existsSync(path))
    .map((path) => dirname(dirname(realpathSync(path))));

/** Corepack's table of where each version comes from. Yarn's packages come from one of those hosts too. */
function corepack(): string {
  const code = installationsOf('corepack').map((folder) => textOf(join(folder, 'dist/lib/corepack.cjs')));
  return (code.join('\n').match(/url: "https:[^"]*\{\}/g) ?? []).join('\n');
}

/** A file in a jar. Its name stands last in the jar's directory, after the place where its own header is. */
function fileInJar(jar: string, name: string): string {
  const bytes = readFileSync(jar);
  const entry = bytes.lastIndexOf(name) - 46;
  if (entry < 0 || bytes.readUInt32LE(entry) !== 0x02014b50) return '';
  const header = bytes.readUInt32LE(entry + 42);
  const start = header + 30 + bytes.readUInt16LE(header + 26) + bytes.readUInt16LE(header + 28);
  const data = bytes.subarray(start, start + bytes.readUInt32LE(entry + 20));
  return (bytes.readUInt16LE(entry + 10) ? inflateRawSync(data) : data).toString('latin1');
}

/** Gradle takes many seconds to start, so its constants are read from its jars. */
function gradle(): string {
  const dists = join(usersFolder('GRADLE_USER_HOME', '.gradle'), 'wrapper/dists');
  const homes = [...installationsOf('gradle'), ...below(dists, '*/*/*').map((path) => join(dists, path))];
  const constants = (jar: RegExp, name: string): string[] =>
    homes
      .flatMap((home) =>
        ['lib/*', 'lib/plugins/*', 'libexec/lib/*', 'libexec/lib/plugins/*'].flatMap((pattern) =>
          below(home, pattern).map((path) => join(home, path)),
        ),
      )
      .filter((path) => jar.test(path))
      .flatMap((path) => fileInJar(path, `org/gradle/api/${name}.class`).match(/https:\/\/[a-z.]+/g) ?? []);
  const portals = constants(/gradle-dependency-management-\d/, 'internal/artifacts/BaseRepositoryFactory');
  return [
    ...constants(/gradle-core-api-\d/, 'artifacts/ArtifactRepositoryContainer'),
    // The portal for plugins sends each download on to a host beside its own.
    ...portals.flatMap((url) => [url, url.replace('.', '-artifacts.')]),
  ].join('\n');
}

/** Each tool, the files of a project that uses it, and a text with its addresses. Any project may run npx or pip. */
export const TOOLS: [name: string, files: RegExp | null, ask: () => Promise<string> | string][] = [
  ['npm', null, () => printed('npm', 'config', 'get', 'registry')],
  ['pip', null, pip],
  ['yarn', /yarn\.lock$|\.yarnrc/, () => printed('yarn', 'config', 'get', 'registry')],
  ['corepack', /package\.json$/, corepack],
  ['go', /go\.mod$/, go],
  ['cargo', /Cargo\.toml$/, cargo],
  ['maven', /pom\.xml$/, maven],
  ['gradle', /\.gradle(\.kts)?$/, gradle],
  ['gem', /Gemfile$/, () => printed('gem', 'sources')],
];
