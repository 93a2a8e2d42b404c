import { isEqual, isNil, isPlainObject, mergeWith, omitBy, uniqWith } from 'es-toolkit';

function overlay(under: unknown, over: unknown): unknown {
  if (Array.isArray(under) && Array.isArray(over)) return uniqWith([...under, ...over], isEqual);
  if (!isPlainObject(under) || !isPlainObject(over)) return over ?? under;
  return mergeWith({ ...under }, omitBy(over, isNil), overlay);
}

/** Each layer goes over those before it. Objects are merged key by key, lists are joined, and null changes nothing. */
export function overlaid<Layer extends object>(...layers: (Layer | undefined)[]): Layer {
  return layers.reduce<unknown>(overlay, {}) as Layer;
}
