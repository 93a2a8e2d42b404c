import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { compact, pick } from 'es-toolkit';
import { briefText } from '../../adapters/agents/brief-text.js';
import { agentFile } from '../../adapters/agents/request.js';
import { watchAgent } from '../../adapters/agents/watch-agent.js';
import { runGit } from '../../adapters/git/git.js';
import { PLAIN_DIFF, recentCommits } from '../../adapters/git/repository.js';
import { keepPictures } from '../../adapters/project/pictures.js';
import { once } from '../../adapters/system/files.js';
import { writeBelow } from '../../adapters/system/untrusted-files.js';
import { restoreInstructions } from '../../adapters/worktrees/check/instructions.js';
import { ensureWorkerWorktree } from '../../adapters/worktrees/commit/taken-worktree.js';
import { watchingUserRepository } from '../../adapters/worktrees/commit/user-repository.js';
import { agentEnvironment, proofFolder, rowEnvironment } from '../../adapters/worktrees/make/shell.js';
import { ensureProbe, removeWorktree } from '../../adapters/worktrees/make/worktrees.js';
import type { Job, Workspace } from '../../adapters/worktrees/place/place.js';
import type { Worktree } from '../../adapters/worktrees/place/record.js';
import { exampleSubjects } from '../../domain/agents/commit-subject.js';
import type { AgentChoice } from '../../domain/agents/outcome.js';
import type { Report, ReviewerVerdict, RoleName, RoleResults } from '../../domain/agents/results.js';
import { roleOf } from '../../domain/agents/roles.js';
import type { Brief, BriefInput, ContextFiles, Guidance, TaskPictures } from '../../domain/briefs/parts.js';
import type { Resumption } from '../../domain/briefs/reruns.js';
import { type ReviewerBriefInput, reviewerBrief } from '../../domain/briefs/reviewer.js';
import { type WorkerBriefInput, workerBrief } from '../../domain/briefs/worker.js';
import type { RowAgentRun } from '../../domain/row/entries.js';
import type { ProofPicture } from '../../domain/row/proof-pictures.js';
import { expectedChecks } from '../../domain/task/check-commands.js';
import type { OwnershipScope } from '../../domain/task/ownership.js';
import type { RowText } from '../../domain/task/plan-row.js';
import { copyLogs, copyProofPictures, copyTaskPictures, guidesIn, pullRequestTemplate } from './materials.js';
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

interface Assignment extends Briefing, Pick<BriefInput, 'lessons'> {
  call: AgentCall;
  branch: string;
  anchor: string;
}

export interface WorkerAssignment
  extends Assignment,
    Pick<WorkerBriefInput, 'findings' | 'lastReport' | 'points' | 'description' | 'mentions'> {
  /** Whether the row's wave has coordination records. */
  hasMail: boolean;
  /** The run folders of the checks that failed last. */
  failedRuns?: string[];
}

export interface ReviewerAssignment
  extends Assignment,
    Pick<
      ReviewerBriefInput,
      'inspection' | 'checks' | 'report' | 'adaptation' | 'proof' | 'sentBackFor' | 'claim' | 'isCorrected'
    > {
  proofPictures?: ProofPicture[];
  /** The head commit, unless a PR shows that commit, in which case a person may have merged it. */
  unpublished?: string;
}

/** The assignment, with what its brief must also say of the wave and of this host. */
async function briefInput<Given extends Assignment>(
  workspace: Workspace,
  assignment: Given,
  plan: OwnershipScope,
  worktree: Worktree,
): Promise<Given & BriefInput & { pictures: TaskPictures }> {
  const { job, call, text } = assignment;
  return {
    ...assignment,
    ...{ wave: job.ref.wave, spec: job.spec, rows: plan.rows, iteration: call.iteration },
    scratch: workspace.place.scratch,
    guides: guidesIn(worktree.dir),
    pictures: await copyTaskPictures(workspace, job, text, plan),
  };
}

