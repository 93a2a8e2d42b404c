// What bubblewrap's command needs beyond what the library gives it.

import { shellWord } from '../../../domain/base/text.js';
import { textOf } from '../../system/files.js';
import { isInAny } from '../../system/untrusted-files.js';
import type { Layout } from './layout.js';
import { loopbackListeners } from './local-services.js';

/** The port, inside the sandbox, of the library's bridge to its proxy. */
const PROXY_PORT = 3128;

/** A shell loop that waits for a listener inside the sandbox, without starting a program. */
const awaitPort = (port: number | string, table: string): string =>
  `for ((n = 0; n < 2000; n++)); do [[ $(</proc/net/${table}) == *:${Number(port).toString(16).toUpperCase().padStart(4, '0')}\\ ${'0'.repeat(table === 'tcp' ? 8 : 32)}:0000\\ 0A* ]] && break; sleep 0.002; done`;

/** The sandbox has a loopback of its own, so an allowed port of the host's is brought into it, at both addresses. */
export function networkLines(ports: string[], socat: string): string[] {
  // biome-ignore lint/suspicious/noTemplateCurlyInString: it is the shell's
  const login = 'login=${HTTP_PROXY#http://}; login=${login%@*}';
  const listens = (table: 'tcp' | 'tcp6', port: string): boolean => loopbackListeners(table).includes(Number(port));
  const tables = ports.length > 0 && /^0{31}1 /m.test(textOf('/proc/net/if_inet6')) ? ['tcp6', 'tcp'] : ['tcp'];
  const forward = (port: string, table: string): string => {
    const from = table === 'tcp' ? `TCP4-LISTEN:${port},bind=127.0.0.1` : `TCP6-LISTEN:${port},bind=[::1]`;
    const host = listens('tcp6', port) && !listens('tcp', port) ? '[::1]' : '127.0.0.1';
    return `(${shellWord(socat)} '${from},fork,reuseaddr' "PROXY:127.0.0.1:${host}:${port},proxyport=${PROXY_PORT},proxyauth=$login" </dev/null >/dev/null 2>&1 &)`;
  };
  const each = (line: (port: string, table: string) => string): string[] =>
    ports.flatMap((port) => tables.map((table) => line(port, table)));
  return [login, ...each(forward), awaitPort(PROXY_PORT, 'tcp'), ...each(awaitPort)];
}

/** Puts back the links, and the folders that programs take for granted, since hidden folders start empty. */
export function withEmptyFolders(wrapped: string, { links, hide, home }: Layout): string {
  const folders = [home, '/var/tmp'].filter((path) => isInAny(hide, path));
  const made = [...folders.map((path) => ['--dir', path]), ...links.map(([path, to]) => ['--symlink', to, path])];
  // `--dev` is the library's first argument after its mounts.
  return wrapped.replace(' --dev /dev ', (next) => ` ${made.flat().map(shellWord).join(' ')}${next}`);
}
