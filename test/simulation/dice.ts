import fc from 'fast-check';

const MOST_THROWS = 500;

export type Dice = ReturnType<typeof diceOf>;

/** Every choice of one seed. */
export function diceOf(seed: number) {
  const throws = fc.sample(fc.noBias(fc.nat(999_999)), { seed, numRuns: MOST_THROWS });
  let thrown = 0;
  const fraction = () => throws[thrown++ % MOST_THROWS] / 1_000_000;
  return {
    chance: (probability: number) => fraction() < probability,
    pick: <Item>(items: Item[]) => items[Math.floor(fraction() * items.length)],
    weighted<Item>(choices: [Item, number][]) {
      let left = fraction() * choices.reduce((sum, [, weight]) => sum + weight, 0);
      return choices.find(([, weight]) => {
        left -= weight;
        return left < 0;
      })?.[0];
    },
  };
}
