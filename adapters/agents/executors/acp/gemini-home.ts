import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { withKeys } from '../../../../domain/base/json.js';
import { words } from '../../../../domain/base/text.js';
import { overlaid } from '../../../../domain/config/overlay.js';
import {
  dotenvOf,
  type HomeSources,
  linksInto,
  readSettings,
  type SandboxHome,
  variablesLike,
} from '../sandbox-home.js';
import { vertexAccess } from '../vertex.js';
import { savedApiKey } from './gemini-key.js';

const SETTINGS = words(`
  model modelConfigs billing security/auth context/fileName context/fileFiltering tools/exclude
  general/maxAttempts general/retryFetchErrors
`);
const FORCED = {
  // The sandbox would block the statistics, and report that of every run.
  privacy: { usageStatisticsEnabled: false },
  // A row's tests can leave a .env that replaces the Reviewer's system prompt.
  advanced: { ignoreLocalEnv: true },
};
const COMMON =
  /^(GEMINI_(MODEL|CLI_CUSTOM_HEADERS)|GOOGLE_(GENAI_\w+|CLOUD_PROJECT(_ID)?|\w+_BASE_URL)|CODE_ASSIST_ENDPOINT)$/;
const GRANT = words('access_token refresh_token id_token token_type scope expiry_date');

/** The way of logging in that the variables imply, where the settings name none. */
function impliedLogin(env: NodeJS.ProcessEnv): string {
  if (env.GOOGLE_GENAI_USE_GCA === 'true') return 'oauth-personal';
  if (env.GOOGLE_GENAI_USE_VERTEXAI === 'true') return 'vertex-ai';
  return env.GOOGLE_GEMINI_BASE_URL ? 'gateway' : 'gemini-api-key';
}

function accessBy(way: string, sources: HomeSources): Pick<SandboxHome, 'env' | 'files' | 'hosts' | 'login'> {
  const { env, own, home, command } = sources;
  if (way === 'oauth-personal') {
    const [file, copy] = [own, home].map((folder) => join(folder, '.gemini/oauth_creds.json')) as [string, string];
    const hosts = ['cloudcode-pa.googleapis.com', 'oauth2.googleapis.com'];
    return { env: {}, files: {}, hosts, login: existsSync(file) ? { file, copy, keys: GRANT } : undefined };
  }
  if (way === 'vertex-ai') {
    const access = vertexAccess(sources, [env.GOOGLE_CLOUD_LOCATION ?? 'global']);
    return { ...access, env: { ...access.env, ...variablesLike(env, /^GOOGLE_(API_KEY|CLOUD_LOCATION)$/) } };
  }
  const key = env.GEMINI_API_KEY || savedApiKey(own, command[0] ?? '', env);
  return { env: key ? { GEMINI_API_KEY: key } : {}, files: {}, hosts: ['generativelanguage.googleapis.com'] };
}

export function geminiHome(sources: HomeSources): SandboxHome {
  const folder = join(sources.own, '.gemini');
  const env = { ...dotenvOf(join(folder, '.env'), join(sources.own, '.env')), ...sources.env };
  // With no way of logging in among its settings, it opens a conversation but does not continue one.
  const implied = { security: { auth: { selectedType: impliedLogin(env) } } };
  const settings = overlaid<typeof implied>(
    implied,
    withKeys(readSettings(join(folder, 'settings.json')), SETTINGS) as typeof implied,
  );
  const access = accessBy(settings.security.auth.selectedType, { ...sources, env });
  return {
    ...access,
    // Its own sandbox is a container, which cannot start inside Wave's.
    env: { ...variablesLike(env, COMMON), ...access.env, GEMINI_SANDBOX: 'false' },
    files: {
      ...access.files,
      '.gemini/settings.json': JSON.stringify({ ...settings, ...FORCED }),
    },
    links: linksInto(folder, 'GEMINI.md skills policies', '.gemini'),
    read: [],
    // It asks there for the user's address. Anyone can store files there too.
    needless: ['www.googleapis.com:443'],
  };
}
