import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { writeNewFiles } from '../../client/session/new-files.js';
import { makeScratch, removeScratch } from '../support/scratch.js';

test('new files get their folders, old ones are kept, and a file in the place of a folder is an error', async () => {
  const root = makeScratch();
  onTestFinished(() => removeScratch(root));
  await writeNewFiles(root, { docs: 'mine' });
  expect(await writeNewFiles(root, { docs: 'theirs', 'a/b/c.md': 'new' })).toEqual({
    written: ['a/b/c.md'],
    kept: ['docs'],
  });
  expect(['docs', 'a/b/c.md'].map((path) => readFileSync(join(root, path), 'utf8'))).toEqual(['mine', 'new']);
  await expect(writeNewFiles(root, { 'docs/plan.md': 'new' })).rejects.toThrow('docs/plan.md cannot be written');
});
