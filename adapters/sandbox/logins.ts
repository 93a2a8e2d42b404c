import { readFileSync, realpathSync } from 'node:fs';
import { readPlainFile, replaceFile } from '../system/below.js';
import type { Policy } from './policy.js';

// An agent gets a copy of its login. A subscription's tokens are replaced as they expire, and the old ones die, so
// new tokens must travel both ways. Nothing else may come back: these files can also name programs and servers.

const RENEWED = /token|access|refresh|expires/i;

type Json = Record<string, unknown>;
const isObject = (value: unknown): value is Json =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function withTokens(own: Json, copy: Json): Json {
  const entries = Object.entries(own).map(([key, value]) => {
    const other = copy[key];
    if (isObject(value)) return [key, isObject(other) ? withTokens(value, other) : value];
    return [key, RENEWED.test(key) && typeof other === typeof value && typeof other !== 'object' ? other : value];
  });
  return Object.fromEntries(entries);
}

/** Makes the copies. Each call of what it returns carries over what has changed on either side. */
export function lendLogins(logins: Policy['logins']): () => void {
  const known = new Map<string, string>();
  function level({ own, copy }: Policy['logins'][number]): void {
    const text = readFileSync(own, 'utf8');
    if (text !== known.get(own)) {
      replaceFile(copy, text);
      known.set(own, text);
      return;
    }
    const before = JSON.parse(text);
    const after = JSON.stringify(withTokens(before, JSON.parse(readPlainFile(copy))));
    if (after === JSON.stringify(before)) return;
    replaceFile(realpathSync(own), after);
    known.set(own, after);
  }
  const levelAll = (): void => {
    for (const login of logins) {
      try {
        level(login);
      } catch {
        // One side is being written, or its user has logged out.
      }
    }
  };
  levelAll();
  return levelAll;
}
