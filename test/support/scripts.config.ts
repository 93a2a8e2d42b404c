import { defineConfig } from 'vitest/config';
import { GIT_APART, tier } from '../../vitest.config.js';

/** For the npm scripts that use the tests' sandboxes, and are in no tier. */
export default defineConfig(
  tier('scripts', { include: ['test/**/*.{run,long}.ts'], isolate: true, testTimeout: 0, setupFiles: GIT_APART }),
);
