import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { briefText } from '../../adapters/agents/brief-text.js';
import { agentFile } from '../../adapters/agents/request.js';
import { watchAgent } from '../../adapters/agents/watch-agent.js';
import { runGit } from '../../adapters/git/git.js';
import { PLAIN_DIFF, recentSubjects } from '../../adapters/git/repository.js';
import { runFile } from '../../adapters/processes/run-folder.js';
import { once, textOf } from '../../adapters/system/files.js';
import { isFileBelow, writeBelow } from '../../adapters/system/untrusted-files.js';
import { restoreInstructions } from '../../adapters/worktrees/check/instructions.js';
import { ensureWorkerWorktree } from '../../adapters/worktrees/commit/taken-worktree.js';
import { watchingUserRepository } from '../../adapters/worktrees/commit/user-repository.js';
import { agentEnvironment, rowEnvironment } from '../../adapters/worktrees/make/shell.js';
import { ensureProbe, removeWorktree } from '../../adapters/worktrees/make/worktrees.js';
import type { Job, Workspace } from '../../adapters/worktrees/place/place.js';
import type { Worktree } from '../../adapters/worktrees/place/record.js';
import type { AgentChoice, AgentRun } from '../../domain/agents/outcome.js';
import type { Report, ReviewerVerdict, RoleName, RoleResults } from '../../domain/agents/results.js';
import { roleOf } from '../../domain/agents/roles.js';
import { clip } from '../../domain/base/text.js';
import type { Brief, BriefInput, ContextFiles, Guidance } from '../../domain/briefs/parts.js';
import type { Resumption } from '../../domain/briefs/reruns.js';
import { type ReviewerBriefInput, reviewerBrief } from '../../domain/briefs/reviewer.js';
import { type WorkerBriefInput, workerBrief } from '../../domain/briefs/worker.js';
import { expectedChecks } from '../../domain/task/check-commands.js';
import type { OwnershipScope } from '../../domain/task/ownership.js';
import type { RowText } from '../../domain/task/plan-row.js';
import { openOutbox } from './relay.js';

export interface AgentCall {
  key: string;
  agent: AgentChoice;
  iteration: number;
  resume: Resumption | undefined;
}

/** What every agent of a row is told. */
export interface Briefing {
  job: Job;
  text: RowText;
  guidance: Guidance;
  context?: ContextFiles;
}

interface Assignment extends Briefing {
  call: AgentCall;
  branch: string;
  anchor: string;
}

export interface WorkerAssignment
  extends Assignment,
    Pick<WorkerBriefInput, 'findings' | 'lastSummary' | 'points' | 'description'> {
  /** Whether the row's wave has coordination records. */
  hasMail: boolean;
  /** The run folders of the checks that failed last. */
  failedRuns?: string[];
}

export interface ReviewerAssignment
  extends Assignment,
    Pick<ReviewerBriefInput, 'inspection' | 'checks' | 'report' | 'adaptation' | 'proof' | 'sentBackFor'> {
  /** The head commit, unless a PR shows that commit, in which case a person may have merged it. */
  unpublished?: string;
}

/** The assignment, with what its brief must also say of the wave and of this host. */
function briefInput<Given extends Assignment>(
  { place }: Workspace,
  assignment: Given,
  { rows }: OwnershipScope,
): Given & BriefInput {
  const { job, call } = assignment;
  return { ...assignment, wave: job.ref.wave, spec: job.spec, rows, iteration: call.iteration, scratch: place.scratch };
}

interface RoleRun<Role> {
  role: Role;
  worktree: Worktree;
  brief: Brief;
  findings: string[];
  outbox?: string;
}

