export interface Narrowed<T> {
  /** Items that suffice. */
  items: T[];
  /** Each of them is needed. False if the tries ran out first. */
  isExact: boolean;
}

/**
 * Given items that suffice together, finds those that are needed, and prefers the earlier ones. `suffices` answers null
 * when no more may be tried.
 */
export async function narrow<T>(
  all: readonly T[],
  suffices: (some: T[]) => Promise<boolean | null>,
): Promise<Narrowed<T>> {
  const needed: T[] = [];
  // Together with `needed`, the first `enough` items suffice, and the first `tooFew` do not.
  for (let enough = all.length; enough > 0; enough--) {
    for (let tooFew = -1; enough - tooFew > 1; ) {
      // None at all, and then the likeliest item alone, are tried before halving.
      const length = tooFew < 1 ? tooFew + 1 : Math.floor((tooFew + enough) / 2);
      const answer = await suffices([...all.slice(0, length), ...needed]);
      if (answer === null) return { items: [...all.slice(0, enough), ...needed], isExact: false };
      if (answer) enough = length;
      else tooFew = length;
    }
    needed.unshift(...all.slice(0, enough).slice(-1));
  }
  return { items: needed, isExact: true };
}
