import { isEqual, isNil, isPlainObject, mergeWith, omitBy, uniqWith } from 'es-toolkit';
import type { CliKeys } from './cli-keys.js';
import { CLIS } from './descriptors/clis.js';

function overlay(under: unknown, over: unknown): unknown {
  if (Array.isArray(under) && Array.isArray(over)) return uniqWith([...under, ...over], isEqual);
  if (!isPlainObject(under) || !isPlainObject(over)) return over ?? under;
  return mergeWith({ ...under }, omitBy(over, isNil), overlay);
}

/** Each layer goes over those before it. Objects are merged key by key, lists are joined, and null changes nothing. */
export function overlaid<Layer extends object>(...layers: (Layer | undefined)[]): Layer {
  return layers.reduce<unknown>(overlay, {}) as Layer;
}

/** The settings for the CLIs among some others. */
export function cliKeysOf(settings: CliKeys = {}): CliKeys {
  return Object.fromEntries(CLIS.flatMap((cli) => (settings[cli] ? [[cli, settings[cli]]] : [])));
}
