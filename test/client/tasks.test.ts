import { expect, test } from 'vitest';
import { namedTasks } from '../../client/cli/tasks.js';

test.each([
  [['Fix the footer', 'Add a changelog'], { sentences: ['Fix the footer', 'Add a changelog'] }],
  [['Fix the typo in README.md'], { sentences: ['Fix the typo in README.md'] }],
  [['Add a CONTRIBUTING.md.'], { sentences: ['Add a CONTRIBUTING.md.'] }],
  [['/health should answer 200'], { sentences: ['/health should answer 200'] }],
  [['#12 is wrong on Mondays'], { sentences: ['#12 is wrong on Mondays'] }],
  [['#12', '#15, #16', 'acme/shop#3'], { issues: ['#12', '#15', '#16', 'acme/shop#3'] }],
  [['https://forge.example/acme/shop/issues/7'], { issues: ['https://forge.example/acme/shop/issues/7'] }],
  [['README.md'], { file: 'README.md', sentences: undefined }],
  [['missing.md'], { file: 'missing.md' }],
])('%j names %j', (words, named) => {
  expect(namedTasks(words, undefined)).toMatchObject(named);
});

test.each([
  [['my plan.md'], /no such file.*full stop/],
  [['./old plans/next.txt'], /no such file/],
  [['Fix', 'the', 'footer'], /in quotes: "Fix the footer"/],
  [['README.md', 'CHANGELOG.md'], /one file/],
  [['#12', 'Fix the footer'], /"#12" is no sentence/],
])('%j is refused', (words, cause) => {
  expect(() => namedTasks(words, undefined)).toThrow(cause);
});
