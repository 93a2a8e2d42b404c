import type { Part } from './part.js';
import type { RowSpec } from './plan-row.js';
import type { Recipe, Task } from './recipe.js';

const STANDALONE: Recipe = {
  role: 'Worker',
  checked: true,
  reviewed: 'always',
  delivery: { as: 'pull-request' },
  marksSource: true,
  staysHome: false,
  ownsFiles: false,
  approval: 'before-landing',
  protectedChanges: 'stop',
};

/** The agents of a wave file or a war room share commits that are never pushed, and one PR. */
function recipeOfPart({ role, base }: Part): Recipe {
  const shared: Recipe = {
    ...STANDALONE,
    role,
    marksSource: false,
    staysHome: true,
    ownsFiles: true,
    // A part never lands by itself, so there is no landing to hold for an approval.
    approval: 'before-delivery',
  };
  if (role === 'delivery')
    return { ...shared, reviewed: 'own-changes', delivery: { as: 'gathering', from: base ?? null } };
  const isCode = role === 'implementer';
  return { ...shared, checked: isCode, reviewed: isCode ? 'always' : 'never', delivery: { as: 'hand-in' } };
}

export function recipeOf({ part, repo, rules }: RowSpec): Recipe {
  return { ...(part ? recipeOfPart(part) : { ...STANDALONE, staysHome: repo !== undefined }), ...rules };
}

export const taskOf = (spec: RowSpec): Task => ({ spec, recipe: recipeOf(spec) });
