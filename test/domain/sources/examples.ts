import { Config } from '../../../domain/config/config.js';
import { Inventory } from '../../../domain/sources/common/inventory.js';
import { composeWave } from '../../../domain/sources/common/wave-plan.js';
import { readPlanDocument } from '../../../domain/sources/plan-document/read.js';

export const PLAN = `# Library: loans

| id | Waits on | state | proof |
|----|----------|-------|-------|
| L0 | - | DONE 2026-03-01 | \`make\` |
| L1 | L0 | not started | |
| L2 | - | not started | |
| L3 | L1, L2 | not started | |

## L0: Set up

Owns: \`Makefile\`

## L1: Due dates

Loans run for three weeks.

- **Owns:** \`src/due.ts\`, \`test/due.test.ts\`
- **Must not touch:** \`src/index.ts\`
- **Check:** \`npm test -- due\`

- [ ] A loan is due after 21 days
- [ ] A holiday moves the date

## L2: Fines

Owns: \`src/fines/**\`
Risk: public-API-change

- [ ] A late day costs 0.20

## L3 — Reminders

Owns:
- src/remind.ts
- test/remind.test.ts

Check: \`npm test\`

A reader gets a mail two days before the date.
`;

export const ISSUE = `# 02 — Fines

**Status:** ready-for-agent
**Risk:** mechanical
**Worker:** background
**Files:**
- src/fines/** ← new, and small
- test/fines.test.ts

**Blocked by:** #01

## What to build

A late book costs money.

## Acceptance criteria

- [ ] A late day costs 0.20
- [ ] The fine stops at 10.00
`;

export const issueText = (id, { files = `src/${id}.ts`, blockedBy = 'none', status = 'ready-for-agent' } = {}) =>
  `# ${id} — Task ${id}\n\n**Status:** ${status}\n**Files:** ${files}\n**Blocked by:** ${blockedBy}\n\n## Acceptance criteria\n\n- [ ] It works\n`;

/** A plan from rows of `{ id, waits, state, owns, more }`. */
export function planText(rows) {
  const table = rows.map(({ id, waits = '-', state = 'not started' }) => `| ${id} | ${waits} | ${state} |`);
  const sections = rows.map(
    ({ id, owns = `src/${id}.ts`, more = '' }) => `## ${id}: Task ${id}\n\nOwns: ${owns}\n${more}\n\n- [ ] It works\n`,
  );
  return ['| id | Waits on | state |', '|---|---|---|', ...table, '', ...sections].join('\n');
}

export function waveOf(text, { config = {}, tracked = ['README.md'], ...options } = {}) {
  return composeWave({
    source: { kind: 'plan', path: 'PLAN.md' },
    content: readPlanDocument('PLAN.md', typeof text === 'string' ? text : planText(text)),
    config: Config.parse(config),
    inventory: tracked && new Inventory(tracked),
    claims: [],
    only: null,
    ...options,
  });
}
