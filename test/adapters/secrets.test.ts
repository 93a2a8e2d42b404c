import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, inject, test, vi } from 'vitest';
import { loadSecrets, redact, resolveCredential, strippedEnvironment } from '../../adapters/system/secrets/secrets.js';
import { makeScratch } from '../support/scratch.js';
import { clearEnvironment } from './agents/support.js';

beforeEach(clearEnvironment);

test('a credential comes from its variable, else from its command, else is null', async () => {
  expect(await resolveCredential('GITHUB_TOKEN')).toBeNull();
  vi.stubEnv('GITHUB_TOKEN_CMD', 'echo " from-the-command"');
  vi.stubEnv('GITHUB_TOKEN', '');
  expect(await resolveCredential('GITHUB_TOKEN')).toBe('from-the-command');
  vi.stubEnv('GITHUB_TOKEN', 'from-the-variable\r\n');
  expect(await resolveCredential('GITHUB_TOKEN')).toBe('from-the-variable');
  expect(redact('from-the-command, from-the-variable')).toBe('[redacted], [redacted]');
});

test.each([
  ['echo half-a-secret; echo half-a-secret >&2; exit 4', 'exited with 4'],
  ['cat', 'printed nothing'],
])('the failure of `%s` is told without its words', async (command, failure) => {
  vi.stubEnv('GITEA_TOKEN_CMD', command);
  await loadSecrets();
  await expect(resolveCredential('GITEA_TOKEN')).rejects.toMatchObject({
    message: `GITEA_TOKEN_CMD ${failure}. Run it in a terminal to see why.`,
  });
});

test('loadSecrets runs each command once', async () => {
  const count = join(makeScratch(inject('scratch')), 'count');
  vi.stubEnv('LINEAR_API_KEY_CMD', `echo ran >> '${count}'; echo linear-secret`);
  await Promise.all([loadSecrets(), loadSecrets(), resolveCredential('LINEAR_API_KEY')]);
  expect(redact('a linear-secret')).toBe('a [redacted]');
  expect(readFileSync(count, 'utf8')).toBe('ran\n');
});

test('a model key is redacted, also inside JSON or a URL, but not stripped', () => {
  const key = 'dummy"key/with+signs';
  vi.stubEnv('ANTHROPIC_API_KEY', key);
  expect(strippedEnvironment().ANTHROPIC_API_KEY).toBe(key);
  expect(redact(`${key} ${JSON.stringify(key)} ${encodeURIComponent(key)}`)).toBe('[redacted] "[redacted]" [redacted]');
});

test.each([
  ['fatal: https://me:p@ss@example.com/a.git', 'fatal: https://[redacted]@example.com/a.git'],
  ['https://ghp_0123456789abcdefghij@example.com', 'https://[redacted]@example.com'],
  ['redis://:pass@localhost', 'redis://[redacted]@localhost'],
])('redacts the credentials of %s', (text, redacted) => {
  expect(redact(text)).toBe(redacted);
});

test('leaves short values, settings and ordinary URLs alone', () => {
  vi.stubEnv('GITHUB_TOKEN', 'test');
  vi.stubEnv('TEMPORAL_ADDRESS', 'localhost:7233');
  const text =
    'test localhost:7233 ssh://git@example.com:22/a http://localhost:80/@scope ["http://a:1","me@example.com"]';
  expect(redact(text)).toBe(text);
});
