import { join } from 'node:path';
import { agentFile } from '../../adapters/agents/request.js';
import { changedFiles } from '../../adapters/git/repository.js';
import { keepPictures } from '../../adapters/project/pictures.js';
import { saveJson } from '../../adapters/system/files.js';
import { jsonWithoutSecrets } from '../../adapters/system/secrets/outgoing.js';
import { checkKey, runChecks } from '../../adapters/worktrees/check/checks.js';
import { passKey, rememberPasses } from '../../adapters/worktrees/check/passes.js';
import type { Push } from '../../adapters/worktrees/check/pre-push.js';
import { type LastSeen, takeInOutsideCommits } from '../../adapters/worktrees/commit/sync.js';
import { ensureWorkerWorktree } from '../../adapters/worktrees/commit/taken-worktree.js';
import { refreshSetUp } from '../../adapters/worktrees/make/refresh.js';
import { proofFolder } from '../../adapters/worktrees/make/shell.js';
import { claimBranch } from '../../adapters/worktrees/merge/branches.js';
import type { Job, Workspace } from '../../adapters/worktrees/place/place.js';
import type { RowAgentRun } from '../../domain/row/entries.js';
import { mentionsIn } from '../../domain/row/mentions.js';
import { checksFor } from '../../domain/task/check-commands.js';
import type { CheckResult } from '../../domain/task/evidence.js';
import type { HostContext } from '../common/context.js';
import { forJob } from '../common/guard.js';
import { type ReviewerAssignment, runReviewer, runWorker, type WorkerAssignment } from './agents.js';
import type { InspectRequest } from './inspect.js';
import { inspect } from './inspect.js';
import { keepLessons, recallLessons } from './lessons.js';
import { prepareOptionalStep } from './optional-step.js';
import { findOriginal, othersPullRequests } from './original.js';
import { proveTests } from './prove-tests.js';
import { relaying } from './relay.js';
import { WaveFacts } from './wave-facts.js';

export interface JobTry {
  job: Job;
  key: string;
}

/** Masks secrets in an agent's result, which goes into history, the PR and the row's source. */
async function masked<Result>(run: RowAgentRun<Result>): Promise<RowAgentRun<Result>> {
  return { ...run, end: JSON.parse(await jsonWithoutSecrets(JSON.stringify(run.end))) };
}

/** Runs the checks that cover the row's change, and those in `also`. */
async function checkChange(
  workspace: Workspace,
  { job, key, anchor, head, also, push }: JobTry & { anchor: string; head: string; also: string[]; push?: Push },
): Promise<CheckResult[]> {
  const own = checksFor(job.config, job.spec, await changedFiles(workspace.place.root, anchor, head));
  const results = await runChecks(workspace, key, head, [...new Set([...own, ...also])], push);
  if (results.length) await rememberPasses(workspace, await passKey(workspace, head), results);
  const { place, ref } = workspace;
  const picturesOf = (index: number): ReturnType<typeof keepPictures> =>
    keepPictures(place.home, ref.wave, proofFolder(place, checkKey(key, index)));
  return Promise.all(results.map(async (result, index) => ({ ...result, ...(await picturesOf(index)) })));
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
      const news = {
        ...(await wave.newsFor(workspace, task)),
        blockers: await wave.blockersWork(task.job),
        pullRequests: await othersPullRequests(workspace, task),
      };
      const run = await masked(await relaying(context, workspace, () => runWorker(workspace, task, plan, news)));
      const others = plan.rows.map(({ id }) => id).filter((id) => id !== task.job.spec.id);
      return run.end.kind === 'result' ? { ...run, mentions: mentionsIn(run.end.result, others) } : run;
    }),
    inspect: forJob(root, async (workspace, request: InspectRequest) =>
      inspect(workspace, request, await wave.planOf(workspace.ref)),
    ),
    recallLessons: forJob(root, recallLessons),
    keepLessons: forJob(root, keepLessons),
    findOriginal: forJob(root, findOriginal),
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
