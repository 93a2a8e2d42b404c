import { afterAll, expect, test } from 'vitest';
import { pullRequestTemplate } from '../../activities/row/materials.js';
import { writeBelow } from '../../adapters/system/untrusted-files.js';
import { makeScratch, removeScratch } from '../support/scratch.js';

const scratch = makeScratch();
afterAll(() => removeScratch(scratch));

test.each([
  ['.github/PULL_REQUEST_TEMPLATE.md', 'Why?'],
  ['.forgejo/pull_request_template.md', 'Why?'],
  ['.gitlab/merge_request_templates/Default.md', 'Why?'],
  ['.gitlab/merge_request_templates/Release.md', undefined],
])('the template for a PR, in a project with %s', (path, template) => {
  const dir = makeScratch(scratch);
  writeBelow(dir, path, 'Why?');
  expect(pullRequestTemplate(dir)).toBe(template);
});
