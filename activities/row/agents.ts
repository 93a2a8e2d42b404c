import { basename, join } from 'node:path';
import { briefText } from '../../adapters/agents/brief-text.js';
import { watchAgent } from '../../adapters/agents/watch-agent.js';
import { writeBelow } from '../../adapters/checkout/inside.js';
import { ensurePrepared, ensureProbe, removeWorktree } from '../../adapters/checkout/worktrees.js';
import { runGit } from '../../adapters/git/git.js';
import { PLAIN_DIFF, recentSubjects } from '../../adapters/git/repository.js';
import { once } from '../../adapters/system/files.js';
import type { Job, Workspace } from '../../adapters/workspace/place.js';
import { agentEnvironment, rowEnvironment } from '../../adapters/workspace/shell.js';
import type { AgentChoice, AgentRun } from '../../domain/agents/outcome.js';
import type { Report, ReviewerVerdict, RoleName, RoleResults, WorkerReport } from '../../domain/agents/results.js';
import { roleOf } from '../../domain/agents/roles.js';
import type { Brief, BriefInput, Context, Guidance } from '../../domain/briefs/parts.js';
import type { ReviewerBriefInput } from '../../domain/briefs/reviewer.js';
import { reviewerBrief } from '../../domain/briefs/reviewer.js';
import { type WorkerBriefInput, workerBrief } from '../../domain/briefs/worker.js';
import type { Territory } from '../../domain/plan/ownership.js';
import type { RowText } from '../../domain/plan/row.js';
import { expectedChecks } from '../../domain/row/check-commands.js';
import type { CheckResult, Inspection } from '../../domain/row/evidence.js';
import type { Resumption } from '../../domain/row/reruns.js';
import { coordinationEnvironment } from './relay.js';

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
  context?: Context;
}

interface Assignment extends Briefing {
  call: AgentCall;
  branch: string;
  anchor: string;
}

export interface WorkerAssignment extends Assignment {
  /** Its wave has coordination records. */
  hasMail: boolean;
  findings: string[];
}

export interface ReviewerAssignment extends Assignment {
  inspection: Inspection;
  checks: CheckResult[];
  report: WorkerReport | null;
  adaptation: ReviewerBriefInput['adaptation'];
}

function briefInput(
  { place }: Workspace,
  { job, call, text, anchor, guidance, context }: Assignment,
  { rows, integrate }: Territory,
): BriefInput {
  return {
    wave: job.ref.wave,
    spec: job.spec,
    text,
    rows,
    integrate,
    iteration: call.iteration,
    anchor,
    scratch: place.scratch,
    guidance,
    context,
  };
}

async function play<Role extends RoleName>(
  workspace: Workspace,
  { job: { spec }, call, text, anchor, guidance }: Assignment,
  {
    role,
    cwd,
    brief,
    findings,
    env,
  }: { role: Role; cwd: string; brief: Brief; findings: string[]; env?: Record<string, string> },
): Promise<AgentRun<RoleResults[Role]>> {
  const { place, config, watch } = workspace;
  const answers = guidance.answers.map(({ question, answer }) => ({ question, answer }));
  const request = {
    dir: join(place.runs, call.key),
    role,
    choice: call.agent,
    config,
    root: place.home,
    cwd,
    brief: await briefText(place.home, config, role, brief),
    task: { id: spec.id, title: spec.title, files: spec.files, ...text, anchor, findings, answers, part: spec.part },
    env: { ...(await agentEnvironment(workspace, cwd)), ...env, WAVE_ITERATION: String(call.iteration) },
    extraDirs: [place.scratch],
    resume: call.resume,
  };
  return watchAgent(request, watch);
}

export async function runWorker(
  workspace: Workspace,
  assignment: WorkerAssignment,
  territory: Territory,
  { inbox, merged }: Pick<WorkerBriefInput, 'inbox' | 'merged'>,
): Promise<AgentRun<Report>> {
  const { job, findings } = assignment;
  const checks = expectedChecks(job.config, job.spec);
  const [subjects, { dir }] = await Promise.all([
    recentSubjects(workspace.place.root, assignment.anchor),
    ensurePrepared(workspace, workspace.place.worktree, { branch: assignment.branch }, assignment.call.key),
  ]);
  const brief = workerBrief({
    ...briefInput(workspace, assignment, territory),
    checks,
    findings,
    subjects,
    inbox,
    merged,
  });
  const env = await coordinationEnvironment(workspace);
  return play(workspace, assignment, { role: roleOf(job.spec), cwd: dir, brief, findings, env });
}

export async function runReviewer(
  workspace: Workspace,
  assignment: ReviewerAssignment,
  territory: Territory,
): Promise<AgentRun<ReviewerVerdict>> {
  const { root, dir, probe, scratch } = workspace.place;
  const { call, anchor, inspection, checks, report, adaptation } = assignment;
  const run = await once(join(dir, `${call.key}.json`), async () => {
    const diffFile = join(scratch, `${call.key}.diff`);
    await rowEnvironment(workspace);
    const [{ dir: cwd }, diff] = await Promise.all([
      ensureProbe(workspace, inspection.head, call.key),
      runGit(root, [...PLAIN_DIFF, anchor, inspection.head, '--']),
    ]);
    writeBelow(scratch, basename(diffFile), diff.stdout);
    const brief = reviewerBrief({
      ...briefInput(workspace, assignment, territory),
      inspection,
      checks,
      report,
      diffFile,
      adaptation,
    });
    return play(workspace, assignment, { role: 'reviewer', cwd, brief, findings: [] });
  });
  // After a limit, the same conversation goes on in the same probe.
  if (run.end.kind !== 'limited') await removeWorktree(root, probe);
  return run;
}
