// What test/adapters/sandbox/trial.test.ts does with small servers, with a real PostgreSQL and its real clients.

import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { createSandbox } from '../scenarios/support/box.js';
import { makeScratch } from '../support/scratch.js';

const PORT = 25439;

/** Sends PostgreSQL's first message, and passes if the server lets it in. It prints nothing. */
const CLIENT = `process.exitCode = 1;
const body = Buffer.from('\\0\\0\\0\\0\\0\\x03\\0\\0user\\0shop\\0database\\0postgres\\0\\0');
body.writeInt32BE(body.length);
const socket = require('net').connect(...process.argv.slice(2));
socket.on('data', (data) => process.exit(data[0] === 82 ? 0 : 1)).on('error', () => {}).write(body);`;

async function startPostgres(): Promise<string> {
  const dir = makeScratch('/tmp');
  chmodSync(dir, 0o777);
  const bin = (await execa('pg_config', ['--bindir'])).stdout;
  // PostgreSQL refuses to run as root.
  const options = { cwd: dir, ...(process.getuid() === 0 && { uid: 65534, gid: 65534 }) };
  const control = (...args: string[]) => execa(join(bin, 'pg_ctl'), ['-D', 'data', '-l', 'log', ...args], options);
  await control('init', '-o', '--no-sync -A trust -U shop');
  await control('start', '-o', `-p ${PORT} -k ${dir}`);
  onTestFinished(async () => {
    await control('stop', '-m', 'immediate');
    await execa('rm', ['-r', dir]);
  });
  return dir;
}

test('the line that a refusal gives lets each client reach PostgreSQL', async () => {
  const dir = await startPostgres();
  const socket = `${dir}/.s.PGSQL.${PORT}`;
  const psql = (host: string) => `psql -h ${host} -p ${PORT} -U shop postgres -c 'select 1' 2>/dev/null`;
  const box = await createSandbox({ files: { 'client.cjs': CLIENT, '.gitignore': '.env\n' } });
  await box.write('.env', `URL=postgres://shop@localhost:${PORT}/postgres\n`);
  const network = [`localhost:${PORT}`];
  for (const [command, remedy] of [
    [`node client.cjs ${PORT} ::1`, { sandbox: { network } }],
    [`node client.cjs ${socket}`, { sandbox: { read: [socket] } }],
    [psql('localhost'), { sandbox: { network } }],
    [psql(dir), { sandbox: { read: [socket] } }],
    [`. ./.env && psql "$URL" -c 'select 1'`, { sandbox: { network }, worktree: { copy: ['.env'] } }],
  ] as const) {
    const tryWith = async (config: object) => {
      await box.write(
        'wave.config.json',
        JSON.stringify({ verify: { profiles: [{ commands: [command] }] }, ...config }),
      );
      return (await box.json('init', '--try')).value.tried.find(({ topic }) => topic === 'Check');
    };
    const { message } = await tryWith({});
    expect(JSON.parse(`{${message.split('Set this in wave.config.json:')[1]}}`), message).toEqual(remedy);
    expect(await tryWith(remedy)).toMatchObject({ status: 'ok' });
  }
});
