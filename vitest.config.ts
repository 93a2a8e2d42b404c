import { defineConfig } from 'vitest/config';

// Put a test in the cheapest tier that can fail for its reason. docs/architecture.md describes them.
const UNIT = ['test/{domain,workflows}/**/*.test.ts'];
const QUEUE = ['test/queue/*.test.ts'];
const MAIN = [
  'test/formats/*.test.ts',
  'test/compatibility/surface.test.ts',
  'test/upgrade/upgrade.test.ts',
  'test/e2e/{demo,landing}.test.ts',
];

const staged = {
  chaiConfig: { truncateThreshold: 1000 },
  globalSetup: 'test/workflows/global-setup.ts',
  isolate: false,
};
const built = {
  chaiConfig: { truncateThreshold: 1000 },
  globalSetup: 'test/support/global-setup.ts',
  testTimeout: 300_000,
  hookTimeout: 300_000,
};

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      { test: { name: 'unit', include: UNIT, ...staged, testTimeout: 120_000 } },
      { test: { name: 'queue', include: QUEUE, ...staged, testTimeout: 240_000, maxConcurrency: 3 } },
      { test: { name: 'main', include: MAIN, ...built } },
      { test: { name: 'rest', include: ['test/**/*.test.ts'], exclude: [...UNIT, ...QUEUE, ...MAIN], ...built } },
    ],
  },
});
