import { coversPath, globsOf } from '../base/files.js';

/** GitHub's format, which Gitea and Forgejo share. */
const WORKFLOWS = '.{github,gitea,forgejo}/workflows/*.{yml,yaml}';

/** The files that make a CI service run something. */
export const CI_FILES = [
  WORKFLOWS,
  '.{circleci,buildkite,woodpecker,semaphore,teamcity,tekton}/**',
  '{.,}{bitbucket-pipelines,azure-pipelines,appveyor,travis,drone,woodpecker,cirrus,gitlab-ci,cloudbuild,buildspec}.{yml,yaml}',
  '.{drone,cirrus}.{star,jsonnet}',
  'Jenkinsfile',
];

/** The folders of the files that CI_FILES include, which start nothing by themselves. */
export const CI_PARTS = ['.{github,gitea,forgejo}/{workflows,actions}/**', '.{ci,gitlab/ci,azure-pipelines}/**'];

function matcher(globs: string[]): (path: string) => boolean {
  const compiled = globsOf(globs);
  return (path) => coversPath(compiled, path);
}

export const isWorkflow = matcher([WORKFLOWS]);
export const isCiFile = matcher(CI_FILES);
export const belongsToCi = matcher([...CI_FILES, ...CI_PARTS]);

/** Words in the name of a workflow or job that does something other than check a change. */
export const SHIPS = /deploy|publish|release|pages|upload|nightly|bench|fuzz/i;
