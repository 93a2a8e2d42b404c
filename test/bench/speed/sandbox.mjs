// What the sandbox adds to one run, in time and in memory. Linux only.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { runShell } from '../../../dist/adapters/worktrees/make/shell.js';
import { placeOf } from '../../../dist/adapters/worktrees/place/place.js';
import { Config } from '../../../dist/domain/config/config.js';
import { fresh, say, seconds } from './harness.mjs';
import { commitAll, writeFiles } from './project.mjs';

/** The proportional size of this process's descendants, which counts a shared page once. */
function megabytesBelow(pid) {
  const read = (path) => {
    try {
      return readFileSync(path, 'utf8');
    } catch {
      return '';
    }
  };
  const children = readdirSync('/proc').filter((name) => read(`/proc/${name}/status`).includes(`\nPPid:\t${pid}\n`));
  const own = (child) => Number(/^Pss:\s+(\d+)/m.exec(read(`/proc/${child}/smaps_rollup`))?.[1] ?? 0) / 1024;
  return children.reduce((sum, child) => sum + own(child) + megabytesBelow(child), 0);
}

export async function sandbox() {
  process.env.WAVE_HOME = fresh();
  const root = fresh();
  writeFiles(root, { README: '' });
  commitAll(root);
  const ref = { wave: 'w', run: '0123abcd', row: 'A' };
  const place = placeOf(root, ref);
  writeFiles(place.dir, { 'probe/README': '', 'probe.git/HEAD': '' });
  let runs = 0;
  for (const enabled of [false, true]) {
    const watch = { signal: new AbortController().signal };
    const workspace = { ref, place, watch, config: Config.parse({ sandbox: { enabled } }) };
    const run = async (command) => {
      const began = performance.now();
      const { ok, excerpt } = await runShell(workspace, `run-${runs++}`, command, { dir: join(place.dir, 'probe') });
      if (!ok) throw new Error(excerpt);
      return (performance.now() - began) / 1000;
    };
    const times = [];
    for (let count = 0; count < 22; count++) times.push(await run('true'));
    const [first, ...later] = times;
    const eight = Promise.all(Array.from({ length: 8 }, () => run('sleep 5')));
    await sleep(3500);
    const memory = `eight at once ${Math.round(megabytesBelow(process.pid))} MB`;
    say(
      `One run, sandbox ${enabled ? 'on' : 'off'}`,
      `${seconds(later.sort((a, b) => a - b)[10])}; the first ${seconds(first)}; ${memory}`,
    );
    await eight;
    // Until its wrapper has left.
    await sleep(4000);
  }
}
