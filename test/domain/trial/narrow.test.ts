import fc from 'fast-check';
import { expect, test } from 'vitest';
import { narrow } from '../../../domain/trial/narrow.js';

test('the needed items are found, and with too few tries they are among those returned', () =>
  fc.assert(
    fc.asyncProperty(fc.array(fc.boolean(), { maxLength: 12 }), fc.nat(60), async (needs, most) => {
      const all = [...needs.keys()];
      const needed = all.filter((item) => needs[item]);
      let tries = 0;
      const { items, isExact } = await narrow(all, async (some) =>
        ++tries > most ? null : needed.every((item) => some.includes(item)),
      );
      expect(isExact ? items : items.filter((item) => needs[item])).toEqual(needed);
      expect(tries).toBeLessThanOrEqual(6 * needed.length + 1);
    }),
    { seed: 1 },
  ));
