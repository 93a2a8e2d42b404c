// The servers of this machine, which the sandbox shuts out. They are read from Linux's tables, and never connected to.

import { existsSync, realpathSync } from 'node:fs';
import { uniq } from 'es-toolkit';
import { shellWord } from '../../../domain/base/text.js';
import { textOf } from '../../system/files.js';

/** The sockets that the C library, the desktop and the sandbox itself use, whatever a program does. */
const OF_THE_SYSTEM =
  /nscd|nslcd|systemd|dbus|\/bus$|\/sss\/|winbind|avahi|^\/dev\/|X11|ICE-unix|wayland|pulse|pipewire|at-spi|keyring|gnupg|\/(wave-proxy|claude-http|claude-socks|srt-mux)-/;
/** Where a program in the sandbox finds the proxy. */
export const PROXY_PORT = 3128;

/** The ports that are listened on for loopback, by one version of IP. */
export function loopbackListeners(table: 'tcp' | 'tcp6'): number[] {
  const rows = textOf(`/proc/net/${table}`).matchAll(
    /: (?:0+|(?:0+FFFF0000)?0100007F|0{24}01000000):(\w{4}) 0+:0000 0A /g,
  );
  return [...rows].map(([, port = '']) => Number.parseInt(port, 16));
}

/** Each port and Unix socket. A socket in `/run` is also known by way of `/var/run`. */
export function localServices(): (number | string)[] {
  const ports = [...loopbackListeners('tcp'), ...loopbackListeners('tcp6')];
  const sockets = [...textOf('/proc/net/unix').matchAll(/ 00010000 0001 01 +\d+ (\/.+)$/gm)]
    .map(([, path = '']) => path)
    .filter((path) => !OF_THE_SYSTEM.test(path) && existsSync(path))
    .flatMap((path) => [path, realpathSync(path), path.replace(/^\/run\//, '/var/run/')]);
  return uniq([...ports.filter((port) => port !== PROXY_PORT), ...sockets.filter(existsSync)]);
}

/** Listens wherever it can, which leaves out what the sandbox lets through, and hangs up on each caller. */
const DECOYS = `
const [fs, net, { dirname }] = ['fs', 'net', 'path'].map(require);
const [log, services, command] = JSON.parse(process.argv[1]);
const listen = (name, address) => new Promise((done) => {
  try { if (address.path) fs.mkdirSync(dirname(address.path), { recursive: true }); } catch {}
  const note = (socket) => { fs.appendFileSync(log, name + '\\n'); socket.destroy(); };
  net.createServer(note).on('error', done).listen(address, done);
});
const open = (each) => typeof each === 'string'
  ? listen(each, { path: each })
  : ['127.0.0.1', '::1'].map((host) => listen('localhost:' + each, { host, port: each }));
Promise.all(services.flatMap(open)).then(() =>
  require('child_process').spawn('sh', ['-c', command], { stdio: 'inherit' }).on('exit', (code) => process.exit(code ?? 1)));
`;

/**
 * A command for Linux's sandbox, which has a network and folders of its own. There a decoy stands in for each service,
 * and writes its name to `log` when the command calls it.
 */
export const amongDecoys = (command: string, services: readonly (number | string)[], log: string): string =>
  [process.execPath, '-e', DECOYS, JSON.stringify([log, services, command])].map(shellWord).join(' ');
