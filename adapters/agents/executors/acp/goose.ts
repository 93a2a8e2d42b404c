import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { pickBy } from 'es-toolkit';
import { parse } from 'yaml';
import { type Json, withKeys } from '../../../../domain/base/json.js';
import { hostsIn } from '../../../../domain/config/sandbox/hosts.js';
import { keychainText } from '../../../processes/sandbox/login-store.js';
import { parseLogin } from '../../../system/secrets/login-secrets.js';
import { linksInto, PROVIDER_HOSTS, readSettings, variablesLike, variablesNamed } from '../sandbox-home.js';
import type { AcpAgent } from './agent.js';

const KEYRING_MS = 10_000;
/** Goose's own settings, but for those that Wave sets and those that hold the secrets of its servers. */
const OWN = /^GOOSE_(?!MODE$|PATH_ROOT$|ADDITIONAL_CONFIG_FILES$|SERVER|.*SECRET)/;

/** Goose keeps all of its secrets in one item of the system's keyring. */
function keyring(env: NodeJS.ProcessEnv): Json {
  const lookup = ['lookup', 'service', 'goose', 'username', 'secrets'];
  const text =
    process.platform === 'darwin'
      ? keychainText({ service: 'goose', account: 'secrets' })
      : spawnSync('secret-tool', lookup, { env, encoding: 'utf8', timeout: KEYRING_MS }).stdout;
  return parseLogin(text ?? '') ?? {};
}

export const goose: AcpAgent = {
  start: ({ model }) => ({
    args: ['acp'],
    // In its usual mode it asks for no permission. It would also pay the model to name the conversation.
    env: { GOOSE_MODE: 'approve', GOOSE_DISABLE_SESSION_NAMING: 'true', ...(model && { GOOSE_MODEL: model }) },
  }),
  namesModel: true,
  countsLate: true,
  quirks: {
    errorMessage: '^(Ran into this error|Network error|Please (check your account|add credits))',
    edits: '^(write|edit)\\b',
  },

  home({ env, userHome }) {
    const root = env.GOOSE_PATH_ROOT;
    const folder = root ? join(root, 'config') : join(env.XDG_CONFIG_HOME || join(userHome, '.config'), 'goose');
    const config = readSettings(join(folder, 'config.yaml'), parse);
    const provider = String(env.GOOSE_PROVIDER ?? config.active_provider ?? config.GOOSE_PROVIDER).replace(
      /[^\w.-]/g,
      '',
    );
    const custom = `custom_providers/${provider}.json`;
    const definition = readSettings(join(folder, custom));
    const ofProvider = new RegExp(`^${provider.toUpperCase().replace(/\W/g, '_')}_`);
    const keysIn = (values: Json): NodeJS.ProcessEnv => ({
      ...variablesLike(values, ofProvider),
      ...variablesNamed(variablesLike(values, /./), [String(definition.api_key_env)]),
    });
    const known = keysIn({ ...config, ...readSettings(join(folder, 'secrets.yaml'), parse), ...env });
    const hasKey = Object.keys(known).some((name) => /KEY$|TOKEN$/.test(name));
    const variables = { ...(!hasKey && keysIn(keyring(env))), ...known };
    const settings = {
      ...pickBy(config, (_, key) => OWN.test(key)),
      ...withKeys(config, ['active_provider', `providers/${provider}`]),
    };
    return {
      env: { ...variablesLike(env, OWN), ...variables, GOOSE_DISABLE_KEYRING: '1' },
      files: {
        'config/config.yaml': JSON.stringify(settings),
        ...(definition.name !== undefined && { [`config/${custom}`]: JSON.stringify(definition) }),
      },
      links: linksInto(folder, '.goosehints AGENTS.md skills', 'config'),
      read: [],
      hosts: [
        ...(PROVIDER_HOSTS[provider] ?? []),
        ...hostsIn(Object.values(variablesLike(variables, /_(HOST|ENDPOINT)$/)).join(' ')),
      ],
    };
  },
};
