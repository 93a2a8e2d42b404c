import { fromMarkdown } from 'mdast-util-from-markdown';
import { expect, test } from 'vitest';
import { flagComment, isFlagComment } from '../../../../adapters/hosted/tracker/issue-body.js';

test("a tracker's comment shows a question's angle brackets, and no image", () => {
  const flag = { kind: 'k', question: 'Promise<void>? ![a](b.png)', options: [], command: 'c' };
  expect(JSON.stringify(fromMarkdown(flagComment('w', flag)))).toContain(`"value":"${flag.question}"`);
});

const FLAG = flagComment('w', { kind: 'k', question: 'Which?', options: [], command: 'c' });

test.each([
  [true, FLAG],
  [true, `\\${FLAG}`],
  [true, FLAG.replace(/^<.*>/, '')],
  [false, `> ${FLAG}`],
  [false, 'wave-needs-attention keeps coming back on this one'],
  [false, '**Wave needs a decision** here, and I say we use cents'],
])("whether it is Wave's own to edit and delete is %s for %j", (isOwn, body) => {
  expect(isFlagComment({ id: '1', author: 'a', body, byCollaborator: true })).toBe(isOwn);
});
