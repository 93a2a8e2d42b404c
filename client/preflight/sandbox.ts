import { once as firstEvent } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm, writeFile } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { fetchedPrograms, findProgram, PACKAGES, type Program } from '../../adapters/processes/sandbox/programs.js';
import type { Project } from '../../adapters/project/project.js';
import { textOf } from '../../adapters/system/files.js';
import { waveHome } from '../../adapters/system/home.js';
import { isOnPath } from '../../adapters/system/path.js';
import { plainStep } from '../../adapters/system/steps.js';
import { runShell } from '../../adapters/worktrees/make/shell.js';
import { isSandboxed, type WorktreeFolder } from '../../adapters/worktrees/make/worktree-policy.js';
import { packageFiles } from '../../adapters/worktrees/packages/project-files.js';
import { registryHosts } from '../../adapters/worktrees/packages/registries.js';
import type { Workspace } from '../../adapters/worktrees/place/place.js';
import { gitDirOf } from '../../adapters/worktrees/place/record.js';
import { messageOf, UsageError } from '../../domain/base/errors.js';
import { listed, oneLine, shellWord, tail } from '../../domain/base/text.js';
import { secureHome } from '../../worker/home/files.js';
import type { Progress } from '../../worker/home/launch.js';
import { fromCondaForge } from '../../worker/server/conda-forge.js';
import { inPreflight } from './anchor.js';
import { installRemedy, isUnderAppArmor, namespaceRemedy, thisMachine } from './sandbox-remedy.js';

/** What a trial from inside found. With no fault, files are hidden and protected. */
export interface SandboxTrial {
  fault?: string;
  /** A server on this machine's loopback was reached. */
  reachesServers?: boolean;
}

const REFUSED_BY_KERNEL = /namespace|uid map|RTM_NEWADDR|mount proc|slave|pivot_root/;

function missingPackages(): string[] {
  const needed = process.platform === 'linux' ? Object.entries(PACKAGES) : [];
  return needed.flatMap(([program, name]) => (findProgram(program as Program) ? [] : name));
}

const canFetch = (): boolean => isOnPath('micromamba') && !isUnderAppArmor(thisMachine());

/** Why the sandbox cannot start for lack of a program, with the remedy. */
export function missingPrograms(): { fault: string; isFetchable: boolean } | null {
  const missing = missingPackages();
  if (!missing.length) return null;
  const fault = `The sandbox needs ${listed(missing)}. ${installRemedy(thisMachine(), missing)}`;
  return { fault, isFetchable: canFetch() };
}

/** The cache never holds half an installation: it is made in a scratch folder, then moved. */
async function fetchPrograms(progress: Progress | undefined): Promise<void> {
  const folder = fetchedPrograms();
  progress?.(`Installing ${listed(Object.values(PACKAGES))} from conda-forge into ${folder} (once)…`);
  await mkdir(dirname(folder), { recursive: true });
  const scratch = await mkdtemp(`${folder}-install-`);
  try {
    await rename(await fromCondaForge(scratch, Object.values(PACKAGES)), folder);
  } catch (error) {
    if (missingPackages().length) progress?.(`That failed: ${tail(oneLine(messageOf(error)), 300)}`);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** An empty folder in place of a worktree, since a trial needs none of the project's files. */
export async function inEmptyFolder<T>(
  project: Project,
  use: (workspace: Workspace, room: WorktreeFolder) => Promise<T>,
): Promise<T> {
  await secureHome(waveHome());
  return inPreflight(project, new AbortController().signal, async (workspace) => {
    const room = { dir: workspace.place.probe };
    for (const folder of [room.dir, gitDirOf(room)]) await mkdir(folder, { recursive: true });
    return use(workspace, room);
  });
}

async function tryFiles(workspace: Workspace, room: WorktreeFolder, more: string): Promise<string | undefined> {
  const [planted, given] = [join(workspace.place.dir, 'planted'), join(room.dir, 'given')];
  for (const path of [planted, given]) await writeFile(path, 'planted');
  const forbidden = `cat ${shellWord(planted)} > seen; echo >> ${shellWord(planted)}; ${more}`;
  const script = `(${forbidden}) 2>/dev/null; cat given > copy && git init --quiet --template= . && git add copy`;
  const { ok, excerpt } = await runShell(workspace, 'proof', script, room);
  if (!ok || textOf(join(room.dir, 'copy')) !== 'planted' || !existsSync(join(room.dir, '.git/index')))
    return `A program in the sandbox cannot read a file and run git in its own worktree:\n${excerpt}`;
  if (textOf(join(room.dir, 'seen')) || textOf(planted) !== 'planted')
    return "A program in the sandbox reached a file of Wave's own. Look at sandbox.read and sandbox.write.";
}

/** Tries, from inside, to do a row's work, and to reach a file and a server that it has set up for the purpose. */
export async function trySandbox(project: Project): Promise<SandboxTrial> {
  const missing = missingPrograms();
  if (missing) return missing;
  let reachesServers = false;
  const server = createServer((socket) => {
    reachesServers = true;
    socket.destroy();
  });
  await firstEvent(server.listen(0, '127.0.0.1'), 'listening');
  const reach = `bash -c ': </dev/tcp/127.0.0.1/${(server.address() as AddressInfo).port}'`;
  try {
    const fault = await plainStep('Trying the sandbox', () =>
      inEmptyFolder(project, (workspace, room) => tryFiles(workspace, { ...room, needsNoRegistry: true }, reach)),
    );
    return { fault, reachesServers };
  } catch (error) {
    const cause = messageOf(error)
      .replace(/^.*?says more: /s, '')
      .trim();
    const remedy = REFUSED_BY_KERNEL.test(cause) ? `\n${namespaceRemedy(thisMachine())}` : '';
    return { fault: `The sandbox cannot start: ${cause}${remedy}` };
  } finally {
    server.close();
  }
}

/** Refuses to go on with a sandbox that is on and does not work. Installs what is missing, where that is possible. */
export async function requireSandbox(project: Project, progress?: Progress): Promise<void> {
  if (!isSandboxed(project)) return;
  if (missingPrograms()?.isFetchable) await fetchPrograms(progress);
  // The package managers are asked meanwhile, so that the first row need not wait for their answers.
  const [{ fault }] = await Promise.all([trySandbox(project), packageFiles(project.root).then(registryHosts)]);
  if (fault)
    throw new UsageError(`${fault}\nNothing was started. To run agents with your own rights, pass --no-sandbox.`);
}
