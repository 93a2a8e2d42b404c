import { expect, test } from 'vitest';
import { namesRow } from '../../domain/base/ids.js';

test.each([
  ['w1', 'W1', true],
  ['shop#1', '01', true],
  ['https://github.com/acme/shop/issues/12#issuecomment-3', '12', true],
  ['https://linear.app/acme/issue/SHOP-16/a-title', 'SHOP-16', true],
  ['https://github.com/acme/shop/issues/12', '1', false],
])('%s names the row %s: %s', (typed, id, names) => {
  expect(namesRow(typed, id)).toBe(names);
});
