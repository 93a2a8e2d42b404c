import { readdirSync, readFileSync } from 'node:fs';
import { beforeEach, expect, test, vi } from 'vitest';
import { redact, strippedEnvironment } from '../../adapters/system/secrets.js';
import { AGENT_CLIS } from '../../domain/descriptors/clis.js';
import { SERVICES } from '../../domain/descriptors/services.js';
import { clearEnvironment } from './agents/support.js';

// A service whose credential has a name that no pattern would guess.
vi.mock('../../domain/descriptors/context7.js', async (original) => {
  const { context7 } = await original<typeof import('../../domain/descriptors/context7.js')>();
  return { context7: { ...context7, otherSecrets: ['ACME_PAT'] } };
});

beforeEach(clearEnvironment);

const credentials = Object.values(SERVICES).flatMap(({ secrets, otherSecrets = [] }) => [...secrets, ...otherSecrets]);

test.each(credentials)('%s is withheld from agents and redacted, because a descriptor names it', (name) => {
  vi.stubEnv(name, 'dummy-credential');
  vi.stubEnv(`${name}_CMD`, 'echo dummy-credential');
  expect(JSON.stringify(strippedEnvironment())).not.toContain('dummy-credential');
  expect(redact('a dummy-credential')).toBe('a [redacted]');
});

test('every credential that 0.1.0 withheld is still named', () => {
  const released = ['GITHUB', 'GH', 'GITHUB_ENTERPRISE', 'GH_ENTERPRISE', 'GITEA', 'BITBUCKET'].map(
    (name) => `${name}_TOKEN`,
  );
  expect(credentials).toEqual(expect.arrayContaining([...released, 'LINEAR_API_KEY', 'CONTEXT7_API_KEY', 'ACME_PAT']));
});

test.each(Object.values(AGENT_CLIS).flatMap(({ secrets }) => secrets))('%s reaches its agent, but no log', (name) => {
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
