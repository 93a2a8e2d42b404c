import { clip, tail } from '../../domain/text.js';
import { nullOn } from './api.js';
import { type CiReport, linesOf } from './feedback.js';
import type { GitHub } from './github-api.js';

interface Run {
  id: number;
  name?: string | null;
  status: string | null;
  conclusion: string | null;
}

function resultOf({ status, conclusion }: Run): CiReport['result'] {
  // `action_required` waits for a person to let it run, which no change to the code would cure.
  if (status !== 'completed' || conclusion === 'action_required') return 'pending';
  return ['success', 'neutral', 'skipped'].includes(conclusion ?? '') ? 'passed' : 'failed';
}

/** A workflow cancels its earlier run on the same commit when a newer one starts. */
function withoutSuperseded<T extends Run>(runs: readonly T[]): T[] {
  return runs.filter(
    (run) => run.conclusion !== 'cancelled' || !runs.some(({ id, name }) => name === run.name && id > run.id),
  );
}

/** The lines that lead up to the job's last error. Clean-up steps fill the very end of a log. */
async function jobLog({ octokit, at }: GitHub, job_id: number): Promise<string> {
  const found = await octokit.actions.downloadJobLogsForWorkflowRun({ ...at, job_id }).catch(() => null);
  const log = typeof found?.data === 'string' ? found.data : '';
  const end = log.includes('##[error]') ? log.indexOf('\n', log.lastIndexOf('##[error]')) : -1;
  return tail(tail(end < 0 ? log : log.slice(0, end), 8000).replace(/^\ufeff?\d{4}-\d\d-\d\dT\S+Z /gm, ''), 1400);
}

async function checkRuns(github: GitHub, ref: string): Promise<CiReport[]> {
  const { octokit, at } = github;
  const runs = await octokit.paginate(octokit.checks.listForRef, { ...at, ref, per_page: 100 });
  return withoutSuperseded(runs).map((run) => ({
    name: run.name,
    result: resultOf(run),
    async explain() {
      const log = run.app?.slug === 'github-actions' ? await jobLog(github, run.id) : '';
      const said = linesOf(run.output.title, run.output.summary, run.output.text);
      return linesOf(run.html_url, log ? clip(said, 300) : said, log);
    },
  }));
}

async function workflowRuns(github: GitHub, head_sha: string): Promise<CiReport[]> {
  const { octokit, at } = github;
  const runs = await octokit.paginate(octokit.actions.listWorkflowRunsForRepo, { ...at, head_sha, per_page: 100 });
  return withoutSuperseded(runs).map((run) => ({
    name: run.name ?? 'A workflow',
    result: resultOf(run),
    async explain() {
      const jobs = await octokit.paginate(octokit.actions.listJobsForWorkflowRun, {
        ...at,
        run_id: run.id,
        per_page: 100,
      });
      const job = jobs.find((one) => resultOf(one) === 'failed');
      return linesOf(run.html_url, job && (await jobLog(github, job.id)));
    },
  }));
}

async function statuses({ octokit, at }: GitHub, ref: string): Promise<CiReport[]> {
  const reports: CiReport[] = [];
  // The combined state is no use: it says "pending" when nothing has reported.
  for (let page = 1; ; page++) {
    const { data } = await octokit.repos.getCombinedStatusForRef({ ...at, ref, per_page: 100, page });
    for (const { context, state, description, target_url } of data.statuses) {
      const result = state === 'success' ? 'passed' : state === 'pending' ? 'pending' : 'failed';
      reports.push({ name: context, result, explain: () => linesOf(target_url, description) });
    }
    if (reports.length >= data.total_count || data.statuses.length === 0) return reports;
  }
}

const barredFromChecks = new WeakSet<GitHub>();

/** A fine-grained token cannot read a private repository's check runs, but can read the runs of Actions. */
export async function ciReports(github: GitHub, commit: string): Promise<CiReport[]> {
  const runs = barredFromChecks.has(github) ? null : await checkRuns(github, commit).catch(nullOn(403));
  if (!runs) barredFromChecks.add(github);
  return [...(runs ?? (await workflowRuns(github, commit))), ...(await statuses(github, commit))];
}

export const seesOnlyActions = (github: GitHub): boolean => barredFromChecks.has(github);
