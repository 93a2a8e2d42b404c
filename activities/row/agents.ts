import { join } from 'node:path';
import { briefText } from '../../adapters/agents/brief-text.js';
import { watchAgent } from '../../adapters/agents/watch-agent.js';
import { saveCommit } from '../../adapters/git/commit.js';
import { git } from '../../adapters/git/git.js';
import { PLAIN_DIFF, resolveCommit, updateRefs } from '../../adapters/git/repository.js';
import { ensureProbe, ensureWorktree, removeWorktree } from '../../adapters/git/worktrees.js';
import { once } from '../../adapters/system/files.js';
import type { Job, Workspace } from '../../adapters/workspace/place.js';
import { rowEnvironment } from '../../adapters/workspace/shell.js';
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
    env: { ...(await rowEnvironment(workspace)), ...env, WAVE_ITERATION: String(call.iteration) },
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
  const brief = workerBrief({ ...briefInput(workspace, assignment, territory), checks, findings, inbox, merged });
  await ensureWorktree(workspace, workspace.place.worktree, { branch: assignment.branch });
  const env = await coordinationEnvironment(workspace);
  return play(workspace, assignment, { role: roleOf(job.spec), cwd: workspace.place.worktree, brief, findings, env });
}

/** A probe shares the repository's refs, so a Reviewer could move the branch. It is put back. */
async function restoreBranch(workspace: Workspace, branch: string, before: string | null): Promise<void> {
  const { root } = workspace.place;
  const now = await resolveCommit(root, `refs/heads/${branch}`);
  if (now === before || !before) return;
  if (now) await saveCommit(workspace, now);
  await updateRefs(root, [`update refs/heads/${branch} ${before}`]);
}

export async function runReviewer(
  workspace: Workspace,
  assignment: ReviewerAssignment,
  territory: Territory,
): Promise<AgentRun<ReviewerVerdict>> {
  const { root, dir, probe, scratch } = workspace.place;
  const { call, anchor, branch, inspection, checks, report, adaptation } = assignment;
  const run = await once(join(dir, `${call.key}.json`), async () => {
    const diffFile = join(scratch, `${call.key}.diff`);
    const { tip } = await once(join(dir, `${call.key}-before.json`), async () => {
      await rowEnvironment(workspace);
      await git(root, [...PLAIN_DIFF, `--output=${diffFile}`, anchor, inspection.head, '--']);
      return { tip: await resolveCommit(root, `refs/heads/${branch}`) };
    });
    await ensureProbe(workspace, inspection.head, call.key);
    const brief = reviewerBrief({
      ...briefInput(workspace, assignment, territory),
      inspection,
      checks,
      report,
      diffFile,
      adaptation,
    });
    const played = await play(workspace, assignment, { role: 'reviewer', cwd: probe, brief, findings: [] });
    await restoreBranch(workspace, branch, tip);
    return played;
  });
  // After a limit, the same conversation goes on in the same probe.
  if (run.end.kind !== 'limited') await removeWorktree(root, probe);
  return run;
}
