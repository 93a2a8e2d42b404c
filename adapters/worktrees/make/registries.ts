import { rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { shortDigest } from '../../system/digest.js';
import { modifiedAt, namesIn, once, textOf } from '../../system/files.js';
import { waveHome } from '../../system/home.js';
import { oneAtATime } from '../../system/one-at-a-time.js';

// Finds the package registries that this machine uses, as its own tools name them.

const QUESTIONS: [string, ...string[]][] = [
  ['npm', 'config', 'get', 'registry'],
  ['go', 'env', 'GOPROXY'],
  ['gem', 'sources'],
  [
    'python3',
    '-I',
    '-c',
    'from pip._internal.models.index import PyPI as p; print(p.simple_url, "https://" + p.file_storage_domain)',
  ],
];
const SETTINGS = [
  '.npmrc',
  '.yarnrc',
  '.yarnrc.yml',
  '.cargo/config.toml',
  '.config/pip/pip.conf',
  '.config/uv/uv.toml',
];
const LOCKS_WITH_HOSTS = ['yarn.lock', 'uv.lock'];
const FRESH_MS = 24 * 60 * 60_000;

/** The hosts of the addresses in a text. */
export function hostsIn(text: string): string[] {
  const urls = (text.match(/https?:\/\/[^\s"'\\,|<>)]+/g) ?? [])
    .filter((url) => URL.canParse(url))
    .map((url) => new URL(url));
  const named = urls.filter(({ hostname }) => /^[\w.-]+$/.test(hostname));
  return named.map(({ hostname, port, protocol }) => `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`);
}

async function askTools(): Promise<string[]> {
  const answers = QUESTIONS.map(([program, ...args]) =>
    execa(program, args, { cwd: '/', reject: false, timeout: 20_000 }),
  );
  const sumDatabase = await execa('go', ['env', 'GOSUMDB'], { cwd: '/', reject: false });
  const sums = sumDatabase.stdout?.replace(/^(?=\w+\.)/, 'https://');
  // Cargo says where a registry's files are only in its copy of the index.
  const index = join(process.env.CARGO_HOME ?? join(homedir(), '.cargo'), 'registry/index');
  const crates = (await namesIn(index)).flatMap((name) => {
    const files = /"dl"\s*:\s*"[^"]+/.exec(textOf(join(index, name, 'config.json')));
    return files ? [files[0], `https://${name.replace(/-\w+$/, '')}`] : [];
  });
  return hostsIn([...(await Promise.all(answers)).map(({ stdout }) => stdout), sums, ...crates].join('\n'));
}

const locked = new Map<string, { changed: number; hosts: string[] }>();

/** The hosts that a lock file's packages come from. The file may be megabytes long, so it is read only on a change. */
function lockedHosts(path: string): string[] {
  const changed = modifiedAt(path) ?? 0;
  if (locked.get(path)?.changed !== changed) {
    const origins = new Set(textOf(path).match(/(?<=(?:resolved |(?:registry|url) = )")https:\/\/[\w.:-]+/g));
    locked.set(path, { changed, hosts: hostsIn([...origins].join('\n')) });
  }
  return locked.get(path)?.hosts ?? [];
}

/** `root` is the user's checkout, so that a row cannot gain a host by editing its own settings. */
export async function registryHosts(root: string): Promise<string[]> {
  const variables = Object.entries(process.env).filter(([name]) =>
    /registry$|index_url$|^UV_.*INDEX$|^GOPROXY$/i.test(name),
  );
  const settings = [homedir(), root].flatMap((folder) => SETTINGS.map((name) => textOf(join(folder, name))));
  const named = settings
    .join('\n')
    .split('\n')
    .filter((line) => /^[^#;]*(registry|index|url)/i.test(line));
  const path = join(waveHome(), 'sandbox', `registries-${shortDigest([variables, named, process.env.PATH])}.json`);
  const asked = await oneAtATime(path, async () => {
    if (Date.now() - (modifiedAt(path) ?? 0) > FRESH_MS) await rm(path, { force: true });
    return once(path, askTools);
  });
  return [
    ...asked,
    ...LOCKS_WITH_HOSTS.flatMap((name) => lockedHosts(join(root, name))),
    ...hostsIn([...variables.map(([, value]) => value), ...named].join('\n')),
  ];
}
