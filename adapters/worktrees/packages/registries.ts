import { join } from 'node:path';
import { attempt } from 'es-toolkit';
import { hostsIn, hostsNamedIn, isGeneralPurpose } from '../../../domain/config/sandbox/hosts.js';
import { shortDigest } from '../../system/digest.js';
import { loadJson, modifiedAt, saveJson, textOf } from '../../system/files.js';
import { waveHome } from '../../system/home.js';
import { oneAtATime } from '../../system/one-at-a-time.js';
import { TOOLS } from './default-hosts.js';
import { has, type PackageFiles, pathsOf } from './project-files.js';
import { below, usersFolder } from './user-caches.js';
import { settingsFiles } from './user-settings.js';

// Finds the package registries that a project uses, as its tools, its files and the user's settings name them.

const FRESH_MS = 24 * 60 * 60_000;
/** A tool that gave no answer may have been slow, or be installed in a moment. */
const SILENT_FRESH_MS = 60_000;

/** A tool's default hosts. The answer is kept until it is old, or the user's settings change. */
function askedHosts([name, , ask]: (typeof TOOLS)[number], settings: unknown): Promise<string[]> {
  const path = join(waveHome(), 'sandbox', `hosts-${name}-${shortDigest([settings, process.env.PATH])}.json`);
  return oneAtATime(path, async () => {
    const known = await loadJson<string[]>(path);
    if (known && Date.now() - (modifiedAt(path) ?? 0) < (known.length ? FRESH_MS : SILENT_FRESH_MS)) return known;
    const hosts = hostsIn(await ask());
    await saveJson(path, hosts);
    return hosts;
  });
}

const read = new Map<string, { changed: number; hosts: string[] }>();

/** A lock file may be megabytes long, so it is read only on a change. */
function hostsOfFile(path: string, kind = path): string[] {
  const changed = modifiedAt(path) ?? 0;
  if (read.get(path)?.changed !== changed) {
    // A file of the system may be closed to this user.
    const text = attempt(() => textOf(path))[1] ?? '';
    // A release of Yarn that is checked in is the project's code, so it is read and not asked.
    const hosts = path.includes('.yarn/releases/')
      ? hostsIn(/npmRegistryServer:\s*\{[^}]*default:\s*["`][^"`]+/.exec(text)?.[0] ?? '')
      : hostsNamedIn(kind, text);
    read.set(path, { changed, hosts });
  }
  return read.get(path)?.hosts ?? [];
}

/** Cargo says where a registry's files are only in its copy of the index. */
function cratesHosts(): string[] {
  const index = join(usersFolder('CARGO_HOME', '.cargo'), 'registry/index');
  return below(index, '*/config.json').flatMap((path) =>
    hostsIn(/"dl"\s*:\s*"[^"]+/.exec(textOf(join(index, path)))?.[0] ?? ''),
  );
}

/** `remotes` are the addresses of the repository's remotes. */
export async function registryHosts(files: PackageFiles, remotes: string[] = []): Promise<string[]> {
  const variables = Object.entries(process.env).filter(([name]) =>
    /registry(_server)?$|index_url$|^(UV|CARGO)_.*INDEX$|^GO(PROXY|SUMDB)$|^MVNW_REPOURL$/i.test(name),
  );
  const own = [
    ...settingsFiles().flatMap(([path, kind]) => hostsOfFile(path, kind)),
    ...hostsIn(variables.map(([, value]) => value).join('\n')),
  ];
  const used = TOOLS.filter(([, marks]) => !marks || has(files, marks));
  const hosts = [
    ...own,
    ...(await Promise.all(used.map((tool) => askedHosts(tool, own)))).flat(),
    ...pathsOf(files, /./).flatMap((path) => hostsOfFile(path)),
    ...(has(files, /Cargo\.toml$/) ? cratesHosts() : []),
  ];
  return [...new Set(hosts)].filter((host) => !isGeneralPurpose(host, remotes));
}
