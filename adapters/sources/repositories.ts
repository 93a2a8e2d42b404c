import { realpath } from 'node:fs/promises';
import { relative, resolve } from 'node:path';
import { messageOf, UsageError } from '../../domain/base/errors.js';
import { oneLine } from '../../domain/base/text.js';
import type { Config } from '../../domain/config/config.js';
import { fail, type SourceRow } from '../../domain/sources/common/source-row.js';
import type { RowSpec } from '../../domain/task/plan-row.js';
import type { RepositorySettings } from '../../domain/task/settings.js';
import { deliveryKind } from '../hosted/origin.js';
import { defaultBranch } from '../project/default-branch.js';
import { freezeConfig } from '../project/freeze-config.js';
import { openProject, type Project, withoutSandbox } from '../project/project.js';
import { baseTip, openRemote } from '../worktrees/place/remote.js';

/** Another repository that a row edits. How it is built, checked and delivered is its own; the agents are the wave's. */
async function openRepository(home: Project, repo: string): Promise<Project> {
  const path = await realpath(resolve(home.root, repo)).catch(() => {
    throw new UsageError('there is no such folder');
  });
  const other = await openProject(path);
  if (other.root !== path) throw new UsageError(`it is a folder inside ${other.root}, not the top of a repository`);
  const { executors, models, budget, notify, briefs, parallel, humanWorkers, plan } = home.config;
  const config: Config = { ...other.config, executors, models, budget, notify, briefs, parallel, humanWorkers, plan };
  // A wave that says that its sandbox is on has it on everywhere.
  const sandbox = { ...config.sandbox, enabled: config.sandbox.enabled || home.config.sandbox.enabled };
  return withoutSandbox({ ...other, name: home.name, config: { ...config, sandbox } }, home);
}

export const projectOf = async (home: Project, { repo }: Pick<RowSpec, 'repo'>): Promise<Project> =>
  repo ? openRepository(home, repo) : home;

/** Opens each repository that the rows name, and gives it one spelling. A repository that cannot be opened fails its row. */
export async function resolveRepositories(home: Project, rows: SourceRow[]): Promise<Map<string, Project>> {
  const opened = new Map<string, Promise<Project>>();
  const others = new Map<string, Project>();
  for (const row of rows) {
    if (!row.repo || row.done) continue;
    const { value, line } = row.repo;
    if (!opened.has(value)) opened.set(value, openRepository(home, value));
    try {
      const other = (await opened.get(value)) as Project;
      const path = relative(home.root, other.root);
      row.repo = path ? { value: path, line } : null;
      if (path) others.set(path, other);
    } catch (error) {
      const cause = oneLine(messageOf(error)).replace(/( Nothing was started| Go to one.*)?\.?$/, '');
      row.findings.push(fail('repo', line, `names the repository "${value}", which cannot be used: ${cause}.`));
    }
  }
  return others;
}

/** Where a repository's rows start and land, as of now. */
export async function surveyRepository(project: Project): Promise<RepositorySettings> {
  const [{ root }, config] = [project, await freezeConfig(project)];
  const branch = await defaultBranch(root, config);
  const anchor = await baseTip({ place: { root }, config }, branch);
  // Spelt out, so that an origin added later does not make a local wave push.
  const delivery = { ...config.host, kind: await deliveryKind(root, config) };
  const remote = await openRemote(root, config);
  return {
    config: { ...config, host: delivery },
    defaultBranch: branch,
    anchor,
    forge: Boolean(remote?.forge),
    pushes: remote !== null,
  };
}

/** The wave's own repository under the empty name, then the others that its rows edit. */
export async function repositoriesOf(home: Project, rows: readonly RowSpec[]): Promise<Map<string, Project>> {
  const projects = new Map([['', home]]);
  for (const { repo } of rows) if (repo && !projects.has(repo)) projects.set(repo, await openRepository(home, repo));
  return projects;
}

export async function surveyRepositories(
  home: Project,
  rows: readonly RowSpec[],
): Promise<RepositorySettings & { repos: Record<string, RepositorySettings> }> {
  const repos: Record<string, RepositorySettings> = {};
  for (const [repo, project] of await repositoriesOf(home, rows))
    if (repo) repos[repo] = await surveyRepository(project);
  return { ...(await surveyRepository(home)), repos };
}
