import { isObject } from '../base/json.js';
import type { CliKeys } from './cli-keys.js';
import { CLIS } from './descriptors/clis.js';

function overlay(under: unknown, over: unknown): unknown {
  if (Array.isArray(under) && Array.isArray(over))
    return [...new Map([...under, ...over].map((item) => [JSON.stringify(item), item])).values()];
  if (!isObject(under) || !isObject(over)) return over ?? under;
  const [lower, upper] = [new Map(Object.entries(under)), new Map(Object.entries(over))];
  const keys = new Set([...lower.keys(), ...upper.keys()]);
  return Object.fromEntries([...keys].map((key) => [key, overlay(lower.get(key), upper.get(key))]));
}

/** Each layer goes over those before it. Objects are merged key by key, and lists are joined. */
export function overlaid<Layer extends object>(...layers: (Layer | undefined)[]): Layer {
  return layers.reduce<unknown>(overlay, {}) as Layer;
}

/** The settings for the CLIs among some others. */
export function cliKeysOf(settings: CliKeys = {}): CliKeys {
  return Object.fromEntries(CLIS.flatMap((cli) => (settings[cli] ? [[cli, settings[cli]]] : [])));
}
