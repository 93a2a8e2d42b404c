import { join } from 'node:path';
import { handOverConversation } from '../../adapters/agents/conversations.js';
import { readRepository } from '../../adapters/git/settings.js';
import type { Project } from '../../adapters/project/project.js';
import { clearWay } from '../../adapters/system/untrusted-files.js';
import { handOverWorktree } from '../../adapters/worktrees/commit/taken-worktree.js';
import { makeGitDir } from '../../adapters/worktrees/make/git-dir.js';
import { isSandboxed } from '../../adapters/worktrees/make/worktree-policy.js';
import { type GitWorkspace, placeOf } from '../../adapters/worktrees/place/place.js';
import { gitDirOf, saveRecord, type Worktree } from '../../adapters/worktrees/place/record.js';
import { roleOf } from '../../domain/agents/roles.js';
import { WaveError } from '../../domain/base/errors.js';
import { rowName } from '../../domain/base/ids.js';
import { shellWord } from '../../domain/base/text.js';
import { type CliId, descriptorOf } from '../../domain/config/descriptors/clis.js';
import { stopOf } from '../../domain/row/record.js';
import { hostId } from '../../worker/home/host-id.js';
import { readNamedRow } from '../read/row.js';
import { refuseIf } from '../session/requests.js';
import { type Decided, decide } from './decide.js';

export interface Taken extends Decided {
  worktree: string;
  /** The command that continues the Worker's conversation by hand, if it had one. */
  resume: string | null;
  /** An agent wrote there under a sandbox that the person's own commands do not have. */
  wasContained: boolean;
}

/** Removes the git settings and hooks that an agent could have written, since they would now run as the user. */
async function resetGitSettings(site: GitWorkspace, worktree: Worktree): Promise<void> {
  const repository = await readRepository(site.place.root);
  for (const name of ['hooks', 'commondir', 'config.worktree']) clearWay(gitDirOf(worktree), name);
  await makeGitDir(repository, gitDirOf(worktree), [['core.hookspath', '/dev/null']]);
  await saveRecord({ ...worktree, habits: '' });
}

/** Ends a row's agent, and gives its worktree to a person. `decide` with `take` and `done` hands it back. */
export async function takeRow(project: Project, name: string | undefined, id: string): Promise<Taken> {
  const { host } = (await readNamedRow(project, name, id)).row.record;
  refuseIf(host && host !== (await hostId(project.root)) ? `Its worktree is on host ${host}. Take it there.` : null);
  const decided = await decide(project, name, id, { action: 'take' });
  const { spine, row } = await readNamedRow(project, name, id);
  const { spec, record } = row;
  const stop = stopOf(record);
  if (stop?.reason !== 'taken')
    throw new WaveError(`${rowName(record.id)} is still ending its step, and will then wait for you. Run this again.`);

  const ref = { wave: spine.wave.name, run: spine.run, row: spec.id };
  const config =
    record.overrides.config?.value ??
    (spine.settings?.repos?.[spec.repo ?? ''] ?? spine.settings)?.config ??
    project.config;
  const workspace = {
    ref,
    config,
    place: placeOf(project.root, ref, spec.repo),
    watch: { signal: new AbortController().signal },
  };
  const worktree = await handOverWorktree(workspace, record.checkout?.branch ?? '', `taken-${stop.id}`);
  const wasContained = isSandboxed(workspace);
  if (wasContained) await resetGitSettings(workspace, worktree);

  const conversation = record.runs.findLast((run) => run.role === 'worker' && run.conversation)?.conversation;
  const cli = conversation && descriptorOf(conversation.executor);
  if (!conversation || !cli) return { ...decided, worktree: worktree.dir, resume: null, wasContained };
  const home = join(workspace.place.dir, 'agents', roleOf(spec), conversation.executor);
  const handOver = handOverConversation(cli, wasContained ? home : null, conversation.id);
  const program = config.executors[conversation.executor as CliId]?.command ?? cli.program;
  const resume =
    handOver &&
    [
      ...Object.entries(handOver.variables).map(([name, value]) => `${name}=${shellWord(value)}`),
      ...[program, ...handOver.args].map(shellWord),
    ].join(' ');
  return { ...decided, worktree: worktree.dir, wasContained, resume };
}
