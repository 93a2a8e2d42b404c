import { defineConfig } from 'vitest/config';

// Put a test in the cheapest tier that can fail for its reason. docs/architecture.md describes them.
const UNIT = ['test/{domain,workflows}/**/*.test.ts'];
const MAIN = [
  'test/formats/*.test.ts',
  'test/compatibility/surface.test.ts',
  'test/upgrade/upgrade.test.ts',
  'test/e2e/{demo,landing}.test.ts',
];

const built = { globalSetup: 'test/support/global-setup.ts', testTimeout: 300_000, hookTimeout: 300_000 };

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      {
        test: {
          name: 'unit',
          include: UNIT,
          globalSetup: 'test/workflows/global-setup.ts',
          isolate: false,
          testTimeout: 60_000,
        },
      },
      { test: { name: 'main', include: MAIN, ...built } },
      { test: { name: 'rest', include: ['test/**/*.test.ts'], exclude: [...UNIT, ...MAIN], ...built } },
    ],
  },
});
