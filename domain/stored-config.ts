import { Config } from './config.js';

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function filled(stored: unknown, defaults: unknown): unknown {
  if (!isObject(stored) || !isObject(defaults)) return stored ?? defaults;
  const added = Object.entries(defaults).map(([key, value]) => [key, filled(stored[key], value)]);
  return { ...stored, ...Object.fromEntries(added) };
}

let defaults: Config | undefined;

/**
 * Gives each configuration in a stored value the keys that came after it was frozen. It is never judged again, since
 * a later build's rules may be stricter.
 */
export function withPresentConfigs<Stored>(stored: Stored): Stored {
  if (Array.isArray(stored)) return stored.map(withPresentConfigs) as Stored;
  if (!isObject(stored)) return stored;
  defaults ??= Config.parse({});
  const fields = Object.entries(stored).map(([key, value]) => {
    if (key === 'config' && isObject(value) && 'executors' in value) return [key, filled(value, defaults)];
    // These are large, and hold none.
    return [key, key === 'plan' || key === 'report' ? value : withPresentConfigs(value)];
  });
  return Object.fromEntries(fields);
}
