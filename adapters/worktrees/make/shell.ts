import { mkdir, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { delimiter, join } from 'node:path';
import { WaveError } from '../../../domain/base/errors.js';
import { shellWord } from '../../../domain/base/text.js';
import { describeDenials } from '../../../domain/config/sandbox/denials.js';
import { quoteFailure, SEARCHED_CHARACTERS, withRelativePaths } from '../../../domain/task/failure-quote.js';
import { outputTail } from '../../processes/output.js';
import type { RunEnd } from '../../processes/run-folder.js';
import { blockedIn } from '../../processes/run-folder.js';
import { runDurably } from '../../processes/runner.js';
import type { Policy } from '../../processes/sandbox/policy.js';
import { leasePorts } from '../../system/port-ranges.js';
import { step } from '../../system/steps.js';
import type { GitWorkspace, RowPaths, Workspace } from '../place/place.js';
import { repointedEnvironment, type WorktreeFolder, worktreePolicy } from './worktree-policy.js';

export interface ShellResult {
  ok: boolean;
  /** What failed, and how the command ended. */
  excerpt: string;
  log: string;
}

/** After it has said what is wrong with a lock file, npm prints pages of help, which would be all of an excerpt. */
const NPM_USAGE = /^npm (?:error|ERR!) Usage:$.*?Run "npm help \w+" for more info\n/ms;

/** How often a command is started again after it was killed from outside, as in a reboot. */
const MOST_STARTS = 5;

/** The variables that tell a command which row it serves, and give it a scratch folder and ports of its own. */
export async function rowEnvironment(workspace: Pick<Workspace, 'ref' | 'place'>): Promise<Record<string, string>> {
  const { ref, place } = workspace;
  await mkdir(place.scratch, { recursive: true });
  const port = await leasePorts(place.dir);
  return {
    WAVE_NAME: ref.wave,
    WAVE_ROW: ref.row,
    WAVE_SCRATCH: place.scratch,
    WAVE_PROOF: place.scratch,
    WAVE_PORT: String(port),
  };
}

/** The $WAVE_PROOF of a check or a Worker. Each has a folder of its own, so that no picture can pass for another's. */
export const proofFolder = ({ dir }: RowPaths, key: string): string => join(dir, 'proof', key);

function describeEnd(end: RunEnd, minutes: number): string {
  if (end.kind === 'exited') return `exit code ${end.exitCode}`;
  if (end.kind === 'unstartable') return end.cause;
  return end.kind === 'timed-out' ? `ended after ${minutes} min, the limit in verify.minutes` : 'killed';
}

/** Runs a command from the configuration or the plan, at most once for a key. Without `proof`, its pictures are scratch. */
export async function runShell(
  workspace: Workspace,
  key: string,
  command: string,
  folder: WorktreeFolder,
  proof?: string,
): Promise<ShellResult> {
  const [{ dir: cwd }, policy] = [folder, await worktreePolicy(workspace, folder)];
  if (proof) await mkdir(proof, { recursive: true });
  const sandbox = policy && proof ? { ...policy, write: [...policy.write, proof] } : policy;
  const { minutes } = workspace.config.verify;
  // Without CI set, a test runner may wait for a key press.
  const env = {
    ...(!sandbox && repointedEnvironment(workspace.place.root, cwd)),
    CI: 'true',
    ...(await rowEnvironment(workspace)),
    ...(proof && { WAVE_PROOF: proof }),
  };
  for (let start = 1; ; start++) {
    const dir = join(workspace.place.runs, start === 1 ? key : `${key}-life-${start}`);
    const end = await step({ what: command, run: dir }, () =>
      runDurably(
        { dir, command: ['sh', '-c', command], cwd, checkout: workspace.place.home, env, minutes, sandbox },
        workspace.watch,
      ),
    );
    if (end.kind === 'died' && start < MOST_STARTS) continue;
    // A sandbox that cannot start is no fault of the change, so no Worker is paid to mend it.
    if (sandbox && end.kind === 'unstartable') throw new WaveError(`\`${command}\`: ${end.cause}`);
    if (end.kind === 'exited' && end.exitCode === 0) return { ok: true, excerpt: '', log: dir };
    const printed = withRelativePaths(await outputTail(dir, SEARCHED_CHARACTERS), cwd);
    const output = quoteFailure(printed.replace(NPM_USAGE, ''), 2000);
    const excerpt = `${output}\n(${describeEnd(end, minutes)})\n${describeDenials(blockedIn(dir))}`.trim();
    return { ok: false, excerpt, log: dir };
  }
}

export interface AgentEnvironment {
  cwd: string;
  env: Record<string, string>;
  /** Where the sandbox is on: the worktree's policy, and the folder for this role's conversations. */
  sandbox?: { policy: Policy; home: string };
}

/** An agent's folder, variables and sandbox. The agent gets `wave` on its PATH, wherever Wave is installed. */
export async function agentEnvironment(
  workspace: GitWorkspace & Pick<Workspace, 'ref'>,
  folder: WorktreeFolder,
  role: string,
): Promise<AgentEnvironment> {
  const { root, dir } = workspace.place;
  const bin = join(dir, 'bin');
  const command = [process.execPath, createRequire(import.meta.url).resolve('#cli')].map(shellWord).join(' ');
  await mkdir(bin, { recursive: true });
  await writeFile(join(bin, 'wave'), `#!/bin/sh\nexec ${command} "$@"\n`, { mode: 0o755 });
  const [policy, repointed] = [await worktreePolicy(workspace, folder), repointedEnvironment(root, folder.dir)];
  const PATH = [bin, repointed.PATH, process.env.PATH].filter(Boolean).join(delimiter);
  return {
    cwd: folder.dir,
    env: { ...(!policy && repointed), PATH, ...(await rowEnvironment(workspace)) },
    sandbox: policy && { policy: { ...policy, read: [...policy.read, bin] }, home: join(dir, 'agents', role) },
  };
}
