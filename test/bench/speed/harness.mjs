// What the parts of the benchmark share: throwaway projects, the released build, and the lines that they print.
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createViteServer } from 'vitest/node';
import { makeProject } from './project.mjs';

export const scratch = mkdtempSync(join(tmpdir(), 'wave-bench-'));
export const fresh = () => mkdtempSync(join(scratch, 'run-'));
const inherited = Object.entries(process.env).filter(([name]) =>
  /^(PATH|HOME|XDG_CACHE_HOME|WAVE_TEMPORAL_BIN)$/.test(name),
);
export const say = (what, figure) => console.log(`${what.padEnd(55)} ${figure}`);
export const seconds = (amount) => `${amount.toFixed(2)} s`;
export const median = (times, measure) => Array.from({ length: times }, measure).sort((a, b) => a - b)[times >> 1];

/** A count that shell commands keep themselves. */
export function newTally() {
  const file = join(fresh(), 'tally');
  writeFileSync(file, '');
  return { add: `echo >> '${file}'`, read: () => readFileSync(file, 'utf8').length };
}

/** A project with a service of its own, which `use` finds stopped. */
export async function withProject(options, use) {
  const env = { ...Object.fromEntries(inherited), WAVE_HOME: fresh(), GIT_CONFIG_GLOBAL: '/dev/null' };
  const root = fresh();
  const wave = makeProject(root, env, options);
  try {
    return await use(wave, root, env.WAVE_HOME);
  } finally {
    wave('down');
  }
}

/** The CLI of release 0.2.0, which the figures are compared with. The tests' own module builds it, and Vite reads that TypeScript. */
async function releasedCli() {
  const server = { middlewareMode: true, ws: false, watch: null };
  const vite = await createViteServer({ configFile: false, server, optimizeDeps: { noDiscovery: true } });
  try {
    const { releasedBuild } = await vite.ssrLoadModule(
      fileURLToPath(new URL('../../support/released.ts', import.meta.url)),
    );
    return join(await releasedBuild('0.2.0'), 'dist/client/cli/main.js');
  } finally {
    await vite.close();
  }
}

/** Each build by name, with its CLI where that is not this checkout's. */
export const builds = async () => [['0.2.0', await releasedCli()], ['this build']];

/** The seconds from `wave start` until every row has its PR. */
export function runWave(wave) {
  const { seconds, stdout } = wave('start', 'PLAN.md', '--name', 'w', '--yes', '--json');
  if (!JSON.parse(stdout).rows.every(({ state }) => state === 'pr-created')) throw new Error('A row has no PR.');
  return seconds;
}
