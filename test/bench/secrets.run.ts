// Searches each of a repository's last 200 commits for secrets, as if a row had made it. REPOSITORY is its path.
import { resolve } from 'node:path';
import { expect, test, vi } from 'vitest';
import { git } from '../../adapters/git/git.js';
import { findSecrets } from '../../adapters/git/secrets/search.js';
import { findingsOf } from '../../domain/base/secrets/findings.js';
import { Config } from '../../domain/config/config.js';
import { madeUp } from '../support/made-up.js';

const COMMITS = 200;

test.each((process.env.REPOSITORY ?? '.').split(':'))(
  'the search stops one commit in a hundred of %s at most',
  async (path) => {
    const [root, config] = [resolve(path), Config.parse({})];
    for (const name of ['ANTHROPIC_API_KEY', 'OPENAI_API_KEY', 'GITHUB_TOKEN']) vi.stubEnv(name, madeUp(name, 80));
    const lines = (await git(root, ['rev-list', '--no-merges', '--parents', `-${COMMITS}`, 'HEAD'])).split('\n');
    const [times, stopped]: [number[], string[]] = [[], []];
    for (const [head, ...before] of lines.map((line) => line.split(' '))) {
      const began = performance.now();
      const [first] = findingsOf(await findSecrets(root, config, { head, before }));
      times.push(Math.round(performance.now() - began));
      if (first) stopped.push(`${head.slice(0, 10)} ${first.text}`);
    }
    const later = times.slice(1).sort((a, b) => a - b);
    const took = `first ${times[0]} ms, then a median of ${later[later.length >> 1]} ms and at most ${later.at(-1)} ms`;
    console.log([`${path}: ${stopped.length} of ${lines.length} stopped; ${took}`, ...stopped].join('\n'));
    expect(stopped.length).toBeLessThanOrEqual(lines.length / 100);
  },
);
