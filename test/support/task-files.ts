/** A task file of each kind. `[_]` and `"OPEN"` stand where a landing writes, and nothing else may change. */
export const TASK_FILES = {
  'TODO.md': {
    text: `# Bakery site

Odds and ends.

- [x] Put the opening hours up
- [_] Sort "Éclair" under E
  Cakes as well as breads.
- [_] Take orders for collection
  - [_] Until noon the day before
  - [x] Never on a Monday

## Later

- [_] Print labels with allergens
- loyalty cards?

\`\`\`md
- [ ] An example, not a task
\`\`\`
`,
    rows: [
      { title: 'Sort "Éclair" under E', criteria: ['Sort "Éclair" under E Cakes as well as breads.'] },
      { title: 'Take orders for collection', criteria: ['Until noon the day before'] },
      { title: 'Print labels with allergens', criteria: ['Print labels with allergens'] },
    ],
    inOrder: false,
  },
  'specs/001-delivery/tasks.md': {
    text: `# Tasks: Delivery

## Format: \`[ID] [P?] Description\`

## Phase 1: Groundwork

- [x] T001 Store postcodes

## Phase 2: User Story 1 - Order by bicycle (Priority: P1)

### Implementation

- [X] T002 [P] [US1] Model a round
- [_] T003 [US1] Plan a round
- [_] T003b [US1] Turn down far addresses

## Phase 3: Finish

- [_] T004 Explain the fee

## Notes

Nothing here is a task.
`,
    rows: [
      {
        title: 'Phase 2: User Story 1 - Order by bicycle (Priority: P1)',
        criteria: ['T003 [US1] Plan a round', 'T003b [US1] Turn down far addresses'],
      },
      { title: 'Phase 3: Finish', criteria: ['T004 Explain the fee'] },
    ],
    inOrder: true,
  },
  '.kiro/specs/stock/tasks.md': {
    text: `# Implementation Plan

- [_] 1. Count flour
  - By the sack
  - _Requirements: 2.3_

- [_] 1.1 Record each sack

- [_]* 1.2 Test half sacks

- [_] 2. Warn of low stock
  - [_] 2.1 Set a threshold
  - [_] 2.2 Send the warning
`,
    rows: [
      { title: '1. Count flour', criteria: ['1.1 Record each sack', '1.2 Test half sacks'] },
      { title: '2. Warn of low stock', criteria: ['2.1 Set a threshold', '2.2 Send the warning'] },
    ],
    inOrder: true,
  },
  'openspec/changes/ovens/tasks.md': {
    text: `## 1. Schedule

- [_] 1.1 Give a batch an \`oven\`
- [_] 1.2 Past batches used the first

## 2. Repairs

- [_] 2.1 Take an oven out of use
`,
    rows: [
      { title: '1. Schedule', criteria: ['1.1 Give a batch an `oven`', '1.2 Past batches used the first'] },
      { title: '2. Repairs', criteria: ['2.1 Take an oven out of use'] },
    ],
    inOrder: true,
  },
  '.taskmaster/tasks/tasks.json': {
    text: `{
  "master": {
    "tasks": [
      { "id": 1, "title": "Vouchers", "dependencies": [], "status": "done" },
      { "id": 2, "title": "Expiry", "testStrategy": "Pay with an old one.", "dependencies": [1], "status": "OPEN",
        "subtasks": [
          { "id": 1, "title": "Date each voucher", "status": "OPEN" },
          { "id": 2, "title": "Refuse late ones", "dependencies": ["2.1"], "status": "OPEN" }
        ] },
      { "id": "3", "title": "Reminders", "description": "Write a week ahead.", "dependencies": ["2"], "status": "OPEN" },
      { "id": 4, "title": "Gift wrap", "status": "cancelled" }
    ],
    "metadata": { "version": 1.0 }
  }
}
`,
    rows: [
      { title: 'Expiry', criteria: ['Date each voucher', 'Refuse late ones', 'Pay with an old one.'] },
      { title: 'Reminders', criteria: ['Write a week ahead.'] },
    ],
    inOrder: true,
  },
};

export const opened = (text: string) => text.replaceAll('[_]', '[ ]').replaceAll('"OPEN"', '"pending"');
export const ticked = (text: string) => text.replaceAll('[_]', '[x]').replaceAll('"OPEN"', '"done"');

/** What `wave plan --json` must say of a file's rows, given the ids that it chose. */
export const expectedRows = ({ rows, inOrder }: (typeof TASK_FILES)['TODO.md'], ids: string[]) =>
  rows.map((row, index) => ({ ...row, waitsOn: inOrder && index > 0 ? [ids[index - 1]] : [] }));
