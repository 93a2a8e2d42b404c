import { expect, test } from 'vitest';
import { Config } from '../../../domain/config/config.js';
import { describeExplanation, hostOfFailedDownload } from '../../../domain/trial/causes.js';

const verdictOn = (output: string) =>
  describeExplanation(
    { causes: [], remarks: [], isComplete: true, failedHost: hostOfFailedDownload(output) },
    Config.parse({}),
    'main',
    'pass --allow-red',
  );

test.each([
  'npm error 404 Not Found - GET https://packages.example/a/-/a-1.0.0.tgz',
  'error: GET https://packages.example/a/-/a-1.0.0.tgz - 404',
  '  cause: Failed to fetch: `https://packages.example/a-1-py3-none-any.whl`',
  '[ERROR] Could not transfer artifact a:a:pom:1 from/to central (https://packages.example/maven2): 502',
])('a registry is named, and main is not blamed, for: %s', (line) => {
  expect(verdictOn(`See https://docs.example/help\n${line}`)).toMatch(/^A download from packages.example failed/);
});

test.each([
  "WARNING: Retrying after ProxyError(OSError('Tunnel connection failed: 502 Bad Gateway'))': /simple/a/",
  'ERROR: No matching distribution found for a',
  '[ERROR] Failed to read artifact descriptor for a:a:jar:1',
])('main is not blamed where no host is named: %s', (line) => {
  expect(verdictOn(line)).toMatch(/^A download from a package registry failed/);
});

test('a failure that only mentions an address is on main', () => {
  expect(verdictOn('npm error Missing: a@1 from lock file. See https://docs.example/ci')).toMatch(/^That is on main/);
});
