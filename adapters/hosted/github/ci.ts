import { clip, printable, tail } from '../../../domain/base/text.js';
import { quoteFailure, SEARCHED_CHARACTERS } from '../../../domain/task/failure-quote.js';
import { type CiReport, linesOf } from '../forge/feedback.js';
import { nullOn } from '../http/refusal.js';
import type { GitHub } from './api.js';

interface Run {
  id: number;
  name?: string | null;
  status: string | null;
  conclusion: string | null;
}

function resultOf({ status, conclusion }: Run): CiReport['result'] {
  if (status === 'waiting' || conclusion === 'action_required') return 'held';
  if (status !== 'completed') return 'pending';
  if (conclusion === 'skipped') return 'skipped';
  return conclusion === 'success' || conclusion === 'neutral' ? 'passed' : 'failed';
}

const newestOfEach = <T extends Run>(runs: readonly T[], keyOf: (run: T) => string): T[] => [
  ...new Map(runs.toSorted((a, b) => a.id - b.id).map((run) => [keyOf(run), run])).values(),
];

type WorkflowRun = Awaited<ReturnType<GitHub['octokit']['actions']['getWorkflowRun']>>['data'];

const runsOn = ({ octokit, at }: GitHub, head_sha: string): Promise<WorkflowRun[]> =>
  octokit.paginate(octokit.actions.listWorkflowRunsForRepo, { ...at, head_sha, per_page: 100 });

/** A workflow can run again on one commit, as when a PR is edited or reopened. The earlier runs stay as they ended. */
const standing = (runs: readonly WorkflowRun[]): WorkflowRun[] =>
  newestOfEach(runs, ({ workflow_id, event }) => `${workflow_id} ${event}`);

/** What failed before the job's last error. Clean-up steps fill the very end of a log. */
async function jobLog({ octokit, at }: GitHub, job_id: number): Promise<string> {
  const found = await octokit.actions.downloadJobLogsForWorkflowRun({ ...at, job_id }).catch(() => null);
  const log = typeof found?.data === 'string' ? found.data : '';
  const end = log.includes('##[error]') ? log.indexOf('\n', log.lastIndexOf('##[error]')) : -1;
  const untimed = tail(end < 0 ? log : log.slice(0, end), SEARCHED_CHARACTERS).replace(
    /^\ufeff?\d{4}-\d\d-\d\dT\S+Z /gm,
    '',
  );
  return quoteFailure(printable(untimed), 1400);
}

async function checkRuns(github: GitHub, ref: string): Promise<CiReport[]> {
  const { octokit, at } = github;
  const runs = await octokit.paginate(octokit.checks.listForRef, { ...at, ref, per_page: 100 });
  const suites = new Set(
    runs.filter(({ app }) => app?.slug === 'github-actions').map(({ check_suite }) => check_suite?.id),
  );
  // Two workflows may each have a job of one name, so only a job's run says what it replaces.
  const workflows = suites.size > 1 ? await runsOn(github, ref).catch(nullOn(403, 404)) : [];
  const current = new Set(standing(workflows ?? []));
  const replaced = new Set(workflows?.filter((run) => !current.has(run)).map((run) => run.check_suite_id));
  const left = runs.filter(({ check_suite }) => !check_suite || !replaced.has(check_suite.id));
  return newestOfEach(left, ({ app, check_suite, name }) => `${workflows ? check_suite?.id : app?.slug} ${name}`).map(
    (run) => ({
      name: run.name,
      result: resultOf(run),
      async explain() {
        const log = run.app?.slug === 'github-actions' ? await jobLog(github, run.id) : '';
        const said = linesOf(run.output.title, run.output.summary, run.output.text);
        return linesOf(run.html_url, log ? clip(said, 300) : said, log);
      },
    }),
  );
}

async function workflowRuns(github: GitHub, head_sha: string): Promise<CiReport[]> {
  const { octokit, at } = github;
  return standing(await runsOn(github, head_sha)).map((run) => ({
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

/** A fine-grained token cannot read a private repository's check runs, but can read the runs of Actions. */
export async function ciReports(github: GitHub, commit: string): Promise<CiReport[]> {
  const runs = github.seesOnlyActions ? null : await checkRuns(github, commit).catch(nullOn(403));
  if (!runs) github.seesOnlyActions = true;
  return [...(runs ?? (await workflowRuns(github, commit))), ...(await statuses(github, commit))];
}
