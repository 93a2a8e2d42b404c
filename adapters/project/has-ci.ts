import picomatch from 'picomatch';
import { gitPaths } from '../git/git.js';

const CI_FILES = [
  '.{github,gitea,forgejo}/workflows/*.{yml,yaml}',
  '.{circleci,buildkite,woodpecker,semaphore,teamcity,tekton}/**',
  '{.,}{bitbucket-pipelines,azure-pipelines,appveyor,travis,drone,woodpecker,cirrus,gitlab-ci,cloudbuild,buildspec}.{yml,yaml}',
  'Jenkinsfile',
];

/** Whether git tracks the configuration of a CI service. One that is set up elsewhere cannot be seen. */
export async function hasCiFiles(root: string): Promise<boolean> {
  const isCi = picomatch(CI_FILES, { dot: true });
  return (await gitPaths(root, ['ls-files', '-z'])).some((file) => isCi(file));
}
