import { homedir } from 'node:os';
import { join } from 'node:path';
import { holdsNoLogin } from '../../../domain/config/sandbox/package-settings.js';
import { textOf } from '../../system/files.js';
import { configHome, expandHome } from '../../system/home.js';
import { below, usersFolder } from './user-caches.js';

// Where the user's settings of each package manager are.

const inHome = (path: string): string => join(homedir(), path);
const inConfig = (path: string): string[] => [inHome(`Library/Application Support/${path}`), join(configHome(), path)];
const firstOf = (...paths: (string | undefined)[]): string => paths.find((path) => path && textOf(path)) ?? '';

/** The files that a variable can move, by that variable. Empty where the user has none. */
export function movableSettings(): Record<'NPM_CONFIG_USERCONFIG' | 'PIP_CONFIG_FILE' | 'GOENV', string> {
  const { env } = process;
  return {
    NPM_CONFIG_USERCONFIG: firstOf(env.NPM_CONFIG_USERCONFIG, inHome('.npmrc')),
    PIP_CONFIG_FILE: firstOf(env.PIP_CONFIG_FILE, ...inConfig('pip/pip.conf'), inHome('.pip/pip.conf')),
    GOENV: firstOf(env.GOENV, ...inConfig('go/env')),
  };
}

/** The files that a tool looks for in one place only, or of which a copy would outrank the project's settings. */
const fixedSettings = (): string[] => [
  ...['.yarnrc', '.yarnrc.yml', '.bunfig.toml', 'Library/Preferences/pnpm/rc'].map(inHome),
  ...['uv/uv.toml', 'pnpm/rc', '.bunfig.toml'].map((path) => join(configHome(), path)),
  ...inConfig('pypoetry/config.toml'),
];

export const cargoSettingsFile = (): string =>
  firstOf(...['config', 'config.toml'].map((name) => join(usersFolder('CARGO_HOME', '.cargo'), name)));

export const mavenSettingsFile = (): string => inHome('.m2/settings.xml');

export function gradleScripts(): string[] {
  const folder = usersFolder('GRADLE_USER_HOME', '.gradle');
  return ['init.gradle', 'init.gradle.kts', 'init.d/*']
    .flatMap((name) => below(folder, name))
    .map((path) => join(folder, path));
}

/** Every file that may name a registry, with the usual name of its kind where it may have another. */
export function settingsFiles(): [path: string, kind?: string][] {
  const { NPM_CONFIG_USERCONFIG, PIP_CONFIG_FILE } = movableSettings();
  return [
    [NPM_CONFIG_USERCONFIG, '.npmrc'],
    [PIP_CONFIG_FILE, 'pip.conf'],
    [cargoSettingsFile(), '.cargo/config'],
    ...[
      '/etc/pip.conf',
      '/etc/xdg/pip/pip.conf',
      '/etc/uv/uv.toml',
      mavenSettingsFile(),
      ...fixedSettings(),
      ...gradleScripts(),
    ].map((path): [string] => [path]),
  ];
}

/** What the sandbox shows as it is: the settings that hold no login, and the certificates that settings name. */
export function harmlessSettings(): string[] {
  const texts = Object.values(movableSettings()).map(textOf).join('\n');
  const certificates = texts.match(/(?<=^[ \t]*(?:cafile|cert)[ \t]*=[ \t]*)[/~][^\r\n]*/gm) ?? [];
  return [
    ...certificates.map((path) => expandHome(path.trim())),
    ...fixedSettings().filter((path) => holdsNoLogin(textOf(path))),
  ];
}
