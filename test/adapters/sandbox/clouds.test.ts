// The real Claude Code with each login that is not a file of its own. Its API is a server that notes who asks.

import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { agentPolicy } from '../../../adapters/agents/agent-policy.js';
import { LoginCopy } from '../../../adapters/processes/sandbox/login-copy.js';
import { loginSecrets } from '../../../adapters/system/secrets/login-secrets.js';
import { REAL_EXECUTORS, startModel } from '../../support/model.js';
import { grantOf, startTokenServer } from '../../support/token-server.js';
import { becomeUser, runContained } from './support.js';

const QUIET = { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1', CLAUDE_CODE_MAX_RETRIES: '0' };

async function credentialsSent(variable: string, env = {}) {
  const seen = [];
  const server = createServer(({ method, headers }, response) => {
    if (method === 'POST') seen.push(headers['x-api-key'] ?? headers.authorization);
    response.writeHead(400, { 'content-type': 'application/json' }).end('{"message":"That is enough"}');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${server.address().port}`;
  const all = { ...QUIET, HTTPS_PROXY: url, NO_PROXY: '127.0.0.1', [variable]: url, ...env };
  const { end } = await runContained('claude', { executors: REAL_EXECUTORS }, { env: all });
  return seen.join() || end.cause;
}

test('apiKeyHelper runs outside, where its secrets are', async () => {
  const { write } = becomeUser({
    'vault/key': 'made-up-key-from-the-helper',
    '.claude/settings.json': { apiKeyHelper: 'cat ~/vault/key' },
  });
  expect(await credentialsSent('ANTHROPIC_BASE_URL')).toContain('made-up-key-from-the-helper');
  expect(loginSecrets()).toContain('made-up-key-from-the-helper');
  write('.claude/settings.json', { apiKeyHelper: 'exit 7' });
  expect(await credentialsSent('ANTHROPIC_BASE_URL')).toContain("Claude Code's apiKeyHelper exited with 7");
});

test.each([
  [
    'a profile with keys',
    {
      '.aws/credentials':
        '[default]\naws_access_key_id=OTHER\n[work]\r\naws_access_key_id = OURS\r\naws_secret_access_key = made-up',
    },
  ],
  [
    'single sign-on',
    {
      'bin/aws': `#!/bin/sh\ncat ~/.aws/sso/$AWS_PROFILE`,
      '.aws/sso/work': { Version: 1, AccessKeyId: 'OURS', SecretAccessKey: 'made-up' },
    },
  ],
])('Bedrock, through %s', async (_, files) => {
  const { home } = becomeUser({
    ...files,
    '.aws/config': '[profile work]\nregion = eu-west-1',
    '.claude/settings.json': { env: { CLAUDE_CODE_USE_BEDROCK: '1', AWS_PROFILE: 'work' } },
  });
  vi.stubEnv('PATH', `${home}/bin:${process.env.PATH}`);
  expect(await credentialsSent('ANTHROPIC_BEDROCK_BASE_URL')).toMatch(/Credential=OURS\/\d+\/eu-west-1\/bedrock/);
});

test("Vertex, through gcloud's login", async () => {
  const grant = grantOf(1, 60);
  const login = { type: 'authorized_user', client_id: 'a', client_secret: 'b', refresh_token: grant.refresh };
  const { home } = becomeUser({ '.config/gcloud/application_default_credentials.json': login });
  const model = await startModel([]);
  onTestFinished(model.stop);
  const { state, authority, url } = await startTokenServer(home, model.url, grant);
  vi.stubEnv('NODE_EXTRA_CA_CERTS', authority);
  const env = {
    CLAUDE_CODE_USE_VERTEX: '1',
    CLOUD_ML_REGION: 'us-east5',
    ANTHROPIC_VERTEX_PROJECT_ID: 'ours',
    HTTPS_PROXY: url,
  };
  expect(await credentialsSent('ANTHROPIC_VERTEX_BASE_URL', env)).toContain(`Bearer ${state.grant.access}`);
});

test('on macOS, the login comes from the keychain, and its renewal goes back there', async () => {
  const login = (number) => ({
    claudeAiOauth: {
      accessToken: `made-up-access-token-${number}`,
      refreshToken: `r${number}`,
      expiresAt: Date.now() + number * 3600_000,
    },
  });
  const [first, second] = [login(1), login(2)];
  const { home, write } = becomeUser({
    item: { ...first, mcpOAuth: 'theirs' },
    'bin/security': `#!/bin/sh
      [ "$*" = 'find-generic-password -a me -s Claude Code-credentials -w' ] && exec cat ~/item
      [ "$*" = -i ] || exit 44
      sed -n 's/^add-generic-password -U -a me -s "Claude Code-credentials" -X //p' > ~/saved`,
  });
  vi.stubEnv('PATH', `${home}/bin:${process.env.PATH}`).stubEnv('USER', 'me');
  const platform = vi.spyOn(process, 'platform', 'get').mockReturnValue('darwin');
  onTestFinished(() => platform.mockRestore());

  const base = { read: [], write: [], hide: [], hosts: [], env: {}, withheld: [] };
  const { policy } = agentPolicy(base, {
    executor: 'claude',
    command: [],
    env: {},
    home: join(home, 'agent'),
    read: [],
    write: [],
  });
  const loan = new LoginCopy(policy.login);
  await loan.begin();
  expect(JSON.parse(readFileSync(policy.login.copy, 'utf8'))).toEqual(first);
  write('agent/.credentials.json', second);
  loan.end();
  const saved = Buffer.from(readFileSync(join(home, 'saved'), 'utf8').trim(), 'hex').toString();
  expect(JSON.parse(saved)).toEqual({ ...second, mcpOAuth: 'theirs' });
});
