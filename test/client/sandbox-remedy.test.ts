import { expect, test } from 'vitest';
import { installRemedy, namespaceRemedy } from '../../client/preflight/sandbox-remedy.js';

const machine = (manager: string, settings = {}, more = {}) => ({
  has: (program) => program === manager,
  setting: (name) => settings[name] ?? '',
  isContainer: false,
  isRoot: false,
  ...more,
});

test.each([
  [machine('apt-get'), 'sudo apt-get update && sudo apt-get install -y bubblewrap socat'],
  [machine('dnf'), 'sudo dnf install -y bubblewrap socat'],
  [machine('apk', {}, { isRoot: true }), 'apk add bubblewrap socat'],
])("missing programs are installed with the machine's own manager (%#)", (given, command) => {
  expect(installRemedy(given, ['bubblewrap', 'socat'])).toBe(`Run:\n  ${command}`);
});

test.each([
  [
    machine('apt-get', { 'kernel.apparmor_restrict_unprivileged_userns': '1' }),
    /AppArmor.*\n.*apparmor_parser -r \S+bwrap-userns-restrict$/,
  ],
  [
    machine('apt-get', { 'kernel.unprivileged_userns_clone': '0' }),
    /sudo sysctl -w kernel.unprivileged_userns_clone=1$/,
  ],
  [machine('dnf'), /sudo sysctl -w user.max_user_namespaces=/],
  [machine('apt-get', {}, { isContainer: true }), /--security-opt seccomp=unconfined/],
])('a refusal by the kernel names its cause (%#)', (given, remedy) => {
  expect(namespaceRemedy(given)).toMatch(remedy);
});
