// Bubblewrap's command. The library can write one too, but it takes longer over that than git takes to run, and starts
// further processes for each program.

import { realpathSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { attempt } from 'es-toolkit';
import { shellWord } from '../../../domain/base/text.js';
import { textOf } from '../../system/files.js';
import { isInAny, pathWithin } from '../../system/untrusted-files.js';
import type { Layout } from './layout.js';
import { loopbackListeners, PROXY_PORT } from './local-services.js';
import { findProgram } from './programs.js';

/** The shell is the first process, so that the kernel has ended all others by the time bubblewrap exits. */
const ISOLATION = [
  ...['--new-session', '--die-with-parent', '--as-pid-1', '--cap-drop', 'ALL'],
  ...['--unshare-user', '--unshare-pid', '--unshare-net'],
];

interface Rule {
  access: 'hide' | 'read' | 'write';
  path: string;
}

/**
 * Bubblewrap would follow a link, which an agent may have left on the way. So what is hidden is hidden where it really
 * is, and nothing is shown through a link.
 */
function rulesOf(layout: Layout): Rule[] {
  return (['hide', 'read', 'write'] as const).flatMap((access) =>
    layout[access].flatMap((given) => {
      const [, path] = attempt(() => realpathSync.native(given));
      return path && (access === 'hide' || path === given) ? { access, path } : [];
    }),
  );
}

function mountOf({ access, path }: Rule): string[] {
  if (access !== 'hide') return [access === 'read' ? '--ro-bind' : '--bind', path, path];
  // Bubblewrap begins with an empty root.
  const stats = path !== '/' && statSync(path, { throwIfNoEntry: false });
  return !stats ? [] : stats.isDirectory() ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path];
}

/** The folders on the way from one to a path below it, outermost first. */
function between(outer: string, path: string): string[] {
  const parent = dirname(path);
  return parent.length > outer.length ? [...between(outer, parent), parent] : [];
}

/** Outer folders come first, so that the nearest rule above a path decides. A rule that changes nothing is left out. */
function mountsOf(layout: Layout): string[] {
  const made: Rule[] = [{ access: layout.hide.includes('/') ? 'hide' : 'read', path: '/' }];
  for (const rule of rulesOf(layout).sort((a, b) => a.path.length - b.path.length)) {
    const around = made.findLast(({ path }) => pathWithin(path, rule.path) !== null);
    if (around?.access === rule.access) continue;
    // A mounted folder cannot be renamed, which would take what it holds out of the next sandbox's rule.
    if (around?.access === 'write') for (const path of between(around.path, rule.path)) made.push({ ...around, path });
    made.push(rule);
  }
  return made.flatMap(mountOf);
}

/** Puts back the links, and the folders that programs take for granted, since hidden folders start empty. */
function emptyFolders({ links, hide, home }: Layout): string[] {
  const folders = [home, '/tmp', '/var/tmp'].filter((path) => isInAny(hide, path));
  return [...folders.flatMap((path) => ['--dir', path]), ...links.flatMap(([path, to]) => ['--symlink', to, path])];
}

/** What goes before a program's own command. */
export const bubblewrapCommand = (layout: Layout): string[] => [
  findProgram('bwrap') ?? 'bwrap',
  ...ISOLATION,
  ...mountsOf(layout),
  ...emptyFolders(layout),
  ...['--dev', '/dev', '--proc', '/proc', '--'],
];

/**
 * Lines of bash that connect the sandbox, which has a loopback of its own, to the proxy's socket. An allowed port of
 * the host's is brought in too, at both addresses.
 */
export function networkLines(socat: string, proxySocket: string, ports: string[]): string[] {
  // socat says when it listens. What it says later goes nowhere.
  const relay = (from: string, to: string): string =>
    `while read -r line && [[ $line != *' listening on '* ]]; do :; done < <(trap '' PIPE; exec ${shellWord(socat)} -d -d '${from},fork,reuseaddr' ${to} </dev/null 2>&1 >/dev/null)`;
  const listens = (table: 'tcp' | 'tcp6', port: string): boolean => loopbackListeners(table).includes(Number(port));
  const forwards = ports.flatMap((port) => {
    const host = listens('tcp6', port) && !listens('tcp', port) ? '[::1]' : '127.0.0.1';
    const to = `"PROXY:127.0.0.1:${host}:${port},proxyport=${PROXY_PORT},proxyauth=$login"`;
    const six = /^0{31}1 /m.test(textOf('/proc/net/if_inet6')) ? [`TCP6-LISTEN:${port},bind=[::1]`] : [];
    return [`TCP4-LISTEN:${port},bind=127.0.0.1`, ...six].map((from) => relay(from, to));
  });
  // biome-ignore lint/suspicious/noTemplateCurlyInString: it is the shell's
  const login = 'login=${HTTP_PROXY#http://}; login=${login%@*}';
  const insist = `[[ $line ]] || { echo 'bwrap: socat does not start in the sandbox' >&2; exit 1; }`;
  return [login, relay(`TCP-LISTEN:${PROXY_PORT}`, shellWord(`UNIX-CONNECT:${proxySocket}`)), insist, ...forwards];
}