async function runRole<Role extends RoleName>(
  workspace: Workspace,
  { job: { spec }, call, text, anchor, guidance, unpublished }: Assignment & { unpublished?: string },
  { role, worktree, brief, findings, outbox }: RoleRun<Role>,
): Promise<AgentRun<RoleResults[Role]>> {
  const surroundings = await agentEnvironment(workspace, worktree, role);
  const { place, config, watch } = workspace;
  const answers = guidance.answers.map(({ question, answer }) => ({ question, answer }));
  const request = {
    dir: join(place.runs, call.key),
    role,
    choice: call.agent,
    config,
    root: place.home,
    ...surroundings,
    brief: await briefText(place.home, config, role, brief),
    task: { id: spec.id, title: spec.title, files: spec.files, ...text, anchor, findings, answers, part: spec.part },
    env: { ...surroundings.env, ...(outbox && { WAVE_OUTBOX: outbox }), WAVE_ITERATION: String(call.iteration) },
    extraDirs: [place.scratch, ...(outbox && surroundings.sandbox ? [outbox] : [])],
    resume: call.resume,
  };
  // A sandboxed agent cannot touch the user's repository, so that need not be watched.
  if (surroundings.sandbox) return watchAgent(request, watch);
  return watchingUserRepository(workspace, { worktree, spec, anchor, key: call.key, unpublished }, () =>
    watchAgent(request, watch),
  );
}

const GUIDES = ['AGENTS.md', 'CLAUDE.md', 'CONTRIBUTING.md', '.github/CONTRIBUTING.md', 'docs/CONTRIBUTING.md'];

function pullRequestTemplate(dir: string): string | undefined {
  const names = ['.github', '.gitea', 'docs', '.'].flatMap((folder) =>
    ['pull_request_template.md', 'PULL_REQUEST_TEMPLATE.md'].map((name) => join(dir, folder, name)),
  );
  const found = names.find((path) => isFileBelow(dir, path));
  return found && clip(textOf(found), 4000);
}

/** Copies the logs of failed checks into the scratch folder, since an agent may read only its own folders. */
function copyLogs({ place: { scratch } }: Workspace, runs: string[]): string[] {
  return runs.map((run) => {
    writeBelow(scratch, `${basename(run)}.log`, textOf(runFile(run, 'output')));
    return join(scratch, `${basename(run)}.log`);
  });
}

export async function runWorker(
  workspace: Workspace,
  assignment: WorkerAssignment,
  plan: OwnershipScope,
  news: Pick<WorkerBriefInput, 'inbox' | 'merged' | 'blockers'>,
): Promise<AgentRun<Report>> {
  const { job, findings } = assignment;
  const checks = expectedChecks(job.config, job.spec);
  const [subjects, worktree] = await Promise.all([
    recentSubjects(workspace.place.root, assignment.anchor),
    ensureWorkerWorktree(workspace, job.spec, assignment.branch, assignment.call.key),
  ]);
  const brief = workerBrief({
    ...briefInput(workspace, assignment, plan),
    checks,
    // The commits in which Wave marks a task done are no example of the project's style.
    subjects: subjects.filter((subject) => !/^(chore: m|M)ark .* done$/.test(subject)),
    guides: GUIDES.filter((name) => existsSync(join(worktree.dir, name))),
    template: pullRequestTemplate(worktree.dir),
    logs: copyLogs(workspace, assignment.failedRuns ?? []),
    ...news,
  });
  const outbox = await openOutbox(workspace);
  return runRole(workspace, assignment, { role: roleOf(job.spec), worktree, brief, findings, outbox });
}

export async function runReviewer(
  workspace: Workspace,
  assignment: ReviewerAssignment,
  plan: OwnershipScope,
): Promise<AgentRun<ReviewerVerdict>> {
  const { root, dir, probe, scratch } = workspace.place;
  const { call, anchor, inspection } = assignment;
  const run = await once(join(dir, `${call.key}.json`), async () => {
    const diffFile = join(scratch, `${call.key}.diff`);
    await rowEnvironment(workspace);
    const [worktree, diff] = await Promise.all([
      ensureProbe(workspace, inspection.head, call.key),
      runGit(root, [...PLAIN_DIFF, anchor, inspection.head, '--']),
    ]);
    writeBelow(scratch, basename(diffFile), diff.stdout);
    const restored = await once(join(dir, `${call.key}-${worktree.id}-instructions.json`), () =>
      restoreInstructions(workspace, worktree, anchor, inspection.head),
    );
    const brief = reviewerBrief({ ...briefInput(workspace, assignment, plan), restored, diffFile });
    return runRole(workspace, assignment, { role: 'reviewer', worktree, brief, findings: [] });
  });
  // After a limit or an interruption, the same conversation goes on in the same probe.
  const wasAsked = existsSync(agentFile(join(workspace.place.runs, call.key), 'interrupt'));
  if (run.end.kind !== 'limited' && !run.interrupted && !wasAsked) await removeWorktree(root, probe);
  return run;
}
