import type { Invoked } from './judges.js';
import { invokedBy } from './judges.js';

/** A manifest's runnable entries, by name. */
export type Entries = Map<string, string>;

export const isManifest = (path: string): boolean =>
  /(^|\/)(package\.json|(GNU)?[Mm]akefile|\.?[Jj]ustfile)$/.test(path);

function packageScripts(text: string): Entries {
  try {
    return new Map(
      Object.entries(JSON.parse(text.replace(/^\ufeff/, '')).scripts ?? {}).map(([name, value]) => [
        name,
        String(value),
      ]),
    );
  } catch {
    return new Map();
  }
}

/** The first rule also goes by no name, and a variable counts as a rule of that name. */
function makeRules(text: string): Entries {
  const rules: Entries = new Map();
  for (const [rule, name = '', sign] of text.matchAll(
    /^([\w.][\w./-]*)[^\n:=]*(:?=|:).*(\n[ \t].*|\n(?=\n*[ \t]))*/gm,
  )) {
    for (const key of sign === ':' && !name.startsWith('.') && !rules.has('') ? [name, ''] : [name])
      rules.set(key, `${rules.get(key) ?? ''}${rule}`);
  }
  return rules;
}

export const runnableEntries = (path: string, text: string): Entries =>
  path.endsWith('.json') ? packageScripts(text) : makeRules(text);

/** The names of the entries that run when these do, with those that do not exist yet but would. */
export function entriesRun(path: string, entries: Entries, { entries: scripts, targets }: Invoked): string[] {
  const isPackage = path.endsWith('.json');
  const names = new Set(isPackage ? scripts : targets);
  for (const name of names) {
    const body = entries.get(name);
    if (name.endsWith('*'))
      for (const other of entries.keys()) if (other.startsWith(name.replace(/\*+$/, ''))) names.add(other);
    if (body === undefined) continue;
    const inner = isPackage
      ? [`pre${name}`, `post${name}`, ...invokedBy([body]).entries]
      : ['SHELL', '.IGNORE', ...(body.match(/[\w./-]+/g) ?? []).filter((word) => entries.has(word))];
    for (const other of inner) names.add(other);
  }
  return [...names];
}
