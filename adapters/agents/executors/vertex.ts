import { join } from 'node:path';
import { textOf } from '../../system/files.js';
import { type HomeSources, type SandboxHome, variablesLike } from './sandbox-home.js';

const hostOf = (region: string): string =>
  /^(us|eu)$/.test(region) ? `aiplatform.${region}.rep.googleapis.com` : `${region}-aiplatform.googleapis.com`;

/** What an agent needs to reach its model on Google's Vertex AI, in these regions. */
export function vertexAccess(
  { env, home, userHome }: HomeSources,
  regions: string[],
): Pick<SandboxHome, 'env' | 'files' | 'hosts'> {
  const gcloud = env.CLOUDSDK_CONFIG || join(userHome, '.config/gcloud');
  const login = textOf(env.GOOGLE_APPLICATION_CREDENTIALS || join(gcloud, 'application_default_credentials.json'));
  return {
    env: {
      ...variablesLike(env, /^(GOOGLE_CLOUD|GCLOUD)_PROJECT$/),
      ...(login && { GOOGLE_APPLICATION_CREDENTIALS: join(home, 'google.json') }),
    },
    files: login ? { 'google.json': login } : {},
    hosts: [
      ...['aiplatform.googleapis.com', 'oauth2.googleapis.com'],
      ...regions.filter((region) => region !== 'global').map(hostOf),
    ],
  };
}
