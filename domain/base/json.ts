import { isPlainObject } from 'es-toolkit';

export type Json = Record<string, unknown>;

/** Settings with only the listed keys. `permissions/deny` names a key within a key. */
export function withKeys(settings: Json, keys: readonly string[]): Json {
  const kept = Object.entries(settings).flatMap(([name, value]): [string, unknown][] => {
    if (keys.includes(name)) return [[name, value]];
    const within = keys.flatMap((key) => (key.startsWith(`${name}/`) ? key.slice(name.length + 1) : []));
    return within.length > 0 && isPlainObject(value) ? [[name, withKeys(value, within)]] : [];
  });
  return Object.fromEntries(kept);
}
