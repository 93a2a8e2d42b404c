import { existsSync, readdirSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { type Json, withKeys } from '../../../../domain/base/json.js';
import { words } from '../../../../domain/base/text.js';
import { expandHome } from '../../../system/home.js';
import { isInAny, pathWithin } from '../../../system/untrusted-files.js';
import {
  captured,
  type HomeSources,
  linksInto,
  PROVIDER_HOSTS,
  parseJson,
  readSettings,
  type SandboxHome,
  variablesLike,
  variablesNamed,
} from '../sandbox-home.js';

const SETTINGS = words(`
  $schema model small_model agent default_agent instructions permission tools compaction plugin share
  enabled_providers disabled_providers
`);
const SETTINGS_FILES = words('config.json opencode.json opencode.jsonc');
const SHARED = 'AGENTS.md agent agents command commands skill skills plugin plugins tool tools';

const variableStem = (provider: string): string => provider.toUpperCase().replace(/\W/g, '_');

/** Links to the other programs' folders under an XDG variable. Moving OpenCode's folder would hide their toolchains. */
function linksToOtherPrograms(folder: string, shown: string[], under = ''): [string, string][] {
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name !== 'opencode') : [];
  const isShown = (path: string): boolean => isInAny(shown, path) || shown.some((inner) => pathWithin(path, inner));
  return names.flatMap((name) => (isShown(join(folder, name)) ? [[join(under, name), join(folder, name)]] : []));
}

export function openCodeHome({ env, command, own, home, userHome, shown }: HomeSources): SandboxHome {
  const configHome = env.XDG_CONFIG_HOME || join(userHome, '.config');
  const folder = env.OPENCODE_CONFIG_DIR || join(configHome, 'opencode');
  const layers: [string, Json][] = [
    ...SETTINGS_FILES.filter((name) => existsSync(join(folder, name))).map((name): [string, Json] => [
      join('config/opencode', name),
      readSettings(join(folder, name)),
    ]),
    ['named.json', env.OPENCODE_CONFIG ? readSettings(env.OPENCODE_CONFIG) : {}],
    ['inline.json', { ...(parseJson(env.OPENCODE_CONFIG_CONTENT ?? '') as Json) }],
  ];
  const file = join(own, 'opencode/auth.json');
  const said = [...layers.map(([, settings]) => JSON.stringify(withKeys(settings, SETTINGS))), ...command].join(' ');
  const named = captured(said, /(?:model":"| --model[ =]| -m )([\w.-]+)\//g);
  // With no model named, OpenCode takes one of whichever provider it has.
  const available = [
    ...layers.flatMap(([, { provider }]) => Object.keys(provider ?? {})),
    ...Object.keys(readSettings(file)),
    ...Object.keys(PROVIDER_HOSTS).filter((provider) => env[`${variableStem(provider)}_API_KEY`]),
  ];
  const providers = named.length ? named : available.slice(0, 1);

  const read: string[] = [];
  const keys = [...SETTINGS, ...providers.map((provider) => `provider/${provider}`)];
  const textOf = (settings: Json): string =>
    JSON.stringify(withKeys(settings, keys)).replace(/(?<=\{file:)[^}"]+/g, (path) => {
      read.push(resolve(folder, expandHome(path, userHome)));
      return read.at(-1) as string;
    });
  const { 'inline.json': inline, ...files } = Object.fromEntries(layers.map(([name, json]) => [name, textOf(json)]));
  const stems = providers.map(variableStem).join('|');
  // Without the programs that it has fetched, OpenCode would fetch ripgrep from a host that is not allowed.
  const fetched = [join(own, 'opencode/bin'), join(env.XDG_CACHE_HOME || join(userHome, '.cache'), 'opencode/bin')];
  return {
    env: {
      ...variablesLike(env, new RegExp(`^OPENCODE_(?!CONFIG|DB)|^(${stems})_(\\w*API_KEY|BASE_URL)$`)),
      ...variablesNamed(env, captured([inline, ...Object.values(files)].join('\n'), /\{env:(\w+)\}/g)),
      PATH: [env.PATH, ...fetched].join(delimiter),
      XDG_CONFIG_HOME: join(home, 'config'),
      OPENCODE_CONFIG: join(home, 'named.json'),
      OPENCODE_CONFIG_CONTENT: inline,
    },
    files,
    links: Object.fromEntries([
      ...linksToOtherPrograms(own, shown),
      ...linksToOtherPrograms(configHome, shown, 'config'),
      ...Object.entries(linksInto(folder, SHARED, 'config/opencode')),
    ]),
    read: [...read, ...fetched],
    hosts: ['opencode.ai', 'models.dev', ...providers.flatMap((provider) => PROVIDER_HOSTS[provider] ?? [])],
    login: existsSync(file) ? { file, copy: join(home, 'opencode/auth.json'), keys: providers } : undefined,
  };
}
