import { join } from 'node:path';
import { agentFile } from '../../adapters/agents/request.js';
import { changedFiles } from '../../adapters/git/repository.js';
import { saveJson } from '../../adapters/system/files.js';
import { jsonWithoutSecrets } from '../../adapters/system/secrets/outgoing.js';
import { runChecks } from '../../adapters/worktrees/check/checks.js';
import { passKey, rememberPasses } from '../../adapters/worktrees/check/passes.js';
import type { Push } from '../../adapters/worktrees/check/pre-push.js';
import { type LastSeen, takeInOutsideCommits } from '../../adapters/worktrees/commit/sync.js';
import { ensureWorkerWorktree } from '../../adapters/worktrees/commit/taken-worktree.js';
import { refreshSetUp } from '../../adapters/worktrees/make/refresh.js';
import { claimBranch } from '../../adapters/worktrees/merge/branches.js';
import type { Job, Workspace } from '../../adapters/worktrees/place/place.js';
import type { AgentRun } from '../../domain/agents/outcome.js';
import { checksFor } from '../../domain/task/check-commands.js';
import type { CheckResult } from '../../domain/task/evidence.js';
import type { HostContext } from '../common/context.js';
import { forJob } from '../common/guard.js';
import { type ReviewerAssignment, runReviewer, runWorker, type WorkerAssignment } from './agents.js';
import type { InspectRequest } from './inspect.js';
import { inspect } from './inspect.js';
import { prepareOptionalStep } from './optional-step.js';
import { proveTests } from './prove-tests.js';
import { relaying } from './relay.js';
import { WaveFacts } from './wave-facts.js';

export interface JobTry {
  job: Job;
  key: string;
}

/** Masks secrets in an agent's result, which goes into history, the PR and the row's source. */
async function masked<Result>(run: AgentRun<Result>): Promise<AgentRun<Result>> {
  return { ...run, end: JSON.parse(await jsonWithoutSecrets(JSON.stringify(run.end))) };
}

/** Runs the row's checks, and those that it broke in the merge queue. */
async function checkChange(
  workspace: Workspace,
  { job, key, anchor, head, broken, push }: JobTry & { anchor: string; head: string; broken: string[]; push?: Push },
): Promise<CheckResult[]> {
  const own = checksFor(job.config, job.spec, await changedFiles(workspace.place.root, anchor, head));
  const results = await runChecks(workspace, key, head, [...new Set([...own, ...broken])], push);
  if (results.length) await rememberPasses(workspace, await passKey(workspace, head), results);
  return results;
}

/** The activities of a row up to its verdict. */
export function rowActivities(context: HostContext) {
  const { root } = context;
  const wave = new WaveFacts(context);
  return {
    claimBranch: forJob(root, claimBranch),
    prepareWorktree: forJob(root, async (workspace, request: JobTry & LastSeen) => {
      const worktree = await ensureWorkerWorktree(workspace, request.job.spec, request.branch, request.key);
      const taken = await takeInOutsideCommits(workspace, request.job.spec, worktree, request);
      await refreshSetUp(workspace, taken.worktree, request.key);
    }),
    runWorker: forJob(root, async (workspace, task: WorkerAssignment) => {
      const plan = await wave.planOf(workspace.ref);
      const news = { ...(await wave.newsFor(workspace, task)), blockers: await wave.blockersWork(task.job) };
      return masked(await relaying(context, workspace, () => runWorker(workspace, task, plan, news)));
    }),
    inspect: forJob(root, async (workspace, request: InspectRequest) =>
      inspect(workspace, request, await wave.planOf(workspace.ref)),
    ),
    runChecks: forJob(root, checkChange),
    /** Only asks for the interruption. The activity that watches the run ends it, and so still counts its cost. */
    interruptAgent: forJob(root, ({ place }, { key }: JobTry) =>
      saveJson(agentFile(join(place.runs, key), 'interrupt'), {}),
    ),

    proveTests: forJob(root, proveTests),

    prepareOptionalStep: forJob(root, prepareOptionalStep),
    runReviewer: forJob(root, async (workspace, task: ReviewerAssignment) =>
      masked(await runReviewer(workspace, task, await wave.planOf(workspace.ref))),
    ),
  };
}
