import { existsSync } from 'node:fs';
import { mkdir, readFile, rm, symlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Project } from '../../adapters/project/project.js';
import { checkoutHome, checkoutName } from '../../adapters/system/checkout-identity.js';
import { builtFile, replaceFile } from '../../worker/home/files.js';
import { type LoginEnvironment, loginEnvironment } from '../../worker/service/login-environment.js';
import { SERVICE_MANAGERS } from '../../worker/service/login-files.js';
import { refuseInsideRun } from './operator.js';

export interface AtLogin extends Omit<LoginEnvironment, 'env'> {
  file: string;
  manager: keyof typeof SERVICE_MANAGERS;
}

const MANAGER = process.platform === 'darwin' ? 'launchd' : 'systemd';
const manager = SERVICE_MANAGERS[MANAGER];

const waveCommand = (): string[] => [process.execPath, builtFile('client/cli/main.js')];

/** Has `wave up` run in this checkout at each login, by writing a file that the service manager reads then. */
export async function installAtLogin({ root }: Pick<Project, 'root'>): Promise<AtLogin> {
  refuseInsideRun();
  const name = checkoutName(root);
  const { env, ...variables } = await loginEnvironment();
  const [file, link] = [manager.file(name), manager.link?.(name)];
  await replaceFile(
    file,
    manager.text({ name, root, wave: waveCommand(), env, log: join(checkoutHome(root), 'login.log') }),
  );
  if (link) {
    await mkdir(dirname(link), { recursive: true });
    await rm(link, { force: true });
    await symlink(file, link);
  }
  return { file, manager: MANAGER, ...variables };
}

/** Returns the file that was removed, if there was one. */
export async function removeAtLogin({ root }: Pick<Project, 'root'>): Promise<string | null> {
  refuseInsideRun();
  const name = checkoutName(root);
  const [file, link] = [manager.file(name), manager.link?.(name)];
  const existed = existsSync(file);
  for (const path of link ? [link, file] : [file]) await rm(path, { force: true });
  return existed ? file : null;
}

/** The checkout's file, if it has one, and whether that still names this folder, Node and Wave. */
export async function findAtLogin({
  root,
}: Pick<Project, 'root'>): Promise<{ file: string; isCurrent: boolean } | null> {
  const file = manager.file(checkoutName(root));
  if (!existsSync(file)) return null;
  return { file, isCurrent: (await readFile(file, 'utf8')).includes(manager.command({ root, wave: waveCommand() })) };
}
