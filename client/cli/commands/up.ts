import { existsSync } from 'node:fs';
import { blocks } from '../../../domain/base/markdown.js';
import { listed } from '../../../domain/base/text.js';
import { type AtLogin, installAtLogin } from '../../session/at-login.js';
import { startService } from '../../session/service.js';
import type { Call, Outcome } from '../command.js';
import { currentProject, progress } from '../terminal.js';

function describeAtLogin({ file, manager, commands, needs, leftOut }: AtLogin): string {
  const lines = [
    `Wrote ${file}, so that ${manager} runs \`wave up\` here at each login. \`wave down --at-login\` removes it.`,
    `It holds no secret${commands.length > 0 ? `, and gets credentials from ${listed(commands)}` : ''}.`,
    needs.length > 0 &&
      `Warning: it needs ${listed(needs)}. Set each to a command that prints the credential and does not contain it, then run this again.`,
    leftOut.length > 0 &&
      `Warning: ${listed(leftOut)} may be secret, and will not be set after a login. Use the agent CLI's own login or a Temporal profile, or give them to ${manager} yourself.`,
    manager === 'systemd' &&
      (existsSync('/run/systemd/system')
        ? 'To have it run at boot and after you log out: loginctl enable-linger'
        : 'Warning: systemd does not run on this machine, so nothing reads that file.'),
  ];
  return lines.filter(Boolean).join('\n');
}

export async function run({ options }: Call<{ atLogin?: boolean }>): Promise<Outcome> {
  const project = await currentProject();
  const service = await startService(project, progress);
  const atLogin = options.atLogin ? await installAtLogin(project) : undefined;
  const { address, namespace, serverPid, workerPid } = service;
  const lines = [
    `Temporal server  ${address} (${serverPid ? `pid ${serverPid}` : `namespace ${namespace}`})`,
    `Temporal worker  ${workerPid ? `pid ${workerPid}` : 'not running, and an agent may not start it'}`,
    ...(serverPid ? ['Web UI           wave ui'] : []),
  ];
  return { json: { ...service, atLogin }, text: blocks(lines.join('\n'), atLogin && describeAtLogin(atLogin)) };
}
