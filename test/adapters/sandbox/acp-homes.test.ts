// What the agents of the Agent Client Protocol find in the sandbox. Every file here is one that the test has planted.

import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { agentPolicy } from '../../../adapters/agents/agent-policy.js';
import { Config } from '../../../domain/config/config.js';
import { soonestExpiry } from '../../../domain/config/sandbox/grants.js';
import { everythingIn } from '../agents/support.js';
import { becomeUser, marks, runContained, seenBy } from './support.js';

/** All that the agent would be given, as text, and the hosts that it could reach. */
function givenTo(executor, files, env = {}) {
  const { home } = becomeUser(files);
  const base = { read: [], write: [], hide: [], hosts: [], env: {}, withheld: [] };
  const start = { executor, config: Config.parse({}), command: [], env, home: join(home, 'own'), read: [], write: [] };
  const { policy } = agentPolicy(base, start);
  const text = [
    JSON.stringify(policy.env),
    everythingIn(start.home),
    policy.login && readFileSync(policy.login.file),
  ].join();
  return { secret: marks(text, 'secret'), shown: marks(text, 'shown'), hosts: policy.hosts, text };
}

const grant = (name, expiry_date = Date.now() + 3_600_000) => ({
  access_token: `${name}-access-0123456789`,
  refresh_token: 'shown-refresh-0123456789',
  expiry_date,
});
const OTHERS = { ANTHROPIC_API_KEY: 'secret-anthropic', GITHUB_TOKEN: 'secret-github', GH_TOKEN: 'secret-gh' };
const SERVERS = { mcpServers: { a: { env: { TOKEN: 'secret-server' } } }, hooks: { a: 'secret-hook' } };
const gemini = (selectedType) => ({
  '.gemini/settings.json': { ...SERVERS, model: { name: 'shown-model' }, security: { auth: { selectedType } } },
  '.gemini/.env': `\uFEFFDATABASE=secret-database\r\n  \r\nexport GEMINI_API_KEY="${selectedType === 'gemini-api-key' ? 'shown' : 'secret'}-key"\r\n`,
  '.gemini/oauth_creds.json': grant('shown'),
  '.config/gcloud/application_default_credentials.json': { refresh_token: 'shown-cloud' },
});

test.each([
  ['gemini', 'a key', gemini('gemini-api-key'), {}, ['key', 'model'], ['generativelanguage.googleapis.com']],
  [
    'gemini',
    'a Google login',
    gemini('oauth-personal'),
    {},
    ['access', 'model', 'refresh'],
    ['cloudcode-pa.googleapis.com', 'oauth2.googleapis.com'],
  ],
  [
    'gemini',
    'Vertex',
    gemini('vertex-ai'),
    { GOOGLE_CLOUD_LOCATION: 'europe-west1' },
    ['cloud', 'model'],
    ['europe-west1-aiplatform.googleapis.com'],
  ],
  [
    'qwen',
    'a provider',
    {
      '.qwen/settings.json': {
        ...SERVERS,
        env: { MINE: 'shown-key', THEIRS: 'secret-other' },
        security: { auth: { selectedType: 'openai' } },
        modelProviders: {
          openai: [{ id: 'a', envKey: 'MINE', baseUrl: 'https://models.example.com/v1' }],
          anthropic: [{ id: 'b', envKey: 'THEIRS' }],
        },
      },
    },
    {},
    ['key'],
    ['models.example.com:443'],
  ],
  [
    'goose',
    'a provider',
    {
      '.config/goose/config.yaml':
        'active_provider: openai\nproviders:\n  openai: { model: shown-model }\nOPENAI_HOST: https://models.example.com\nextensions:\n  a: { envs: { TOKEN: secret-server } }',
      '.config/goose/secrets.yaml': 'OPENAI_API_KEY: shown-key\nJIRA_TOKEN: secret-jira',
    },
    {},
    ['key', 'model'],
    ['models.example.com:443'],
  ],
  [
    'goose',
    'a provider of your own',
    {
      '.config/goose/config.yaml': 'GOOSE_PROVIDER: mine',
      '.config/goose/custom_providers/mine.json': {
        name: 'mine',
        api_key_env: 'A_KEY',
        base_url: 'https://models.example.com',
      },
    },
    { A_KEY: 'shown-key' },
    ['key'],
    ['models.example.com:443'],
  ],
  [
    'copilot',
    'a token for it alone',
    { '.copilot/config.json': { copilotTokens: { a: 'secret-login' } } },
    { COPILOT_GITHUB_TOKEN: 'shown-key' },
    ['key'],
    ['*.githubcopilot.com'],
  ],
  ['cursor', 'a key', { '.cursor/mcp.json': SERVERS }, { CURSOR_API_KEY: 'shown-key' }, ['key'], ['*.cursor.sh']],
  ['kiro', 'a key', { '.kiro/settings/mcp.json': SERVERS }, { KIRO_API_KEY: 'shown-key' }, ['key'], ['*.kiro.dev']],
])('%s with %s gets that, and no other secret', (executor, _, files, env, shown, hosts) => {
  expect(givenTo(executor, files, { ...OTHERS, ...env })).toMatchObject({
    secret: [],
    shown,
    hosts: expect.arrayContaining(hosts),
  });
});

