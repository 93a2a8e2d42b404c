import type { RowRules, RowSpec } from './plan-row.js';

/** How one row is made and delivered. Its source compiles it, and the row follows it without knowing the source. */
export interface Recipe extends RowRules {
  /** What people call its first agent. */
  role: string;
  checked: boolean;
  /** `own-changes`: only what an agent adds to work that was reviewed before. */
  reviewed: 'always' | 'never' | 'own-changes';
  delivery:
    | { as: 'pull-request' }
    /** It leaves its commit for another row's PR. */
    | { as: 'hand-in' }
    /** It starts with no agent, at the commits that others handed in, and opens one PR for all since `from`. */
    | { as: 'gathering'; from: string | null };
  /** Its source shows how far it has come. */
  marksSource: boolean;
  /** It needs commits or folders that only the wave's own machine has. */
  staysHome: boolean;
}

/** A row's frozen description, and the recipe for it. */
export interface Task {
  spec: RowSpec;
  recipe: Recipe;
}