interface RoleRun<Role> {
  role: Role;
  worktree: Worktree;
  brief: Brief;
  findings: string[];
  pictures: TaskPictures;
  outbox?: string;
  proof?: string;
}

async function runRole<Role extends RoleName>(
  workspace: Workspace,
  { job: { spec }, call, text, anchor, guidance, unpublished }: Assignment & { unpublished?: string },
  { role, worktree, brief, findings, pictures, outbox, proof }: RoleRun<Role>,
): Promise<RowAgentRun<RoleResults[Role]>> {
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
    task: {
      id: spec.id,
      title: spec.title,
      files: spec.files,
      ...pick(text, ['body', 'criteria']),
      pictures: pictures.files.map(({ path }) => path),
      anchor,
      findings,
      answers,
      part: spec.part,
    },
    env: {
      ...surroundings.env,
      ...(outbox && { WAVE_OUTBOX: outbox }),
      ...(proof && { WAVE_PROOF: proof }),
      WAVE_ITERATION: String(call.iteration),
    },
    extraDirs: compact([place.scratch, proof, surroundings.sandbox && outbox]),
    resume: call.resume,
  };
  if (proof) await mkdir(proof, { recursive: true });
  // A sandboxed agent cannot touch the user's repository, so that need not be watched.
  const run = await (surroundings.sandbox
    ? watchAgent(request, watch)
    : watchingUserRepository(workspace, { worktree, spec, anchor, key: call.key, unpublished }, () =>
        watchAgent(request, watch),
      ));
  const kept = proof ? await keepPictures(place.home, workspace.ref.wave, proof) : {};
  const notices = [...pictures.leftOut, ...(kept.notices ?? [])];
  return { ...run, ...kept, ...(notices.length > 0 && { notices }) };
}

export async function runWorker(
  workspace: Workspace,
  assignment: WorkerAssignment,
  plan: OwnershipScope,
  news: Pick<WorkerBriefInput, 'inbox' | 'merged' | 'blockers' | 'pullRequests'>,
): Promise<RowAgentRun<Report>> {
  const { job, findings } = assignment;
  const checks = expectedChecks(job.config, job.spec);
  const [commits, worktree] = await Promise.all([
    recentCommits(workspace.place.root, assignment.anchor),
    ensureWorkerWorktree(workspace, job.spec, assignment.branch, assignment.call.key),
  ]);
  const input = await briefInput(workspace, assignment, plan, worktree);
  const brief = workerBrief({
    ...input,
    checks,
    subjects: exampleSubjects(commits),
    template: pullRequestTemplate(worktree.dir),
    logs: copyLogs(workspace, assignment.failedRuns ?? []),
    ...news,
  });
  const outbox = await openOutbox(workspace);
  const proof = proofFolder(workspace.place, `worker-${assignment.call.iteration}`);
  const { pictures } = input;
  return runRole(workspace, assignment, { role: roleOf(job.spec), worktree, brief, findings, pictures, outbox, proof });
}

export async function runReviewer(
  workspace: Workspace,
  assignment: ReviewerAssignment,
  plan: OwnershipScope,
): Promise<RowAgentRun<ReviewerVerdict>> {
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
    const input = await briefInput(workspace, assignment, plan, worktree);
    const proofFiles = copyProofPictures(workspace, assignment.proofPictures ?? []);
    const brief = reviewerBrief({ ...input, restored, diffFile, proofFiles });
    return runRole(workspace, assignment, {
      role: 'reviewer',
      worktree,
      brief,
      findings: [],
      pictures: input.pictures,
    });
  });
  // After a limit or an interruption, the same conversation goes on in the same probe.
  const wasAsked = existsSync(agentFile(join(workspace.place.runs, call.key), 'interrupt'));
  if (run.end.kind !== 'limited' && !run.interrupted && !wasAsked) await removeWorktree(root, probe);
  return run;
}
