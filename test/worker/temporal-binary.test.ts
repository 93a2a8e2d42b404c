import { once } from 'node:events';
import { mkdir, readdir, symlink, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { createSandbox } from '../support/sandbox.js';

/** A machine without `temporal` or `micromamba`, whose download address is a stand-in that serves `archive`. */
async function bareMachine(archive: (box) => Promise<Uint8Array | null>) {
  const box = await createSandbox({ embedded: true });
  const bin = join(box.env.HOME, 'bin');
  await mkdir(bin);
  for (const tool of ['git', 'tar', 'gzip']) {
    await symlink((await execa('sh', ['-c', `command -v ${tool}`])).stdout, join(bin, tool));
  }
  const body = await archive(box);
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    response.writeHead(body ? 200 : 404).end(body);
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  Object.assign(box.env, {
    PATH: bin,
    WAVE_TEMPORAL_BIN: '',
    WAVE_TEMPORAL_URL: `http://127.0.0.1:${server.address().port}/cli`,
  });
  return { box, requests, cache: join(box.env.HOME, '.cache', 'wave') };
}

/** Packs a script in the CLI's place: the real one is too large to compress on every run. */
const archiveOf = (script: (box) => string) => async (box) => {
  await writeFile(join(box.env.HOME, 'temporal'), `#!/bin/sh\n${script(box)}\n`, { mode: 0o755 });
  return (await execa('tar', ['-czf', '-', 'temporal'], { cwd: box.env.HOME, encoding: 'buffer' })).stdout;
};

test('the download is installed into the cache, with progress, and serves', async () => {
  const { box, requests, cache } = await bareMachine(archiveOf(({ env }) => `exec '${env.WAVE_TEMPORAL_BIN}' "$@"`));
  const { value, stderr } = await box.json('up');
  expect(stderr).toContain('Installing the Temporal server');
  expect(value.serverPid).toBeGreaterThan(0);
  expect(await readdir(cache)).toEqual(['temporal']);
  expect(requests).toEqual(['/cli']);
});

test('with no binary to be had, one message says how to install it', async () => {
  const { box, cache } = await bareMachine(async () => null);
  const { exitCode, stderr } = await box.wave('up');
  expect(exitCode).toBe(1);
  expect(stderr).toMatch(/could not install it:\n.*answered 404\n.*brew install temporal.*WAVE_TEMPORAL_BIN\.$/);
  expect(await readdir(cache)).toEqual([]);

  box.env.WAVE_TEMPORAL_BIN = box.root;
  expect((await box.wave('up')).stderr).toContain(`WAVE_TEMPORAL_BIN names ${box.root}, which is not a program`);
});

test('a server that cannot start is reported with its own words, and is not downloaded twice', async () => {
  const { box, requests } = await bareMachine(
    archiveOf(() => '[ "$1" = --version ] || { echo disk is full; exit 1; }'),
  );
  const { exitCode, stderr } = await box.wave('up');
  expect(exitCode).toBe(1);
  expect(stderr).toMatch(/The Temporal server did not start\. Its log, .*server\.log, ends:\ndisk is full$/);
  expect(requests).toHaveLength(1);
});
