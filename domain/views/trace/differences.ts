const isBranch = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;
const shown = (value: unknown): string => JSON.stringify(value) ?? 'absent';

/** Each place where two JSON values differ. A field that only `now` has is a newer figure, and no difference. */
export function differencesOf(recorded: unknown, now: unknown, path = ''): string[] {
  if (isBranch(recorded) && isBranch(now)) {
    const longer = Array.isArray(now) && Array.isArray(recorded) && now.length > recorded.length ? now : recorded;
    return Object.keys(longer).flatMap((key) => differencesOf(recorded[key], now[key], path ? `${path}.${key}` : key));
  }
  return recorded === now ? [] : [`${path || 'it'} was ${shown(recorded)}, and is now ${shown(now)}.`];
}