test('Copilot with only your own login gets neither that nor GitHub', () => {
  const { secret, hosts } = givenTo(
    'copilot',
    { '.copilot/config.json': { copilotTokens: { a: 'secret-login' } } },
    OTHERS,
  );
  expect([secret, hosts]).toEqual([[], []]);
});

test('an agent of your own gets what its settings list, your toolchains, and a home that lasts', async () => {
  const home = becomeUser({
    '.mine/auth.json': grant('shown', Date.now() + 600_000),
    '.mine/settings.toml': 'shown-settings ',
    '.config/mine/history': 'secret-history',
    '.config/mine/rules/a.md': 'shown-rules ',
    '.config/other/token': 'secret-other',
    '.pyenv/versions/data': 'shown-toolchain ',
  });
  vi.stubEnv('MY_KEY', 'shown-key');
  vi.stubEnv('OTHER_KEY', 'secret-key');
  const renewed = grant('renewed');
  const script = `env; find -L ~/ -type f -exec cat {} +; find ${home.home} -type f ! -name run -exec cat {} +
    echo kept > ~/.config/mine/sessions; echo "home=$HOME"; echo '${JSON.stringify(renewed)}' > ~/.mine/auth.json`;
  const keys = { env: ['MY_KEY'], files: ['~/.mine', '~/.config/mine/rules/'] };

  const seen = await seenBy('mine', home, script, { keys });

  expect([marks(seen, 'secret'), marks(seen, 'shown')], seen).toEqual([
    [],
    ['access', 'key', 'refresh', 'rules', 'settings', 'toolchain'],
  ]);
  expect(readFileSync(join(/home=(.*)/.exec(seen)[1], '.config/mine/sessions'), 'utf8')).toBe('kept\n');
  expect(JSON.parse(readFileSync(join(home.home, '.mine/auth.json'), 'utf8'))).toEqual(renewed);
});

test.each([{ expiry_date: 1_800_000_000_000 }, { expires_at: 1_800_000_000 }, { expiresAt: '2027-01-15T08:00:00Z' }])(
  'a login says when it expires as %j',
  (expiry) => {
    expect(soonestExpiry({ access_token: 'a', refresh_token: 'b', expires_in: 60, ...expiry })).toBe(1_800_000_000_000);
  },
);

test('a token that is renewed during a run is masked in that run', async () => {
  const home = becomeUser({ '.mine/auth.json': grant('first', Date.now() + 600_000) });
  const program = home.write(
    'agent/run',
    `#!/bin/sh
    sed -i 's/first/renewed/; s/"expiry_date":[0-9]*/"expiry_date":${Date.now() + 3_600_000}/' ~/.mine/auth.json
    until grep -qs renewed ${home.home}/taken/auth.json; do sleep 0.05; done; cat ~/.mine/auth.json; exit 3`,
  );
  const taken = home.write('taken/auth.json', '');
  const executors = { acp: { mine: { command: [program], files: ['~/.mine/auth.json'] } } };
  const running = runContained('mine', { executors, sandbox: { read: ['~/taken'] } });
  await vi.waitUntil(() => readFileSync(join(home.home, '.mine/auth.json'), 'utf8').includes('renewed'), 60_000);
  writeFileSync(taken, 'renewed');
  const log = readFileSync(join((await running).request.dir, '1/output.log'), 'utf8');
  expect(log).toContain('"access_token":"[redacted]"');
});
