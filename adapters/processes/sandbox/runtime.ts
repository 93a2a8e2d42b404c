// The backend: bubblewrap on Linux and Seatbelt on macOS, behind a proxy. A process has one proxy, for one list of
// hosts. So this code runs only in a wrapper that was started for that list.

import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { buildJavaToolOptions } from '@anthropic-ai/sandbox-runtime/dist/sandbox/java-proxy-agent.js';
import {
  encodeSandboxedCommand,
  generateProxyEnvVars,
} from '@anthropic-ai/sandbox-runtime/dist/sandbox/sandbox-utils.js';
import { shellWord } from '../../../domain/base/text.js';
import { allOnPath } from '../../system/path.js';
import { onceItWorks } from '../../system/remembered.js';
import { layoutOf } from './layout.js';
import { bubblewrapCommand, networkLines } from './linux.js';
import { PROXY_PORT } from './local-services.js';
import { type Contained, loopbackPorts, type Policy } from './policy.js';
import { findProgram, javaAgent } from './programs.js';
import { openProxy } from './proxy.js';

const theProxy = onceItWorks(openProxy);

async function onLinux(script: string, policy: Policy, commandId: string): Promise<Contained> {
  const { socket, token, refused } = await theProxy(policy);
  if (!existsSync(socket)) throw new Error(`the socket of its proxy, ${socket}, is gone`);
  const [caller, agentJarPath] = [encodeSandboxedCommand(commandId), javaAgent()];
  const layout = layoutOf({ ...policy, read: [...policy.read, socket, agentJarPath] });
  // The subshell keeps the program from becoming the first process, which would ignore signals.
  const lines = [...networkLines(findProgram('socat') ?? 'socat', socket, loopbackPorts(policy.hosts)), `(${script})`];
  const variables = generateProxyEnvVars(PROXY_PORT, PROXY_PORT, undefined, token, true, caller);
  return {
    command: [...bubblewrapCommand(layout), allOnPath('bash')[0] ?? '/bin/bash', '-c', `${lines.join('\n')}; exit`],
    env: {
      ...Object.fromEntries(variables.map((entry) => entry.split(/=(.*)/s))),
      JAVA_TOOL_OPTIONS: buildJavaToolOptions({ agentJarPath, inherited: process.env.JAVA_TOOL_OPTIONS }),
    },
    refused: () => refused(caller),
  };
}

/** The command that runs `command` in `cwd` under the policy. */
export async function contain(policy: Policy, command: string[], cwd: string): Promise<Contained> {
  const script = [
    // The library would send a company's private addresses round the proxy, where there is no network.
    `export NO_PROXY=localhost,127.0.0.1,::1 no_proxy=localhost,127.0.0.1,::1 TMPDIR=${shellWord(policy.env.TMPDIR ?? '/tmp')}`,
    ...(policy.prelude ?? []),
    `cd ${shellWord(cwd)} && exec ${command.map(shellWord).join(' ')}`,
  ];
  // An id of this length needs no escaping in the proxy's login.
  const commandId = randomBytes(12).toString('hex');
  const launch = process.platform === 'linux' ? onLinux : (await import('./seatbelt.js')).onMacOS;
  return launch(script.join('\n'), policy, commandId);
}
