import { expect, test } from 'vitest';
import { classifyFault } from '../../../domain/agents/faults.js';

const at = (day, hour, minute = 0) => new Date(2026, 11, day, hour, minute).getTime();
const NOW = at(25, 17);

test.each([
  ['Claude AI usage limit reached|1899999999', 1899999999_000],
  ["You've hit your limit · resets 3am (Europe/Paris)", at(26, 3)],
  ["You've hit your weekly limit · resets Dec 28, 12pm", at(28, 12)],
  ["You've hit your usage limit. Try again at 6:22 PM.", at(25, 18, 22)],
  ["You've hit your usage limit. Try again at Dec 27th, 2026 12:05 AM.", at(27, 0, 5)],
  ["You've hit your usage limit. Try again in 1 day 2 hours 3 minutes.", at(26, 19, 3)],
  ['Rate limit reached. Please try again in 1m30.5s.', NOW + 90_500],
  ["You've hit your usage limit. Try again at 4:59 PM.", null],
  ["You've hit your usage limit. Try again later.", null],
])('reads the reset time of "%s"', (message, resetsAt) => {
  expect(classifyFault({ message }, NOW)).toEqual({ kind: 'limited', cause: message, resetsAt });
});

test.each([
  ['Not logged in · Please run /login', null, 'unavailable'],
  ['Credit balance is too low', 400, 'unavailable'],
  ['Your workspace is out of credits. Ask your workspace owner to refill in order to continue.', null, 'limited'],
  ['You hit your spend cap set in your workspace. Increase your spend cap to continue.', null, 'limited'],
  ['insufficient_quota', 429, 'unavailable'],
  ['You exceeded your current quota, please check your plan and billing details.', 429, 'unavailable'],
  [
    'You exceeded your current quota, please check your plan and billing details. See /gemini-api/docs/rate-limits.',
    429,
    'limited',
  ],
  ['Your project has exceeded its spending cap.', 429, 'unavailable'],
  ['API key not valid. Please pass a valid API key.', 400, 'unavailable'],
  ['No such model', 404, 'unavailable'],
  ['Prompt is too long', 400, 'failed'],
])('"%s" (%s) is %s', (message, status, kind) => {
  expect(classifyFault({ message, status }, NOW).kind).toBe(kind);
});
