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
import { rowEnvironment } from '../../adapters/worktrees/make/shell.js';
import { claimBranch } from '../../adapters/worktrees/merge/branches.js';
import type { Job, RowRef, Workspace } from '../../adapters/worktrees/place/place.js';
import type { AgentRun } from '../../domain/agents/outcome.js';
import type { Report } from '../../domain/agents/results.js';
import { clip } from '../../domain/base/text.js';
import type { WorkerBriefInput } from '../../domain/briefs/worker.js';
import { checksFor } from '../../domain/task/check-commands.js';
import type { OwnershipScope } from '../../domain/task/ownership.js';
import type { RowSpec } from '../../domain/task/plan-row.js';
import { isCarried, STAGES, stageOf } from '../../domain/task/stages.js';
import { inboxOf, renderInbox } from '../../domain/views/documents/coordination.js';
import type { Spine } from '../../domain/wave/spine.js';
import { readRow, readWave, withRows } from '../../history/journals/spine.js';
import type { HostContext } from '../common/context.js';
import { forJob } from '../common/guard.js';
import { type ReviewerAssignment, runReviewer, runWorker, type WorkerAssignment } from './agents.js';
import { inspect } from './inspect.js';
import { prepareOptionalStep } from './optional-step.js';
import { mergedWork } from './part-facts.js';
import { proveTests } from './prove-tests.js';
import { relaying } from './relay.js';

const MOST_BLOCKERS = 10;

/** Bounds the cache, since a watch starts waves without end. */
const MOST_TERRITORIES = 20;

export interface JobTry {
  job: Job;
  key: string;
}

/** Masks secrets in an agent's result, which goes into history, the PR and the row's source. */
async function masked<Result>(run: AgentRun<Result>): Promise<AgentRun<Result>> {
  return { ...run, end: JSON.parse(await jsonWithoutSecrets(JSON.stringify(run.end))) };
}

/** The activities of a row up to its verdict. */
export function rowActivities(context: HostContext) {
  const { root, project, client } = context;
  // Each wave's plan is read once and kept, since sending it with each row would square the size of history.
  const territories = new Map<string, OwnershipScope>();
  async function territoryOf({ wave, run, row }: RowRef): Promise<OwnershipScope> {
    const known = territories.get(run);
    if (known?.rows.some(({ id }) => id === row)) return known;
    const spine = await readWave(client, project, wave);
    if (!spine?.settings) throw new Error(`Wave ${wave} has not started.`);
    const territory = { ...spine.plan, source: spine.wave.source };
    territories.set(run, territory);
    for (const oldest of [...territories.keys()].slice(0, -MOST_TERRITORIES)) territories.delete(oldest);
    return territory;
  }

  async function blockersWork({ ref, spec }: Job): Promise<string[]> {
    const ids = spec.part ? [] : spec.waitsOn.slice(0, MOST_BLOCKERS);
    const { rows } = await territoryOf(ref);
    const spine = ids.length ? await readWave(client, project, ref.wave) : null;
    const blockers = rows.filter(({ id }) => ids.includes(id));
    const read = async (blocker: RowSpec): Promise<string> => {
      const { reports, answers } = (await readRow(client, spine as Spine, blocker)).record;
      const { summary = '', judgmentCalls = [] } = reports.at(-1)?.report ?? {};
      const decided = [...judgmentCalls, ...answers.map(({ question, answer }) => `${question} ${answer}`)];
      return clip(
        [`${blocker.id} (${blocker.title}): ${clip(summary, 1000)}`, ...decided.map((text) => `Decided: ${text}`)].join(
          '\n',
        ),
        2500,
      );
    };
    return Promise.all(blockers.map(read));
  }

  async function newsFor(
    workspace: Workspace,
    { job: { ref, spec }, anchor, hasMail }: WorkerAssignment,
  ): Promise<Pick<WorkerBriefInput, 'inbox' | 'merged'>> {
    // Reading the wave's history for every row would square the cost of a large wave.
    if (!hasMail && stageOf(spec) < 0) return {};
    const spine = (await readWave(client, project, ref.wave)) as Spine;
    const inbox = renderInbox(inboxOf(spine.view, spec.id));
    if (stageOf(spec) <= STAGES.indexOf('implementer') || !isCarried(spec)) return { inbox };
    await rowEnvironment(workspace);
    return { inbox, merged: await mergedWork(workspace, await withRows(client, spine), spec, anchor) };
  }

  return {
    claimBranch: forJob(root, claimBranch),
    prepareWorktree: forJob(root, async (workspace, request: JobTry & LastSeen) => {
      const worktree = await ensureWorkerWorktree(workspace, request.job.spec, request.branch, request.key);
      await takeInOutsideCommits(workspace, request.job.spec, worktree, request);
    }),
    runWorker: forJob(root, async (workspace, task: WorkerAssignment) => {
      const territory = await territoryOf(workspace.ref);
      const news = { ...(await newsFor(workspace, task)), blockers: await blockersWork(task.job) };
      return masked(await relaying(context, workspace, () => runWorker(workspace, task, territory, news)));
    }),
    inspect: forJob(
      root,
      async (
        workspace,
        {
          job,
          ...request
        }: {
          job: Job;
          anchor: string;
          base: string | null;
          report: Report | null;
          title: string | null;
          exempt?: string[];
          admitted?: string[];
          byPlaceholder?: boolean;
        } & LastSeen,
      ) => inspect(workspace, { ...request, spec: job.spec, territory: await territoryOf(job.ref) }),
    ),
    runChecks: forJob(
      root,
      async (
        workspace,
        {
          job,
          key,
          anchor,
          head,
          broken,
          push,
        }: JobTry & { anchor: string; head: string; broken: string[]; push?: Push },
      ) => {
        const own = checksFor(job.config, job.spec, await changedFiles(workspace.place.root, anchor, head));
        const results = await runChecks(workspace, key, head, [...new Set([...own, ...broken])], push);
        if (results.length) await rememberPasses(workspace, await passKey(workspace, head), results);
        return results;
      },
    ),
    /** Only asks for the interruption. The activity that watches the run ends it, and so still counts its cost. */
    interruptAgent: forJob(root, ({ place }, { key }: JobTry) =>
      saveJson(agentFile(join(place.runs, key), 'interrupt'), {}),
    ),

    proveTests: forJob(root, proveTests),

    prepareOptionalStep: forJob(root, prepareOptionalStep),
    runReviewer: forJob(root, async (workspace, task: ReviewerAssignment) =>
      masked(await runReviewer(workspace, task, await territoryOf(workspace.ref))),
    ),
  };
}
