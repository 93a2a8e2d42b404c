import { execFileSync } from 'node:child_process';
import { afterEach, expect, test, vi } from 'vitest';
import { embeddedTarget } from '../../worker/server/target.js';
import { fingerprint } from '../../worker/service/fingerprint.js';
import { readPage } from '../docs/pages.js';
import { makeScratch, removeScratch } from '../support/scratch.js';

const target = embeddedTarget('127.0.0.1:1');
afterEach(() => vi.unstubAllEnvs());

/** Those of the variables whose change outdates the Temporal worker. */
async function noticedOf(names: string[]) {
  const noticed = [];
  for (const name of names) {
    const before = await fingerprint(target);
    vi.stubEnv(name, 'another value');
    if ((await fingerprint(target)) !== before) noticed.push(name);
  }
  return noticed;
}

test('each credential and proxy setting that the docs tell people to set outdates the Temporal worker', async () => {
  const pages = ['github', 'forges', 'executors', 'security'].map((name) => readPage(`docs/${name}.md`)).join('\n');
  const names = [...new Set(pages.match(/\b[A-Z][A-Z\d_]*_(TOKEN|KEY|PROXY|CERTS|EMAIL)(_CMD)?\b/g))];
  expect(names).toEqual(expect.arrayContaining(['GITHUB_TOKEN', 'ANTHROPIC_API_KEY', 'HTTPS_PROXY']));
  expect(await noticedOf(names)).toEqual(names);
});

test("so does what an agent's provider, git or ssh reads", async () => {
  const names = ['OPENAI_BASE_URL', 'OPENROUTER_API_KEY', 'CLAUDE_CODE_OAUTH_TOKEN', 'AWS_SESSION_TOKEN'];
  names.push('PATH', 'GIT_SSH_COMMAND', 'SSH_AUTH_SOCK', 'https_proxy');
  expect(await noticedOf(names)).toEqual(names);
});

test('what a terminal, a shell, an npm script or a git alias sets for itself does not', async () => {
  const cwd = makeScratch();
  const options = { cwd, env: { PATH: process.env.PATH, HOME: cwd }, encoding: 'utf8' } as const;
  execFileSync('git', ['init', '--quiet'], options);
  const printed = execFileSync('git', ['-c', 'alias.e=!npm exec --offline --call env', 'e'], options);
  removeScratch(cwd);
  // These choose the programs and the settings that a wave would use.
  const added = printed
    .match(/^\w+(?==)/gm)
    .filter((name) => !/^(PATH|HOME|GIT_CONFIG_PARAMETERS|GIT_EXEC_PATH)$/.test(name));
  expect(added).toEqual(expect.arrayContaining(['PWD', 'GIT_PREFIX', 'npm_command']));
  expect(await noticedOf([...added, 'TERM', 'SHLVL', 'SSH_TTY', 'npm_config_proxy', 'STARSHIP_SESSION_KEY'])).toEqual(
    [],
  );
});
