import { existsSync } from 'node:fs';
import { userInfo } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { isPlainObject } from 'es-toolkit';
import type { Json } from '../../../../domain/base/json.js';
import { withKeys } from '../../../../domain/base/json.js';
import { shellWord, words } from '../../../../domain/base/text.js';
import { keychainText } from '../../../processes/sandbox/login-store.js';
import type { CredentialCommand, Login } from '../../../processes/sandbox/policy.js';
import { sha256 } from '../../../system/digest.js';
import { textOf } from '../../../system/files.js';
import { expandHome } from '../../../system/home.js';
import { captured, type HomeSources, readSettings, type SandboxHome, variablesLike } from '../sandbox-home.js';
import { cloudAccess } from './clouds.js';

const ACCOUNT = words('oauthAccount primaryApiKey userID hasCompletedOnboarding');
const SETTINGS = words(`
  model modelOverrides availableModels effortLevel alwaysThinkingEnabled language outputStyle attribution
  includeCoAuthoredBy forceLoginMethod forceLoginOrgUUID permissions/deny
`);
const SHARED = words('CLAUDE.md agents commands output-styles rules skills');
const VARIABLES = /^(ANTHROPIC_|CLAUDE_CODE_|DISABLE_|(API|BASH_\w+)_TIMEOUT_MS$|MAX_THINKING_TOKENS$)/;

function keychainItem({ USER, CLAUDE_CONFIG_DIR }: NodeJS.ProcessEnv, kind: string): NonNullable<Login['keychain']> {
  const digest = CLAUDE_CONFIG_DIR && sha256(CLAUDE_CONFIG_DIR.normalize('NFC'));
  return {
    service: `Claude Code${kind}${digest ? `-${digest.slice(0, 8)}` : ''}`,
    account: USER || userInfo().username,
  };
}

function loginOf({ env, own, home }: HomeSources): Login | undefined {
  const name = '.credentials.json';
  const login = { file: join(own, name), copy: join(home, name), keys: ['claudeAiOauth'] };
  const keychain = keychainItem(env, '-credentials');
  if (keychainText(keychain)) return { ...login, keychain };
  return existsSync(login.file) ? login : undefined;
}

export function claudeHome(sources: HomeSources): SandboxHome {
  const { own, home, userHome } = sources;
  const settings = readSettings(join(own, 'settings.json'));
  const env = { ...sources.env, ...variablesLike(isPlainObject(settings.env) ? settings.env : {}, /./) };
  const account = readSettings(join(sources.env.CLAUDE_CONFIG_DIR ? own : userHome, '.claude.json'));
  // A login to the Console is a key, which macOS keeps in the keychain.
  const primaryApiKey = account.primaryApiKey ?? (keychainText(keychainItem(sources.env, '')) || undefined);

  const helperFor = (name: string, command: unknown): CredentialCommand[] =>
    typeof command === 'string' ? [{ title: `Claude Code's ${name}`, command, env, file: join(home, name) }] : [];
  const cloud = cloudAccess({ ...sources, env });
  const helpers = {
    apiKeyHelper: helperFor('apiKeyHelper', settings.apiKeyHelper),
    awsCredentialExport: cloud.helpers ? helperFor('awsCredentialExport', settings.awsCredentialExport) : [],
  };
  // The instructions that CLAUDE.md imports.
  const imported = captured(textOf(join(own, 'CLAUDE.md')), /(?<!\S)@(\S+\.md)\b/g).map((path) =>
    resolve(own, expandHome(path, userHome)),
  );
  const shared = [...SHARED, ...imported.flatMap((path) => (dirname(path) === own ? basename(path) : []))];
  const readers: Json = Object.fromEntries(
    Object.entries(helpers).flatMap(([name, found]) => found.map(({ file }) => [name, `cat ${shellWord(file)}`])),
  );
  return {
    env: { ...variablesLike(env, VARIABLES), ...cloud.env },
    files: {
      '.claude.json': JSON.stringify({ ...withKeys(account, ACCOUNT), primaryApiKey }),
      'settings.json': JSON.stringify({ ...withKeys(settings, SETTINGS), ...readers }),
      ...cloud.files,
    },
    links: Object.fromEntries(shared.map((name) => [name, join(own, name)])),
    read: [...imported, env.CLAUDE_CODE_CLIENT_CERT, env.CLAUDE_CODE_CLIENT_KEY].flatMap((path) => path || []),
    hosts: ['api.anthropic.com', 'console.anthropic.com', 'platform.claude.com', 'claude.ai', ...cloud.hosts],
    login: loginOf(sources),
    helpers: [...Object.values(helpers).flat(), ...(readers.awsCredentialExport ? [] : (cloud.helpers ?? []))],
  };
}
