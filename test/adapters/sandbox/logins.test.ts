import { existsSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { LoginCopy } from '../../../adapters/processes/sandbox/login-copy.js';
import { saveLogin } from '../../../adapters/processes/sandbox/login-store.js';
import { loginSecrets } from '../../../adapters/system/secrets/login-secrets.js';
import { MODELS, REAL_EXECUTORS, startModel } from '../../support/model.js';
import { grantOf, startTokenServer } from '../../support/token-server.js';
import { everythingIn, RESULTS } from '../agents/support.js';
import { becomeUser, runContained } from './support.js';

const read = (path) => JSON.parse(readFileSync(path, 'utf8'));
const write = (path, value) => writeFileSync(path, JSON.stringify(value));

/** How each CLI writes a grant. */
const FORMS = {
  claude: ({ access, refresh, expiresAt }) => ({
    claudeAiOauth: { accessToken: access, refreshToken: refresh, expiresAt, scopes: ['user:inference'] },
  }),
  codex: ({ access, refresh, expiresAt }) => ({
    auth_mode: 'chatgpt',
    tokens: { id_token: access, access_token: access, refresh_token: refresh, account_id: 'a' },
    last_refresh: new Date(expiresAt - 3600_000).toISOString(),
  }),
  opencode: ({ access, refresh, expiresAt }) => ({ openai: { type: 'oauth', access, refresh, expires: expiresAt } }),
};

describe.each(Object.entries(FORMS))('the login of %s', (_, form) => {
  function arrange(seconds = 1800) {
    const [first, second, third] = [seconds, 3600, 7200].map((life, index) => form(grantOf(index + 1, life)));
    const { home } = becomeUser({ own: { ...first, other: 'kept' } });
    const file = join(home, 'own');
    const lend = async (name) => {
      const loan = new LoginCopy({ file, copy: join(home, name), keys: Object.keys(first) });
      onTestFinished(() => loan.end());
      await loan.begin();
      return { loan, copy: join(home, name) };
    };
    return { first, second, third, file, home, lend };
  }

  test("a winner's tokens reach the user and the loser, and a loser's blanks reach nobody", async () => {
    const { first, second, file, lend } = arrange();
    const [winner, loser] = [await lend('winner'), await lend('loser')];
    write(loser.copy, form({ access: '', refresh: '', expiresAt: Date.now() + 1e9 }));
    loser.loan.sync();
    expect(read(file)).toEqual({ ...first, other: 'kept' });
    write(winner.copy, { ...second, helper: 'run me' });
    winner.loan.sync();
    expect([await loser.loan.wasOvertaken(), await winner.loan.wasOvertaken(0)]).toEqual([true, false]);
    expect([read(file), read(loser.copy)]).toEqual([{ ...second, other: 'kept' }, second]);
    expect(loginSecrets()).toEqual(expect.arrayContaining(['made-up-refresh-1', 'made-up-refresh-2']));
  });

  test('an older token, a sample, a link and half a file are not taken back', async () => {
    const { first, third, file, home, lend } = arrange();
    const { loan, copy } = await lend('copy');
    for (const grant of [grantOf(9, 600), grantOf(9, 1e9), { ...grantOf(9, 7200), refresh: 'sample' }]) {
      write(copy, form(grant));
      loan.sync();
    }
    writeFileSync(copy, JSON.stringify(third).slice(0, 20));
    loan.sync();
    expect(readFileSync(copy, 'utf8')).toHaveLength(20);
    write(join(home, 'elsewhere'), third);
    rmSync(copy);
    symlinkSync(join(home, 'elsewhere'), copy);
    loan.sync();
    expect([read(file), read(copy), read(join(home, 'elsewhere'))]).toEqual([
      { ...first, other: 'kept' },
      first,
      third,
    ]);
  });

  test('a user who changes accounts or logs out is not overruled', async () => {
    const { third, file, lend } = arrange();
    const { loan, copy } = await lend('copy');
    const sooner = form(grantOf(7, 900));
    write(file, sooner);
    loan.sync();
    expect([read(file), read(copy)]).toEqual([sooner, sooner]);
    write(file, {});
    write(copy, third);
    loan.sync();
    expect(read(file)).toEqual({});
  });

  test('a renewal that a crash left in a copy is recovered, and no copy outlasts its run', async () => {
    const { second, file, home, lend } = arrange();
    write(join(home, 'copy'), second);
    const { loan, copy } = await lend('copy');
    loan.end();
    expect([read(file), existsSync(copy)]).toEqual([{ ...second, other: 'kept' }, false]);
  });

  test('near expiry, the second agent starts only once the first has renewed', async () => {
    const { second, lend } = arrange(60);
    const one = await lend('one');
    const waiting = lend('two');
    await new Promise(setImmediate);
    write(one.copy, second);
    const two = await waiting;
    expect([read(two.copy), await two.loan.wasOvertaken(0)]).toEqual([second, false]);
  });
});

test("where the user's own Claude Code loses the race and blanks its file, it gets the winner's tokens", async () => {
  const [first, second] = [grantOf(1, 1800), grantOf(2, 3600)].map(FORMS.claude);
  const { home } = becomeUser({ own: first });
  const [file, copy] = [join(home, 'own'), join(home, 'copy')];
  const loan = new LoginCopy({ file, copy, keys: ['claudeAiOauth'] });
  await loan.begin();
  write(copy, second);
  write(file, FORMS.claude({ access: '', refresh: '', expiresAt: 0 }));
  loan.end();
  expect(read(file)).toEqual(second);
});

test('a login that cannot be replaced is renewed in place', () => {
  // No draft fits beside a name of this length, whoever runs the test.
  const file = becomeUser().write('l'.repeat(250), {});
  saveLogin({ file, copy: '', keys: [] }, { renewed: true });
  expect(read(file)).toEqual({ renewed: true });
});

describe.each([
  ['claude', '.claude/.credentials.json'],
  ['codex', '.codex/auth.json'],
])('the real %s, against a stand-in for its subscription', (cli, name) => {
  async function arrange(seconds: number, script) {
    const first = grantOf(1, seconds);
    const user = becomeUser({ [name]: FORMS[cli](first) });
    const model = await startModel(script);
    onTestFinished(model.stop);
    const { state, authority, url } = await startTokenServer(user.home, model.url, first);
    user.write(
      '.codex/config.toml',
      `model_provider = "ours"\n[analytics]\nenabled = false\n[features]\nplugins = false\napps = false
      [model_providers.ours]\nname = "ours"\nbase_url = "${url}/v1"\nwire_api = "responses"\nrequires_openai_auth = true\nstream_max_retries = 1`,
    );
    for (const variable of ['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE']) vi.stubEnv(variable, authority);
    const env = {
      HTTPS_PROXY: url,
      NO_PROXY: '127.0.0.1',
      ANTHROPIC_BASE_URL: url,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      CLAUDE_CODE_MAX_RETRIES: '1',
    };
    async function runAll(count: number) {
      const runs = await Promise.all(
        Array.from({ length: count }, () =>
          runContained(cli, { executors: REAL_EXECUTORS }, { env, model: MODELS[cli] }),
        ),
      );
      expect(runs.map(({ end }) => end.cause ?? end.kind)).toEqual(runs.map(() => 'result'));
      expect(readFileSync(join(user.home, name), 'utf8')).toContain(state.grant.refresh);
      expect(runs.map(({ request }) => everythingIn(join(request.dir, '..'))).join()).not.toContain('made-up-refresh');
    }
    return { state, runAll };
  }

  test('four agents that start on an expired token renew it once', async () => {
    const { state, runAll } = await arrange(-60, [{ result: RESULTS.worker }]);
    await runAll(4);
    expect([state.renewals, state.refusals]).toEqual([1, 0]);
  });

  test('of two that renew at the same moment, the loser goes on', async () => {
    const together = (count: number, then = () => {}) => {
      const waiting = [];
      return () =>
        new Promise((go) => {
          if (waiting.push(go) < count) return;
          then();
          for (const each of waiting) each();
        });
    };
    const expire = together(2, () => Object.assign(state.grant, { expiresAt: 0 }));
    const { state, runAll } = await arrange(1800, async ({ outputs }) => {
      if (outputs.length) return { result: RESULTS.worker };
      await expire();
      return { run: 'true' };
    });
    state.beforeRenewal = together(2);
    await runAll(2);
    expect([state.renewals, state.refusals > 0]).toEqual([1, true]);
  });
});
