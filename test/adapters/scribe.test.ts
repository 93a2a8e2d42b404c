import { mkdirSync, readdirSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { scribe } from '../../adapters/project/scribe.js';
import { makeScratch } from '../support/scratch.js';

test("removes a killed writer's draft of the same file, and none that is being written", async () => {
  const root = makeScratch(inject('scratch'));
  const prs = join(root, '.wave/prs');
  mkdirSync(prs, { recursive: true });
  for (const name of ['A.md.1339291064', 'B.md.42', 'A.md.1.md']) {
    writeFileSync(join(prs, name), 'half');
    utimesSync(join(prs, name), 0, 0);
  }
  writeFileSync(join(prs, 'A.md.7'), 'being written');
  await Promise.all(['1', '2', '3'].map((text) => scribe(root, { path: '.wave/prs/A.md', text })));
  expect(readdirSync(prs).sort()).toEqual(['A.md', 'A.md.1.md', 'A.md.7', 'B.md.42']);
});
