import { expect, test } from 'vitest';
import { billingNotes } from '../../../domain/agents/billing.js';

test('the start names an API key that pays in place of a subscription, and only then', () => {
  const notes = (executor, env) => billingNotes([{ executor }, { executor }], env);
  const key = { ANTHROPIC_API_KEY: 'dummy' };
  expect(notes('claude', key)).toEqual([expect.stringContaining('paid for by ANTHROPIC_API_KEY')]);
  expect(
    [notes('claude', {}), notes('codex', key), notes('claude', { ...key, CLAUDE_CODE_USE_BEDROCK: '1' })].flat(),
  ).toEqual([]);
});
