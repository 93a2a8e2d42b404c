import { readdirSync, readFileSync } from 'node:fs';
import { beforeEach, expect, test, vi } from 'vitest';
import { redact, strippedEnvironment } from '../../adapters/system/secrets/secrets.js';
import { clearEnvironment } from './agents/support.js';

beforeEach(clearEnvironment);

// The names are those that the services' own tools read, whatever Wave's descriptors list.
test.each([
  ...['GITHUB', 'GH', 'GITHUB_ENTERPRISE', 'GH_ENTERPRISE', 'GITEA', 'BITBUCKET'].map((name) => `${name}_TOKEN`),
  ...['LINEAR_API_KEY', 'CONTEXT7_API_KEY'],
])('%s is withheld from agents and redacted, and so is the command that prints it', (name) => {
  vi.stubEnv(name, 'dummy-credential');
  vi.stubEnv(`${name}_CMD`, 'echo dummy-credential');
  expect(JSON.stringify(strippedEnvironment())).not.toContain('dummy-credential');
  expect(redact('a dummy-credential')).toBe('a [redacted]');
});

test.each([
  ...['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN', 'CLAUDE_CODE_OAUTH_TOKEN'],
  ...['OPENAI_API_KEY', 'CODEX_API_KEY', 'OPENCODE_API_KEY'],
])('%s reaches its agent, but no log', (name) => {
  vi.stubEnv(name, 'dummy-model-key');
  expect([strippedEnvironment()[name], redact('dummy-model-key')]).toEqual(['dummy-model-key', '[redacted]']);
});

test('no adapter reads a credential by a name of its own', () => {
  const folder = new URL('../../adapters/', import.meta.url);
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.ts'));
  const readsOne = /resolveCredential\(['`]|process\.env(\.|\[')\w*(TOKEN|KEY|SECRET|PASSWORD|_PAT)\b/;
  expect(files.length).toBeGreaterThan(50);
  expect(files.filter((file) => readsOne.test(readFileSync(new URL(file, folder), 'utf8')))).toEqual([]);
});
