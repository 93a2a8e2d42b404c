import { fence } from '../../base/markdown.js';
import { isSamePlan } from './drafts.js';

const table = [
  '| id | Waits on | state | proof |',
  '|----|----------|-------|-------|',
  '| W1 | - | not started | |',
  '| W2 | W1 | not started | |',
];

/** A plan that is safe to run in any repository: it adds two pages of documentation. */
export const STARTER_PLAN = `# A first wave

Run these two rows to see a wave from start to end, or replace them with your own work.

${fence('wave plan PLAN.md\nwave start PLAN.md', 'sh')}

${table.join('\n')}

## W1: Describe the repository's layout

Write a short page that tells a newcomer where things are.

Owns: \`docs/layout.md\`
Risk: mechanical
Check: \`test -s docs/layout.md\`

- [ ] Each top-level folder is named, with one line on what it holds
- [ ] Every path on the page exists

## W2: Explain how to build and test

Write a short page with the commands that a newcomer needs.

Owns: \`docs/development.md\`
Risk: mechanical
Check: \`test -s docs/development.md\`

- [ ] The page gives the commands to install, build and test, or says which of them the project lacks
- [ ] It links to the page on the layout
`;

export const isUntouchedStarter = (text: string): boolean => isSamePlan(text, STARTER_PLAN);
