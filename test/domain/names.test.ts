import { expect, test } from 'vitest';
import { slugOfWords } from '../../domain/base/text.js';

test.each([
  ['Issues labelled agent in acme/shop', 'issues-labelled-agent-in'],
  ['Round the totals of every receipt', 'round-the-totals-of'],
  ['“Round the totals of each” receipt', 'round-the-totals-of-each'],
  ['Short', 'short'],
  ['Donaudampfschifffahrtsgesellschaft zahlt', 'donaudampfschifffahrtsge'],
])('the name for "%s" ends with a whole word where it can', (title, name) => {
  expect(slugOfWords(title, 24)).toBe(name);
});
