import { join } from 'node:path';
import { shellWord } from '../../../../domain/base/text.js';
import { textOf } from '../../../system/files.js';
import { isOnPath } from '../../../system/path.js';
import { type HomeSources, type SandboxHome, variablesLike } from '../sandbox-home.js';

// Claude through Amazon, Google or Microsoft. The agent gets one identity, and can reach only the model's hosts with it.
import { vertexAccess } from '../vertex.js';

type Access = Pick<SandboxHome, 'env' | 'files' | 'hosts' | 'helpers'>;

const isSet = (value = ''): boolean => /^(1|true|yes|on)$/i.test(value);

/** One profile's lines in a file of AWS's. */
function profileIn(path: string, profile: string): string {
  const sections = textOf(path).split(/^(?=\s*\[)/m);
  const own = sections.find((text) => /^\s*\[(?:profile\s+)?(.*?)\s*\]/.exec(text)?.[1] === profile);
  return own?.replace(/^\s*\[.*/, '') ?? '';
}

function bedrock({ env, home, userHome }: HomeSources): Access {
  const profile = env.AWS_PROFILE || 'default';
  const config = profileIn(env.AWS_CONFIG_FILE || join(userHome, '.aws/config'), profile);
  const region = env.AWS_REGION || env.AWS_DEFAULT_REGION || /^\s*region\s*=\s*(\S+)/m.exec(config)?.[1] || 'us-east-1';
  const keys = variablesLike(env, /^AWS_(ACCESS_KEY_ID|SECRET_ACCESS_KEY|SESSION_TOKEN|BEARER_TOKEN_BEDROCK)$/);
  const hosts = ['bedrock', 'bedrock-runtime'].map((service) => `${service}.${region}.amazonaws.com`);
  const known = { ...keys, AWS_REGION: region, AWS_EC2_METADATA_DISABLED: 'true' };
  if (keys.AWS_ACCESS_KEY_ID || keys.AWS_BEARER_TOKEN_BEDROCK) return { env: known, files: {}, hosts, helpers: [] };

  const stored = profileIn(env.AWS_SHARED_CREDENTIALS_FILE || join(userHome, '.aws/credentials'), profile);
  const setting = (name: string): string | undefined =>
    new RegExp(`^\\s*${name}\\s*=\\s*(\\S+)`, 'mi').exec(`${stored}\n${config}`)?.[1];
  if (setting('aws_access_key_id') || !isOnPath('aws')) {
    const names = ['AWS_ACCESS_KEY_ID', 'AWS_SECRET_ACCESS_KEY', 'AWS_SESSION_TOKEN'];
    const found = variablesLike(Object.fromEntries(names.map((name) => [name, setting(name)])), /./);
    return { env: { ...known, ...found }, files: {}, hosts, helpers: [] };
  }
  // Single sign-on, roles and the like: AWS's own program turns each into keys that expire.
  const command = 'aws configure export-credentials --format process';
  const file = join(home, 'aws-credentials');
  return {
    env: { ...known, AWS_CONFIG_FILE: join(home, 'aws-config') },
    files: { 'aws-config': `[default]\ncredential_process = cat ${shellWord(file)}\n` },
    hosts,
    helpers: [{ title: `\`${command}\``, command, env, file }],
  };
}

function vertex(sources: HomeSources): Access {
  const regions = variablesLike(sources.env, /^(CLOUD_ML_REGION|VERTEX_REGION_\w+)$/);
  const access = vertexAccess(sources, ['us-east5', ...Object.values(regions).map(String)]);
  return { ...access, env: { ...regions, ...access.env } };
}

export function cloudAccess(sources: HomeSources): Access {
  const { CLAUDE_CODE_USE_BEDROCK, CLAUDE_CODE_USE_VERTEX, ANTHROPIC_FOUNDRY_RESOURCE } = sources.env;
  if (isSet(CLAUDE_CODE_USE_BEDROCK)) return bedrock(sources);
  if (isSet(CLAUDE_CODE_USE_VERTEX)) return vertex(sources);
  const hosts = ANTHROPIC_FOUNDRY_RESOURCE ? [`${ANTHROPIC_FOUNDRY_RESOURCE}.services.ai.azure.com`] : [];
  return { env: {}, files: {}, hosts };
}
