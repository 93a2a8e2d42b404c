import { once } from 'node:events';
import { existsSync, mkdirSync, rmSync, statfsSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { processIdentity } from '../../adapters/processes/processes.js';
import { builtFile } from '../../worker/home/files.js';
import { until } from '../support/sandbox.js';
import { createWaveBox, gate, type WaveBox } from '../support/waves.js';

const MB = 2 ** 20;

/** Puts WAVE_HOME on a small disk, in namespaces that need no root. */
async function onSmallDisk(box: WaveBox) {
  mkdirSync(box.home);
  const options = { cwd: box.root, env: box.env, extendEnv: false, reject: false };
  const mount = 'mount -t tmpfs -o size=140m none "$0" && echo mounted && exec sleep 600';
  const holder = execa('unshare', ['--user', '--map-root-user', '--mount', 'sh', '-c', mount, box.home], options);
  await Promise.race([once(holder.stdout, 'data'), holder.then(({ message }) => expect.fail(message))]);
  const enter = [`--target=${holder.pid}`, '--user', '--mount', '--preserve-credentials', '--wd'];
  const disk = `/proc/${holder.pid}/root${box.home}`;
  return {
    wave: (...args: string[]) =>
      execa('nsenter', [...enter, process.execPath, builtFile('client/cli/main.js'), ...args], options),
    fill: () =>
      expect(() => writeFileSync(join(disk, 'filler'), Buffer.alloc(statfsSync(disk).blocks * 4096))).toThrow('ENOSPC'),
    freeAllBut: (megabytes: number) => truncateSync(join(disk, 'filler'), megabytes * MB),
    free: () => rmSync(join(disk, 'filler')),
  };
}

test.runIf(process.platform === 'linux')(
  'a full disk is named, ends no agent, and holds the next back until there is room',
  async () => {
    const talks = `${gate('full')}; seq 30000; touch "$STAGE/said"; ${gate('go')}`;
    const box = await createWaveBox({ A: { worker: [{ sh: talks }] } }, { embedded: true });
    const { wave, fill, freeAllBut, free } = await onSmallDisk(box);
    const status = async () => JSON.parse((await wave('status', '--json')).stdout);
    expect((await wave('start', 'PLAN.md', '--name', 'w', '--yes', '--detach')).exitCode).toBe(0);
    await until(() => box.calls('A').length);

    fill();
    box.open('full');
    await until(() => existsSync(join(box.stage, 'said')), 20);
    const refused = await wave('demo');
    expect(refused.stderr).toMatch(new RegExp(`ENOSPC.*\nThe disk that holds ${box.home} has 0 MB free`));
    expect((await wave('doctor')).stdout).toMatch(/fault +Disk +The disk that holds/);
    expect(await processIdentity(box.calls('A')[0].pid)).not.toBeNull();

    freeAllBut(80);
    box.open('go');
    await until(async () => (await status()).rows?.[0].runs.at(-1).role === 'reviewer');
    expect((await wave('status')).stdout).toMatch(
      /The disk that holds .*state has \d+ MB free. No agent or check starts until it has 100 MB/,
    );
    expect((await status()).lowDisk.path).toBe(box.home);
    expect((await wave('logs', 'w', 'A')).stdout).toContain(
      Array.from({ length: 30_000 }, (_, index) => index + 1).join('\n'),
    );
    expect(box.runs('A')).toEqual([1, 0]);

    free();
    expect((await wave('wait')).exitCode).toBe(0);
    expect(box.runs('A')).toEqual([1, 1]);
  },
);
