import { existsSync } from 'node:fs';
import { blocks } from '../../../domain/base/markdown.js';
import { count, listed, shellWord } from '../../../domain/base/text.js';
import { type AtLogin, installAtLogin, removeAtLogin } from '../../session/at-login.js';
import { currentCheckout } from '../../session/checkout.js';
import { serveInForeground, startService } from '../../session/service.js';
import { type HaltedWave, type Stopped, stopService } from '../../session/stopping.js';
import { defineCommand } from '../command.js';
import { flag } from '../flags.js';
import { hints } from '../render/columns.js';
import { confirm, currentProject, isInteractive, progress } from '../terminal.js';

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

export const upCommand = defineCommand({
  usage: 'up',
  flags: [flag('--at-login', 'also at each login, through systemd or launchd')],
  async run(_, flags) {
    const project = await currentProject();
    const service = await startService(project, progress);
    const atLogin = flags.atLogin ? await installAtLogin(project) : undefined;
    const { address, namespace, serverPid, workerPid } = service;
    const lines = [
      `Temporal server  ${address} (${serverPid ? `pid ${serverPid}` : `namespace ${namespace}`})`,
      `Temporal worker  ${workerPid ? `pid ${workerPid}` : 'not running, and an agent may not start it'}`,
      ...(serverPid ? ['Web UI           wave ui'] : []),
    ];
    return { json: { ...service, atLogin }, text: blocks(lines.join('\n'), atLogin && describeAtLogin(atLogin)) };
  },
});

const named = (waves: HaltedWave[]): string =>
  listed(waves.map(({ wave, repository }) => `${wave === null ? 'any wave' : `wave ${wave}`} in ${repository}`));

function describeStopped({ serverPid, workerPids, halted }: Stopped): string {
  const parts = [
    ...(serverPid ? ['the Temporal server'] : []),
    ...(workerPids.length > 0 ? [count(workerPids.length, 'Temporal worker')] : []),
  ];
  if (parts.length === 0) return 'Nothing was running.';
  const restarts = new Set(halted.map(({ repository }) => `cd ${shellWord(repository)} && wave up`));
  return blocks(
    `Stopped ${listed(parts)}. Running agents go on, and a checkout's open waves continue after \`wave up\` in it.`,
    halted.length > 0 && `This also halted ${named(halted)}. \`wave down --here\` leaves other checkouts running.`,
    hints([...restarts]),
  );
}

export const downCommand = defineCommand({
  usage: 'down',
  flags: [
    flag('--at-login', 'also undo `wave up --at-login`'),
    flag('--here', "stop only this checkout's Temporal worker"),
    flag('--yes', "do not ask before halting other repositories' waves"),
  ],
  async run(_, { here, yes, atLogin }) {
    // `down` needs no configuration and no repository, so that the service can always be stopped.
    const root = await currentCheckout().catch(() => process.cwd());
    const ask = (waves: HaltedWave[]): Promise<boolean> =>
      confirm(
        `Stopping the server halts ${named(waves)}. Stop it? With no, only this checkout's Temporal worker stops.`,
      );
    const removed = atLogin ? await removeAtLogin({ root }) : undefined;
    const stopped = await stopService({ root }, { here, confirm: isInteractive() && !yes ? ask : undefined });
    const login = atLogin && (removed ? `Removed ${removed}.` : 'This checkout was not started at login.');
    return { json: { ...stopped, removed }, text: blocks(login, describeStopped(stopped)) };
  },
});

export const workerCommand = defineCommand({
  usage: 'worker',
  async run() {
    await serveInForeground(await currentProject(), progress);
    return { json: { stopped: true }, text: 'The Temporal worker has stopped.' };
  },
});
