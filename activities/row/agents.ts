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
import type { Report, ReviewerVerdict, RoleName, RoleResults, WorkerReport } from '../../domain/agents/results.js';
import { roleOf } from '../../domain/agents/roles.js';
import { clip } from '../../domain/base/text.js';
import type { Brief, BriefInput, ContextFiles, Guidance } from '../../domain/briefs/parts.js';
import type { Resumption } from '../../domain/briefs/reruns.js';
import { type ReviewerBriefInput, reviewerBrief } from '../../domain/briefs/reviewer.js';
import { type WorkerBriefInput, workerBrief } from '../../domain/briefs/worker.js';
import { expectedChecks } from '../../domain/task/check-commands.js';
import type { CheckResult, Inspection } from '../../domain/task/evidence.js';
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

export interface WorkerAssignment extends Assignment {
  /** Whether the row's wave has coordination records. */
  hasMail: boolean;
  lastSummary?: string;
  points?: string[];
  description?: string | null;
  /** The folders of the checks that failed last. */
  failedRuns?: string[];
  findings: string[];
}

export interface ReviewerAssignment extends Assignment {
  inspection: Inspection;
  checks: CheckResult[];
  report: WorkerReport | null;
  adaptation: ReviewerBriefInput['adaptation'];
  proof?: string[];
  sentBackFor?: string[];
  /** The head commit, unless a PR shows that commit, in which case a person may have merged it. */
  unpublished?: string;
}

function briefInput(
  { place }: Workspace,
  { job, call, text, anchor, guidance, context }: Assignment,
  { rows }: OwnershipScope,
): BriefInput {
  return {
    wave: job.ref.wave,
    spec: job.spec,
    text,
    rows,
    iteration: call.iteration,
    anchor,
    scratch: place.scratch,
    guidance,
    context,
  };
}

async function play<Role extends RoleName>(
  workspace: Workspace,
  { job: { spec }, call, text, anchor, guidance, unpublished }: Assignment & { unpublished?: string },
  {
    role,
    worktree,
    brief,
    findings,
    outbox,
  }: { role: Role; worktree: Worktree; brief: Brief; findings: string[]; outbox?: string },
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
function lendLogs({ place: { scratch } }: Workspace, runs: string[]): string[] {
  return runs.map((run) => {
    writeBelow(scratch, `${basename(run)}.log`, textOf(runFile(run, 'output')));
    return join(scratch, `${basename(run)}.log`);
  });
}

export async function runWorker(
  workspace: Workspace,
  assignment: WorkerAssignment,
  territory: OwnershipScope,
  news: Pick<WorkerBriefInput, 'inbox' | 'merged' | 'blockers'>,
): Promise<AgentRun<Report>> {
  const { job, findings } = assignment;
  const checks = expectedChecks(job.config, job.spec);
  const [subjects, worktree] = await Promise.all([
    recentSubjects(workspace.place.root, assignment.anchor),
    ensureWorkerWorktree(workspace, job.spec, assignment.branch, assignment.call.key),
  ]);
  const brief = workerBrief({
    ...briefInput(workspace, assignment, territory),
    checks,
    findings,
    // The commits in which Wave marks a task done are no example of the project's style.
    subjects: subjects.filter((subject) => !/^(chore: m|M)ark .* done$/.test(subject)),
    guides: GUIDES.filter((name) => existsSync(join(worktree.dir, name))),
    lastSummary: assignment.lastSummary,
    points: assignment.points,
    description: assignment.description,
    template: pullRequestTemplate(worktree.dir),
    logs: lendLogs(workspace, assignment.failedRuns ?? []),
    ...news,
  });
  const outbox = await openOutbox(workspace);
  return play(workspace, assignment, { role: roleOf(job.spec), worktree, brief, findings, outbox });
}

export async function runReviewer(
  workspace: Workspace,
  assignment: ReviewerAssignment,
  territory: OwnershipScope,
): Promise<AgentRun<ReviewerVerdict>> {
  const { root, dir, probe, scratch } = workspace.place;
  const { call, anchor, inspection, checks, report, adaptation } = assignment;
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
    const brief = reviewerBrief({
      restored,
      proof: assignment.proof,
      sentBackFor: assignment.sentBackFor,
      ...briefInput(workspace, assignment, territory),
      inspection,
      checks,
      report,
      diffFile,
      adaptation,
    });
    return play(workspace, assignment, { role: 'reviewer', worktree, brief, findings: [] });
  });
  // After a limit or an interruption, the same conversation goes on in the same probe.
  const wasAsked = existsSync(agentFile(join(workspace.place.runs, call.key), 'interrupt'));
  if (run.end.kind !== 'limited' && !run.interrupted && !wasAsked) await removeWorktree(root, probe);
  return run;
}
