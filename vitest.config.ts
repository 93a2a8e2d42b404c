import { defineConfig } from 'vitest/config';

// Put a test in the cheapest tier that can fail for its reason. docs/architecture.md describes them.
const testsIn = (...folders: string[]) => folders.map((folder) => `test/${folder}/**/*.test.ts`);
const DOMAIN = testsIn('domain', 'formats', 'docs', 'client');
const ADAPTERS = testsIn('adapters', 'activities', 'worker');
const WORKFLOWS = testsIn('workflows');
const SCENARIOS = testsIn('scenarios');

const SCRATCH = 'test/support/global-setup.ts';

const tier = (name: string, options: object) => ({
  // Vite would look for the CLI's commands under their built names.
  build: { dynamicImportVarsOptions: { exclude: [/client\/cli\//] } },
  test: {
    name,
    globalSetup: [SCRATCH],
    isolate: false,
    chaiConfig: { truncateThreshold: 1000 },
    testTimeout: 300_000,
    hookTimeout: 300_000,
    ...options,
  },
});

export default defineConfig({
  test: {
    maxWorkers: 4,
    projects: [
      tier('domain', { include: DOMAIN }),
      tier('adapters', { include: ADAPTERS, setupFiles: 'test/support/between-files.ts' }),
      tier('workflows', { include: WORKFLOWS, globalSetup: 'test/workflows/global-setup.ts' }),
      tier('scenarios', {
        include: SCENARIOS,
        globalSetup: [SCRATCH, 'test/workflows/global-setup.ts'],
        maxConcurrency: 3,
      }),
      // Every other test, so that none is in no tier.
      tier('processes', {
        include: ['test/**/*.test.ts'],
        exclude: [...DOMAIN, ...ADAPTERS, ...WORKFLOWS, ...SCENARIOS],
      }),
    ],
  },
});
