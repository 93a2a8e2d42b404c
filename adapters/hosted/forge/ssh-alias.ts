import { execa } from 'execa';
import { git } from '../../git/git.js';
import { type Origin, parseOrigin } from './address.js';

/** What a name in ~/.ssh/config stands for. `ssh -G` only prints its settings, and connects to nothing. */
export async function behindSshAlias(root: string, remote: string, { repo }: Origin): Promise<Origin | null> {
  const [, alias] = /^(?:ssh:\/\/(?:[^@/]+@)?|(?:[^@/]+@)?(?=[^/]+:(?!\/\/)))(\w[\w.-]*)[:/]/.exec(remote) ?? [];
  if (!alias) return null;
  const ssh = process.env.GIT_SSH_COMMAND || (await git(root, ['config', '--default=ssh', '--get', 'core.sshCommand']));
  // Another program may take -G to mean something else.
  if (!/^(\S*\/)?ssh(\s|$)/.test(ssh)) return null;
  const options = { cwd: root, reject: false, stdin: 'ignore', timeout: 5000 } as const;
  const { stdout } = await execa('sh', ['-c', `${ssh} -G "$1"`, 'sh', alias], options);
  const [, server] = /^hostname (\S+)$/m.exec(stdout) ?? [];
  const found = server ? parseOrigin(`ssh://${server}/${repo}`) : null;
  // A full name that SSH reaches by another address is still the name of the site.
  return found?.kind || !alias.includes('.') ? found : null;
}
