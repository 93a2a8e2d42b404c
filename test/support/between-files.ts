import { afterAll, vi } from 'vitest';

// One process runs many test files, so that each package is loaded once. Wave's own modules are loaded anew for each.
afterAll(() => {
  vi.unstubAllEnvs();
  vi.resetModules();
});
