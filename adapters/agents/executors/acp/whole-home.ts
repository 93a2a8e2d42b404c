// For an agent whose files Wave does not know, HOME itself is replaced, so that its conversations last. The new home
// links to all that the sandbox shows of the user's, such as toolchains.

import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { uniq } from 'es-toolkit';
import { soonestExpiry } from '../../../../domain/config/sandbox/grants.js';
import { isFolder, textOf } from '../../../system/files.js';
import { waveHome } from '../../../system/home.js';
import { parseLogin } from '../../../system/secrets/login-secrets.js';
import { isInAny, pathWithin } from '../../../system/untrusted-files.js';
import type { HomeSources, SandboxHome } from '../sandbox-home.js';

/** A larger file is not searched for secrets. */
const LARGEST_SETTINGS = 2 ** 20;
const XDG_FOLDERS = { XDG_CONFIG_HOME: '.config', XDG_DATA_HOME: '.local/share' };

/** `listed` are the agent's own files, as paths below the home. One that holds a grant is kept in step, as a login. */
export function wholeHome({ env, home, userHome, shown }: HomeSources, listed: string[]): Omit<SandboxHome, 'hosts'> {
  const roots = [
    ...Object.entries(XDG_FOLDERS).map(([variable, usual]) => ({
      usual,
      real: env[variable] || join(userHome, usual),
    })),
    { usual: '', real: userHome },
  ];
  const realPathOf = (name: string): string => {
    const { usual, real } = roots.find((root) => pathWithin(`/${root.usual}`, `/${name}`) !== null) ?? {
      usual: '',
      real: userHome,
    };
    return join(real, name.slice(usual.length));
  };
  const namesOf = (path: string): string[] =>
    roots
      .flatMap(({ usual, real }) => (pathWithin(real, path) ? [join(usual, pathWithin(real, path) ?? '')] : []))
      .slice(0, 1);

  // A folder is given entry by entry, so that a login in it is found and the agent can add files to it.
  const wanted = listed.flatMap((name) =>
    isFolder(realPathOf(name)) ? readdirSync(realPathOf(name)).map((entry) => join(name, entry)) : name,
  );
  const isSmall = (path: string): boolean => (statSync(path, { throwIfNoEntry: false })?.size ?? 0) < LARGEST_SETTINGS;
  const loginIn = (name: string): Record<string, unknown> => parseLogin(textOf(realPathOf(name))) ?? {};
  const login = wanted.find((name) => isSmall(realPathOf(name)) && Number.isFinite(soonestExpiry(loginIn(name))));
  const others = wanted.filter((name) => name !== login);
  const names = uniq([...shown.filter((path) => !isInAny([waveHome()], path)).flatMap(namesOf), ...others]);
  const holds = (folder: string, name = ''): boolean => name.startsWith(`${folder}/`);
  const outermost = names.filter(
    (name) => name !== login && !holds(name, login) && !names.some((other) => holds(other, name)),
  );
  return {
    env: {
      ...Object.fromEntries(Object.entries(XDG_FOLDERS).map(([variable, usual]) => [variable, join(home, usual)])),
      XDG_STATE_HOME: join(home, '.local/state'),
    },
    files: {},
    links: Object.fromEntries(outermost.map((name) => [name, realPathOf(name)])),
    read: others.map(realPathOf).filter(isSmall),
    login: login ? { file: realPathOf(login), copy: join(home, login), keys: Object.keys(loginIn(login)) } : undefined,
  };
}
