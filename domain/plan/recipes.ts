import type { Recipe, Task } from '../row/recipe.js';
import type { Part } from './part.js';
import type { RowSpec } from './row.js';

const STANDALONE: Recipe = {
  role: 'Worker',
  checked: true,
  reviewed: 'always',
  delivery: { as: 'pull-request' },
  marksSource: true,
  staysHome: false,
};

/** The agents of a wave file or a war room share commits that are never pushed, and one PR. */
function recipeOfPart({ role, base }: Part): Recipe {
  const shared = { role, marksSource: false, staysHome: true };
  if (role === 'delivery')
    return { ...shared, checked: true, reviewed: 'own-changes', delivery: { as: 'gathering', from: base ?? null } };
  const isCode = role === 'implementer';
  return { ...shared, checked: isCode, reviewed: isCode ? 'always' : 'never', delivery: { as: 'hand-in' } };
}

export function recipeOf({ part, repo }: RowSpec): Recipe {
  return part ? recipeOfPart(part) : { ...STANDALONE, staysHome: repo !== undefined };
}

export const taskOf = (spec: RowSpec): Task => ({ spec, recipe: recipeOf(spec) });
