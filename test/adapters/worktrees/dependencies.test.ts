import { expect, test } from 'vitest';
import { expectRowsToMerge, npm } from './locks.js';

test('two rows each add a package to a member of an npm workspace in a subfolder, and none is upgraded', async () => {
  const { lock } = await expectRowsToMerge(npm, ['left', 'middle']);
  expect(lock).not.toContain('1.7.0');
});
