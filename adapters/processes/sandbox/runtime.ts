// The backend: bubblewrap on Linux and Seatbelt on macOS, behind a proxy. No other file imports the library. The
// library has one list of hosts for each process, and protects files relative to the process's folder. So this code
// runs only in a wrapper that was started for one list, in an empty folder.

import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SandboxManager, type SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import { buildJavaToolOptions } from '@anthropic-ai/sandbox-runtime/dist/sandbox/java-proxy-agent.js';
import {
  encodeSandboxedCommand,
  generateProxyEnvVars,
} from '@anthropic-ai/sandbox-runtime/dist/sandbox/sandbox-utils.js';
import { shellWord } from '../../../domain/base/text.js';
import { oneAtATime } from '../../system/one-at-a-time.js';
import { allOnPath } from '../../system/path.js';
import { layoutOf } from './layout.js';
import { bubblewrapCommand, networkLines } from './linux.js';
import { PROXY_PORT } from './local-services.js';
import { listeningPorts, withDenials } from './macos.js';
import type { Contained, Policy } from './policy.js';
import { findProgram } from './programs.js';

const IS_LINUX = process.platform === 'linux';
const LIBRARY = createRequire(import.meta.url).resolve('@anthropic-ai/sandbox-runtime');
/** With this, a JVM uses the proxy. The library would look for it beside its own code, which is bundled. */
const JAVA_AGENT = join(LIBRARY, '../../vendor/java-proxy-agent/srt-proxy-agent.jar');
const LOOPBACK = /^(?:localhost|127\.0\.0\.1):(\d+)$/;
/** The library would let every sandbox write here. */
const SHARED_FOLDERS = ['/tmp/claude', '/private/tmp/claude'];

const loopbackPorts = (hosts: string[]): string[] => [
  ...new Set(hosts.flatMap((host) => LOOPBACK.exec(host)?.[1] ?? [])),
];

/** Test runners need Unix sockets. Linux allows all that can be seen, and macOS those in the given folders. */
function settingsOf({ hosts, proxy }: Policy, socketFolders: string[]): SandboxRuntimeConfig {
  return {
    network: {
      allowedDomains: [...hosts, ...loopbackPorts(hosts).flatMap((port) => [`127.0.0.1:${port}`, `[::1]:${port}`])],
      deniedDomains: [],
      ...(IS_LINUX ? { allowAllUnixSockets: true } : { allowUnixSockets: socketFolders }),
      allowLocalBinding: true,
      parentProxy: proxy,
    },
    filesystem: { denyRead: [], allowWrite: [], denyWrite: [] },
    // Neither is used. The library would insist on the first, and start npm to look for the second.
    ripgrep: { command: 'true' },
    seccomp: { argv0: 'unused' },
    bwrapPath: findProgram('bwrap'),
    socatPath: findProgram('socat'),
    javaAgentJarPath: JAVA_AGENT,
    allowPty: true,
    // On macOS, Go asks the system's trust service to verify TLS.
    enableWeakerNetworkIsolation: true,
  };
}

let started: Promise<void> | undefined;

async function start(policy: Policy): Promise<void> {
  await SandboxManager.initialize(settingsOf(policy, []));
  const socket = SandboxManager.getLinuxHttpSocketPath();
  const muxSocket = join(tmpdir(), `srt-mux-${process.pid}-0.sock`);
  // The bridge is in this process's own group, and must not outlive a kill -9 of it.
  if (socket)
    spawn('sh', ['-c', 'read _; rm -f "$0" "$1"; kill 0', socket, muxSocket], { stdio: ['pipe', 'ignore', 'ignore'] });
}

type Launch = Pick<Contained, 'command' | 'env'>;

function onLinux(script: string, policy: Policy, commandId: string): Launch {
  const socket = SandboxManager.getLinuxHttpSocketPath() ?? '';
  if (!existsSync(socket)) throw new Error(`the socket of its proxy, ${socket}, is gone`);
  const layout = layoutOf({ ...policy, read: [...policy.read, socket, JAVA_AGENT] });
  // The subshell keeps the program from becoming the first process, which would ignore signals.
  const lines = [...networkLines(findProgram('socat') ?? 'socat', socket, loopbackPorts(policy.hosts)), `(${script})`];
  const login = [SandboxManager.getProxyAuthToken(), true, encodeSandboxedCommand(commandId)] as const;
  const variables = generateProxyEnvVars(PROXY_PORT, PROXY_PORT, undefined, ...login);
  const shell = [allOnPath('bash')[0] ?? '/bin/bash', '-c', `${lines.join('\n')}; exit`];
  return {
    command: [...bubblewrapCommand(layout), ...shell],
    env: {
      ...Object.fromEntries(variables.map((entry) => entry.split(/=(.*)/s))),
      JAVA_TOOL_OPTIONS: buildJavaToolOptions({ agentJarPath: JAVA_AGENT, inherited: process.env.JAVA_TOOL_OPTIONS }),
    },
  };
}

async function onMacOS(script: string, policy: Policy, commandId: string): Promise<Launch> {
  const layout = layoutOf(policy);
  const allowed = [...loopbackPorts(policy.hosts), String(SandboxManager.getProxyPort())];
  const taken = (await listeningPorts()).filter((port) => !allowed.includes(port));
  const filesystem = {
    allowWrite: layout.write,
    denyWrite: SHARED_FOLDERS.filter((path) => existsSync(path)),
    denyRead: layout.hide,
    // The right to write in a hidden folder does not include the right to read there.
    allowRead: [...layout.read, ...layout.write, ...layout.links.map(([path]) => path)],
  };
  const wrapped = await oneAtATime('the sandbox settings', () => {
    SandboxManager.updateConfig(settingsOf(policy, layout.write));
    return SandboxManager.wrapWithSandbox(`(${script})`, 'bash', { filesystem }, undefined, { commandId });
  });
  return { command: ['sh', '-c', withDenials(wrapped, layout, taken)], env: {} };
}

/** The command that runs `command` in `cwd` under the policy. */
export async function contain(policy: Policy, command: string[], cwd: string): Promise<Contained> {
  started ??= start(policy);
  await started.catch((error) => {
    started = undefined;
    throw error;
  });
  const script = [
    // The library would send a company's private addresses round the proxy, where there is no network.
    `export NO_PROXY=localhost,127.0.0.1,::1 no_proxy=localhost,127.0.0.1,::1 TMPDIR=${shellWord(policy.env.TMPDIR ?? '/tmp')}`,
    ...(policy.prelude ?? []),
    `cd ${shellWord(cwd)} && exec ${command.map(shellWord).join(' ')}`,
  ];
  // An id of this length needs no escaping in the proxy's login.
  const commandId = randomBytes(12).toString('hex');
  return {
    ...(await (IS_LINUX ? onLinux : onMacOS)(script.join('\n'), policy, commandId)),
    refused: () =>
      SandboxManager.getSandboxViolationStore()
        .getViolationsForCommand(commandId)
        .flatMap(({ line }) => /network-outbound (\S+)/.exec(line)?.[1] ?? []),
  };
}
