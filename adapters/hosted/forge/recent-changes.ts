import type { Forge } from './forge.js';

const latest = new WeakMap<Forge, { askedAt: number; stamps: Map<number, string> }>();

/** The forge's list of changed PRs. A list that was asked for at `notBefore` or later is used again. */
export async function recentChanges(forge: Forge, notBefore = Infinity): Promise<Map<number, string>> {
  const known = latest.get(forge);
  if (known && known.askedAt >= notBefore) return known.stamps;
  const askedAt = Date.now();
  const stamps = await forge.recentChanges();
  latest.set(forge, { askedAt, stamps });
  return stamps;
}
