// macOS's sandbox, whose profile and proxy are the library's. It protects files relative to the process's folder, which
// must therefore be an empty one.

import { existsSync } from 'node:fs';
import { SandboxManager, type SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import { oneAtATime } from '../../system/one-at-a-time.js';
import { onceItWorks } from '../../system/remembered.js';
import { layoutOf } from './layout.js';
import { listeningPorts, withDenials } from './macos.js';
import { allowedHosts, type Contained, loopbackPorts, type Policy } from './policy.js';
import { javaAgent } from './programs.js';

/** The library would let every sandbox write here. */
const SHARED_FOLDERS = ['/tmp/claude', '/private/tmp/claude'];

/** Test runners need Unix sockets, which are allowed in the given folders. */
function settingsOf({ hosts, proxy }: Policy, socketFolders: string[]): SandboxRuntimeConfig {
  return {
    network: {
      allowedDomains: allowedHosts(hosts),
      deniedDomains: [],
      allowUnixSockets: socketFolders,
      allowLocalBinding: true,
      parentProxy: proxy,
    },
    filesystem: { denyRead: [], allowWrite: [], denyWrite: [] },
    // Neither is used. The library would insist on the first, and start npm to look for the second.
    ripgrep: { command: 'true' },
    seccomp: { argv0: 'unused' },
    javaAgentJarPath: javaAgent(),
    allowPty: true,
    // Go asks the system's trust service to verify TLS.
    enableWeakerNetworkIsolation: true,
  };
}

const startLibrary = onceItWorks((policy: Policy) => SandboxManager.initialize(settingsOf(policy, [])));

export async function onMacOS(script: string, policy: Policy, commandId: string): Promise<Contained> {
  await startLibrary(policy);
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
  return {
    command: ['sh', '-c', withDenials(wrapped, layout, taken)],
    env: {},
    refused: () =>
      SandboxManager.getSandboxViolationStore()
        .getViolationsForCommand(commandId)
        .flatMap(({ line }) => /network-outbound (\S+)/.exec(line)?.[1] ?? []),
  };
}
