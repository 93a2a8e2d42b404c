// What a row's checkouts cost, with and without `worktree.reuse`.
import { execFileSync } from 'node:child_process';
import { newTally, say, seconds, withProject } from './harness.mjs';

const WAYS = { fresh: false, reused: true };

export const CHECKOUTS = {
  async setups({ rows = 30 }) {
    const tally = newTally();
    for (const [way, reuse] of Object.entries(WAYS)) {
      const before = tally.read();
      const project = { rows, check: () => 'true', config: { worktree: { setup: [tally.add], reuse }, parallel: 4 } };
      await withProject(project, (wave) => wave('start', 'PLAN.md', '--yes', '--land'));
      say(`${rows} rows, four at once: set-ups, ${way}`, tally.read() - before);
    }
  },

  async large({ rows = 16 }) {
    const names = Array.from({ length: 30_000 }, (_, index) => `src/${index % 300}/${index}.txt`);
    const files = Object.fromEntries(names.map((name) => [name, `${name}\n`.repeat(60)]));
    for (const [way, reuse] of Object.entries(WAYS)) {
      const project = { rows, files, check: () => 'true', config: { worktree: { reuse }, parallel: 2 } };
      await withProject(project, (wave, _, home) => {
        wave('up');
        const took = wave('start', 'PLAN.md', '--yes').seconds;
        const megabytes = Number.parseInt(execFileSync('du', ['-sm', `${home}/checkouts`], { encoding: 'utf8' }), 10);
        say(
          `30,000 files, for each of ${rows} rows: ${way}`,
          `${seconds(took / rows)}, ${Math.round(megabytes / rows)} MB`,
        );
      });
    }
  },
};
