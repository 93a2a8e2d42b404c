// Works out the one command that lets the sandbox start on this Linux.

import { existsSync } from 'node:fs';
import { textOf } from '../../adapters/system/files.js';
import { isOnPath } from '../../adapters/system/path.js';

const INSTALLERS = {
  'apt-get': 'apt-get install -y',
  dnf: 'dnf install -y',
  pacman: 'pacman -S --noconfirm',
  zypper: 'zypper install -y',
  apk: 'apk add',
};
const PROFILE = 'bwrap-userns-restrict';

/** What the remedies depend on. */
export interface Machine {
  has(program: string): boolean;
  /** A kernel setting, or nothing if this kernel lacks it. */
  setting(name: string): string;
  isContainer: boolean;
  isRoot: boolean;
}

export const thisMachine = (): Machine => ({
  has: isOnPath,
  setting: (name) => textOf(`/proc/sys/${name.replaceAll('.', '/')}`).trim(),
  isContainer: ['/.dockerenv', '/run/.containerenv'].some((path) => existsSync(path)),
  isRoot: process.getuid?.() === 0,
});

const asRoot = ({ isRoot }: Machine, ...commands: string[]): string =>
  `\n  ${commands.map((command) => (isRoot ? command : `sudo ${command}`)).join(' && ')}`;

/** Ubuntu lets only a bubblewrap that has a profile make namespaces, so one that Wave fetched would not do. */
export const isUnderAppArmor = ({ setting, isRoot }: Machine): boolean =>
  !isRoot && setting('kernel.apparmor_restrict_unprivileged_userns') === '1';

const appArmorRemedy = (machine: Machine): string =>
  `Ubuntu's AppArmor lets bubblewrap make user namespaces only with a profile. Run:${asRoot(
    machine,
    'apt-get update',
    'apt-get install -y bubblewrap socat apparmor-profiles',
    `cp -n /usr/share/apparmor/extra-profiles/${PROFILE} /etc/apparmor.d/`,
    `apparmor_parser -r /etc/apparmor.d/${PROFILE}`,
  )}`;

export function installRemedy(machine: Machine, packages: string[]): string {
  // From 25.04, Ubuntu comes with the profile.
  if (isUnderAppArmor(machine) && !existsSync(`/etc/apparmor.d/${PROFILE}`)) return appArmorRemedy(machine);
  const [manager, install] = Object.entries(INSTALLERS).find(([program]) => machine.has(program)) ?? [];
  const update = install && manager !== 'apt-get' ? [] : ['apt-get update'];
  return `Run:${asRoot(machine, ...update, `${install ?? INSTALLERS['apt-get']} ${packages.join(' ')}`)}`;
}

/** The remedy for a bubblewrap that the kernel has refused. */
export function namespaceRemedy(machine: Machine): string {
  if (machine.isContainer)
    return 'A container must be allowed to make namespaces. Start it with:\n  --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined';
  if (isUnderAppArmor(machine)) return appArmorRemedy(machine);
  const isOff = machine.setting('kernel.unprivileged_userns_clone') === '0';
  const setting = isOff ? 'kernel.unprivileged_userns_clone=1' : 'user.max_user_namespaces=15000';
  return `The kernel must allow user namespaces. Run:${asRoot(machine, `sysctl -w ${setting}`)}`;
}
