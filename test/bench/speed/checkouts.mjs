// What a row's checkouts cost, with `worktree.reuse`, beside release 0.1.0.
import { execFileSync } from 'node:child_process';
import { newTally, releasedCli, say, seconds, withProject } from './harness.mjs';

async function builds(worktree = {}) {
  return [
    ['released', await releasedCli(), { worktree }],
    ['this build', undefined, { worktree: { ...worktree, reuse: false } }],
    ['this build, reusing', undefined, { worktree: { ...worktree, reuse: true } }],
  ];
}

export const CHECKOUTS = {
  async setups({ rows = 30 }) {
    const tally = newTally();
    for (const [build, cli, config] of await builds({ setup: [tally.add] })) {
      const before = tally.read();
      const project = { rows, cli, check: () => 'true', config: { ...config, parallel: 4 } };
      await withProject(project, (wave) => wave('start', 'PLAN.md', '--yes', '--land'));
      say(`${rows} rows, four at once: set-ups, ${build}`, tally.read() - before);
    }
  },

  async large({ rows = 16 }) {
    const names = Array.from({ length: 30_000 }, (_, index) => `src/${index % 300}/${index}.txt`);
    const files = Object.fromEntries(names.map((name) => [name, `${name}\n`.repeat(60)]));
    for (const [build, cli, config] of await builds()) {
      const project = { rows, cli, files, check: () => 'true', config: { ...config, parallel: 2 } };
      await withProject(project, (wave, _, home) => {
        wave('up');
        const took = wave('start', 'PLAN.md', '--yes').seconds;
        const megabytes = Number.parseInt(execFileSync('du', ['-sm', `${home}/checkouts`], { encoding: 'utf8' }), 10);
        say(
          `30,000 files, for each of ${rows} rows: ${build}`,
          `${seconds(took / rows)}, ${Math.round(megabytes / rows)} MB`,
        );
      });
    }
  },
};
