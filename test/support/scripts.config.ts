import { defineConfig } from 'vitest/config';

/** For the npm scripts that use the tests' sandboxes, and are in no tier. */
export default defineConfig({
  test: { include: ['test/**/*.run.ts'], globalSetup: 'test/support/global-setup.ts', testTimeout: 0 },
});
