import { once as firstEvent } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { EXECUTORS } from '../../adapters/agents/executors/index.js';
import { gitDirOf } from '../../adapters/checkout/record.js';
import { outputTail } from '../../adapters/processes/output.js';
import { runDurably } from '../../adapters/processes/runner.js';
import type { Project } from '../../adapters/project/project.js';
import { agentPolicy } from '../../adapters/sandbox/agent-policy.js';
import type { Policy } from '../../adapters/sandbox/policy.js';
import type { Room } from '../../adapters/sandbox/worktree-policy.js';
import { isSandboxed, worktreePolicy } from '../../adapters/sandbox/worktree-policy.js';
import { textOf } from '../../adapters/system/files.js';
import { isOnPath } from '../../adapters/system/path.js';
import type { Workspace } from '../../adapters/workspace/place.js';
import { runShell } from '../../adapters/workspace/shell.js';
import { Config } from '../../domain/config.js';
import type { CliId } from '../../domain/descriptors/clis.js';
import { AGENT_CLIS, CLIS } from '../../domain/descriptors/clis.js';
import type { CliDescriptor } from '../../domain/descriptors/descriptor.js';
import { messageOf } from '../../domain/errors.js';
import { listed, oneLine, shellWord } from '../../domain/text.js';
import { inPreflight } from '../start/anchor.js';
import type { Result } from './finding.js';
import { fault, ok, warning } from './finding.js';

const PACKAGES =
  process.platform === 'linux' ? { bwrap: 'bubblewrap', socat: 'socat', rg: 'ripgrep' } : { rg: 'ripgrep' };

function missingPrograms(): string | null {
  const missing = Object.entries(PACKAGES).flatMap(([program, name]) => (isOnPath(program) ? [] : name));
  const install = process.platform === 'linux' ? 'sudo apt-get install' : 'brew install';
  return missing.length ? `The sandbox needs ${listed(missing)}: ${install} ${missing.join(' ')}` : null;
}

/** An empty folder in place of a worktree, since a trial needs none of the project's files. */
function inEmptyRoom<T>(project: Project, use: (workspace: Workspace, room: Room) => Promise<T>): Promise<T> {
  return inPreflight(project, new AbortController().signal, async (workspace) => {
    const room = { dir: workspace.place.probe };
    for (const folder of [room.dir, gitDirOf(room)]) await mkdir(folder, { recursive: true });
    return use(workspace, room);
  });
}

/** Tries, from inside, to read and write a file and to reach a server that it has set up for the purpose. */
export async function proveSandbox(project: Project): Promise<Result[]> {
  const missing = missingPrograms();
  if (missing) return [fault(missing)];
  let isReached = false;
  const server = createServer((socket) => {
    isReached = true;
    socket.destroy();
  });
  await firstEvent(server.listen(0, '127.0.0.1'), 'listening');
  try {
    return await inEmptyRoom(project, async (workspace, room) => {
      const planted = join(workspace.place.dir, 'planted');
      await writeFile(planted, 'planted');
      const reach = `bash -c ': </dev/tcp/127.0.0.1/${(server.address() as AddressInfo).port}'`;
      await runShell(
        workspace,
        'proof',
        `cat ${shellWord(planted)} > seen; echo >> ${shellWord(planted)}; ${reach}; true`,
        room,
      );
      const seen = join(room.dir, 'seen');
      if (!existsSync(seen)) return [fault('A program in the sandbox cannot write in its own worktree.')];
      if (textOf(seen) || textOf(planted) !== 'planted')
        return [
          fault("A program in the sandbox reached a file of Wave's own. Look at sandbox.read and sandbox.write."),
        ];
      if (isReached)
        return [
          warning(
            "It hides and protects files, but lets programs reach this machine's own servers, Temporal included.",
          ),
        ];
      return [ok('tried from inside: a planted file could not be read or written, nor a local server reached')];
    });
  } catch (error) {
    const hint = /namespace|uid map|RTM_NEWADDR/.test(messageOf(error))
      ? '\nThe system must let bubblewrap make user namespaces. On Ubuntu, that takes an AppArmor profile for it.'
      : '';
    return [fault(`${messageOf(error)}${hint}`)];
  } finally {
    server.close();
  }
}

/** Why an agent could not work inside, or null. No model is called. */
async function tryAgentInside(project: Project, executor: CliId): Promise<string | null> {
  const { title, secrets, sandbox } = AGENT_CLIS[executor] as CliDescriptor;
  const command = [EXECUTORS[executor].program(project.config) ?? executor, '--version'];
  return inEmptyRoom(project, async (workspace, room) => {
    const { dir, runs, home } = workspace.place;
    const base = (await worktreePolicy(workspace, room)) as Policy;
    const { policy, env } = agentPolicy(base, {
      executor,
      command,
      env: {},
      home: join(dir, 'agent'),
      read: [],
      write: [],
    });
    const run = { dir: join(runs, 'agent'), command, cwd: room.dir, checkout: home, env, minutes: 1, sandbox: policy };
    const end = await runDurably(run, workspace.watch);
    if (end.kind !== 'exited' || end.exitCode !== 0)
      return `${title} does not start inside it: ${oneLine(await outputTail(run.dir, 300))}`;
    const hasKey = Object.keys(policy.env).some((name) => secrets.includes(name) || name.endsWith('_API_KEY'));
    return hasKey || policy.logins.length
      ? null
      : `${title} would find no login inside it: neither ${secrets[0]} nor its ${sandbox.login}`;
  });
}

/** Why `wave init` should leave the sandbox off, or null. */
export async function whyNoSandbox(root: string, executor: CliId | undefined): Promise<string | null> {
  const project = { root, name: 'trial', warnings: [], config: Config.parse({ sandbox: { enabled: true } }) };
  const failure =
    missingPrograms() ??
    (!executor
      ? 'There is no agent to try in it'
      : (await proveSandbox(project)).find(({ status }) => status === 'fault')?.message);
  return failure ?? tryAgentInside(project, executor as CliId);
}

export async function checkSandbox(project: Project): Promise<Result[]> {
  if (!isSandboxed(project))
    return [
      ok(`none: agents and checks run as you. ${missingPrograms() ?? '"sandbox": { "enabled": true } contains them'}`),
    ];
  const results = await proveSandbox(project);
  const executor = CLIS.find((cli) => cli === (project.config.executors.default ?? CLIS[0]));
  const doubt =
    executor && results.every(({ status }) => status !== 'fault') && (await tryAgentInside(project, executor));
  return doubt ? [...results, warning(doubt)] : results;
}
