import type { RowRules, RowSpec } from './plan-row.js';

/** How one row is made and delivered. `recipeOf` compiles the recipe, so a row need not know its kind of source. */
export interface Recipe extends RowRules {
  /** What people call the row's first agent. */
  role: string;
  checked: boolean;
  /** `own-changes`: only what an agent adds to work that was reviewed before. */
  reviewed: 'always' | 'never' | 'own-changes';
  delivery:
    | { as: 'pull-request' }
    /** The row leaves its commit for another row's PR. */
    | { as: 'hand-in' }
    /** The row starts with no agent, at the commits that others handed in, and opens one PR for all since `from`. */
    | { as: 'gathering'; from: string | null };
  /** The row's progress is written back to its source. */
  marksSource: boolean;
  /** The row needs commits or folders that only the wave's own machine has. */
  staysHome: boolean;
}

/** A row's frozen description, and the recipe for it. */
export interface Task {
  spec: RowSpec;
  recipe: Recipe;
}
