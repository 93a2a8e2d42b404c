// The backend: bubblewrap on Linux and Seatbelt on macOS, behind a proxy. No other file knows the library.
// It has one list of hosts for each process, and protects files relative to the process's folder. So it runs only
// in a wrapper that was started for that list, in an empty folder.

import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { SandboxManager } from '@anthropic-ai/sandbox-runtime';
import { shellWord } from '../../domain/text.js';
import { pathWithin } from '../system/below.js';
import type { Contained, Policy } from './policy.js';

const IS_LINUX = process.platform === 'linux';
/** Where the library's bridge to its proxy listens inside. */
const PROXY_PORT = 3128;
const LOOPBACK = /^(?:localhost|127\.0\.0\.1):(\d+)$/;
/** The library would let every sandbox write here. */
const SHARED_FOLDERS = ['/tmp/claude', '/private/tmp/claude'];

const loopbackPorts = (hosts: string[]): string[] => [
  ...new Set(hosts.flatMap((host) => LOOPBACK.exec(host)?.[1] ?? [])),
];

let started: Promise<void> | undefined;

async function start({ hosts, proxy }: Policy): Promise<void> {
  const allowedDomains = [...hosts, ...loopbackPorts(hosts).map((port) => `127.0.0.1:${port}`)];
  // Test runners need Unix sockets, so those of the host are hidden by the policy.
  const network = {
    allowedDomains,
    deniedDomains: [],
    allowAllUnixSockets: true,
    allowLocalBinding: true,
    parentProxy: proxy,
  };
  await SandboxManager.initialize({ network, filesystem: { denyRead: [], allowWrite: [], denyWrite: [] } });
  const socket = SandboxManager.getLinuxHttpSocketPath();
  // The bridge is in this process's own group, and must not outlive a kill -9 of it.
  if (socket) spawn('sh', ['-c', 'read _; rm -f "$0"; kill 0', socket], { stdio: ['pipe', 'ignore', 'ignore'] });
}

/** The library mounts what is readable last, over anything writable inside it. So such a folder is given in parts. */
function around(folder: string, write: string[]): string[] {
  if (!write.some((path) => pathWithin(folder, path))) return [folder];
  return readdirSync(folder).flatMap((name) => around(join(folder, name), write));
}

/** Waits for a listener inside, without starting a program. */
const awaitPort = (port: number | string): string =>
  `for ((n = 0; n < 2000; n++)); do [[ $(</proc/net/tcp) == *:${Number(port).toString(16).toUpperCase().padStart(4, '0')}\\ 00000000:0000\\ 0A* ]] && break; sleep 0.002; done`;

/** The sandbox has a loopback of its own, so an allowed port of the host's is brought into it. */
function networkLines(hosts: string[]): string[] {
  const ports = loopbackPorts(hosts);
  // biome-ignore lint/suspicious/noTemplateCurlyInString: it is the shell's
  const login = 'login=${HTTP_PROXY#http://}; login=${login%@*}';
  const forward = (port: string): string =>
    `(socat TCP-LISTEN:${port},bind=127.0.0.1,fork,reuseaddr "PROXY:127.0.0.1:127.0.0.1:${port},proxyport=${PROXY_PORT},proxyauth=$login" </dev/null >/dev/null 2>&1 &)`;
  return [login, ...ports.map(forward), ...[PROXY_PORT, ...ports].map(awaitPort)];
}

/** The command that runs `command` in `cwd` under the policy. */
export async function contain(policy: Policy, command: string[], cwd: string): Promise<Contained> {
  started ??= start(policy);
  await started.catch((error) => {
    started = undefined;
    throw error;
  });
  const script = [
    ...(IS_LINUX ? networkLines(policy.hosts) : []),
    // The library would send a company's private addresses round the proxy, where there is no network.
    `export NO_PROXY=localhost,127.0.0.1,::1 no_proxy=localhost,127.0.0.1,::1 TMPDIR=${shellWord(policy.env.TMPDIR ?? '/tmp')}`,
    `cd ${shellWord(cwd)} && exec ${command.map(shellWord).join(' ')}`,
  ];
  const socket = SandboxManager.getLinuxHttpSocketPath();
  const filesystem = {
    allowWrite: policy.write,
    denyWrite: SHARED_FOLDERS.filter((path) => existsSync(path)),
    denyRead: policy.hide,
    allowRead: [...policy.read.flatMap((path) => around(path, policy.write)), ...(socket ? [socket] : [])],
  };
  // Of this length, it needs no escaping in the proxy's login.
  const commandId = randomBytes(12).toString('hex');
  // A subshell, since the library's own shell must stay to end its bridges.
  const wrapped = await SandboxManager.wrapWithSandbox(`(${script.join('\n')})`, 'bash', { filesystem }, undefined, {
    commandId,
  });
  return {
    command: ['sh', '-c', IS_LINUX && wrapped.startsWith('bwrap ') ? `exec ${wrapped}` : wrapped],
    refused: () =>
      SandboxManager.getSandboxViolationStore()
        .getViolationsForCommand(commandId)
        .flatMap(({ line }) => /network-outbound (\S+)/.exec(line)?.[1] ?? []),
  };
}
