import { defineConfig } from 'vitest/config';

// Put a test in the cheapest tier that can fail for its reason. docs/architecture.md describes them.
const testsIn = (...folders: string[]) => folders.map((folder) => `test/${folder}/**/*.test.ts`);
const DOMAIN = testsIn('domain', 'formats', 'docs', 'client');
const CORE = [...testsIn('workflows'), 'test/scenarios/{queue,queue-property,landing,nothing-to-do}.test.ts'];
const ADAPTERS = testsIn('adapters', 'activities', 'worker');
const SCENARIOS = testsIn('scenarios');

const SCRATCH = 'test/support/global-setup.ts';
export const GIT_APART = 'test/support/git-apart.ts';

const NODE_FLAGS = [
  // Node then collects short-lived objects less often.
  '--max-semi-space-size=64',
  // See scripts/bundle-programs.mjs.
  ...(process.version.startsWith('v20.') ? ['--interrupt-budget=1000000'] : []),
];

export const tier = (name: string, options: object) => ({
  test: {
    name,
    globalSetup: [SCRATCH],
    // A process runs one file after another, so that it loads Temporal's packages once.
    isolate: false,
    execArgv: NODE_FLAGS,
    // The tiers then share the files that Vite has transformed.
    experimental: { fsModuleCache: true },
    chaiConfig: { truncateThreshold: 1000 },
    testTimeout: 600_000,
    hookTimeout: 600_000,
    ...options,
  },
});

export default defineConfig({
  test: {
    // A test waits for more than half of its time.
    maxWorkers: 5,
    projects: [
      tier('domain', { include: DOMAIN }),
      tier('core', {
        include: CORE,
        globalSetup: [SCRATCH, 'test/workflows/global-setup.ts'],
        setupFiles: GIT_APART,
        maxConcurrency: 3,
      }),
      tier('adapters', { include: ADAPTERS, setupFiles: [GIT_APART, 'test/support/between-files.ts'] }),
      tier('scenarios', { include: SCENARIOS, exclude: CORE, setupFiles: GIT_APART }),
      // Every other test, so that none is in no tier.
      tier('processes', {
        include: ['test/**/*.test.ts'],
        exclude: [...DOMAIN, ...CORE, ...ADAPTERS, ...SCENARIOS],
        setupFiles: GIT_APART,
      }),
    ],
  },
});
