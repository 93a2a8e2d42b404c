import { expect, test } from 'vitest';
import { chooseAgents } from '../../../domain/agents/choice.js';
import { UsageError } from '../../../domain/base/errors.js';
import { Config } from '../../../domain/config/config.js';

const BASE = {
  default: 'claude',
  codex: { models: { standard: 'gpt', heavy: 'gpt-big' } },
  opencode: { model: 'p/m' },
  acp: { mine: { command: ['mine'], models: { heavy: 'big' } } },
  profiles: { deep: { id: 'opencode', model: 'p/deep', fallbacks: ['claude'] }, plain: { model: 'haiku' } },
};

function choose({ executors = {}, models = { standard: 'sonnet', heavy: 'opus' }, tier = 'standard', agent, ...rest }) {
  const config = Config.parse({ executors: { ...BASE, ...executors }, models });
  const choices = chooseAgents({ config, role: 'worker', row: { tier, agent }, flags: {}, ...rest });
  return choices.map(({ executor, model }) => `${executor}:${model}`).join(' ');
}

const codexReviews = { executors: { reviewer: 'codex' }, role: 'reviewer' };

test.each([
  ['the default', {}, 'claude:sonnet'],
  ['the heavy tier', { tier: 'heavy' }, 'claude:opus'],
  ['--executor over the default', { flags: { executor: 'codex' } }, 'codex:gpt'],
  ['--model with --executor', { flags: { executor: 'codex', model: 'o9' } }, 'codex:o9'],
  ["an executor's tiers over the shared ones", { executors: { claude: { models: { standard: 'x' } } } }, 'claude:x'],
  [
    '--model over any tier',
    { executors: { claude: { models: { standard: 'x' } } }, flags: { model: 'y' } },
    'claude:y',
  ],
  ["the role's default over --executor", { ...codexReviews, flags: { executor: 'opencode' } }, 'codex:gpt'],
  ["--executor local over the role's default", { ...codexReviews, flags: { executor: 'local' } }, 'local:null'],
  ['--executor local over a profile', { agent: { profile: 'deep' }, flags: { executor: 'local' } }, 'local:null'],
  ["--executor local over the row's own", { agent: { executor: 'codex' }, flags: { executor: 'local' } }, 'local:null'],
  ["the Reviewer's default for no Worker", { ...codexReviews, role: 'worker' }, 'claude:sonnet'],
  ["no --model for another vendor's Reviewer", { ...codexReviews, flags: { model: 'haiku' } }, 'codex:gpt'],
  ["no row's model for another vendor's Reviewer", { ...codexReviews, agent: { model: 'haiku' } }, 'codex:gpt'],
  [
    "a profile over the role's default",
    { ...codexReviews, agent: { profile: 'deep' } },
    'opencode:p/deep claude:sonnet',
  ],
  ["a profile's model alone", { agent: { profile: 'plain' } }, 'claude:haiku'],
  ['the row over its profile', { agent: { profile: 'deep', executor: 'codex' } }, 'codex:gpt claude:sonnet'],
  ["the row's model over --model", { agent: { model: 'x' }, flags: { model: 'y' } }, 'claude:x'],
  ['a decision over the row', { agent: { executor: 'claude', model: 'x' }, decided: 'codex' }, 'codex:gpt'],
  [
    'each fallback once',
    { executors: { fallbacks: ['codex', 'claude', 'opencode'] } },
    'claude:sonnet codex:gpt opencode:p/m',
  ],
  ["the CLI's own model", { models: { standard: 'default' } }, 'claude:null'],
  ['an ACP agent with no model', { executors: { default: 'gemini' }, models: {} }, 'gemini:null'],
  ["no other vendor's tiers for your own ACP agent", { flags: { executor: 'mine' } }, 'mine:null'],
  ['your own ACP agent as a fallback', { executors: { fallbacks: ['mine'] }, tier: 'heavy' }, 'claude:opus mine:big'],
  [
    'no tiers of your own ACP agent for its Reviewer',
    { executors: { default: 'mine', reviewer: 'claude' }, role: 'reviewer' },
    'claude:null',
  ],
  ['custom with no model', { executors: { default: 'custom' }, models: {} }, 'custom:null'],
  [
    'shared tiers behind custom',
    { executors: { default: 'custom', reviewer: 'claude' }, role: 'reviewer' },
    'claude:sonnet',
  ],
  [
    'shared tiers with no default',
    { executors: { default: undefined }, flags: { executor: 'claude' } },
    'claude:sonnet',
  ],
])('chooses %s', (_, input, chosen) => {
  expect(choose(input)).toBe(chosen);
});

test.each([
  [{ executors: { default: undefined } }, 'Set executors.default'],
  [{ executors: { default: 'constructor' } }, 'executors.default names "constructor"'],
  [{ executors: { fallbacks: ['other'] } }, /executors.fallbacks names "other".*local or mine, or describe/],
  [{ agent: { profile: 'toString' } }, 'executors.profiles.toString'],
  [{ models: { standard: 'sonnet' }, tier: 'heavy' }, 'Set models.heavy'],
  [
    { models: {}, executors: { reviewer: 'codex', codex: {} }, role: 'reviewer' },
    'Set executors.codex.models.standard',
  ],
])('refuses %j, naming the key', (input, message) => {
  expect(() => choose(input)).toThrow(message);
  expect(() => choose(input)).toThrow(UsageError);
});

test("reads wave-orchestration's executors block", () => {
  const executors = {
    default: 'codex',
    profiles: {
      fast: { id: 'codex', tags: ['implementation'], fallbacks: ['claude'], budget: { turns: 12, minutes: 45 } },
      review: { id: 'claude', model: null, claude: { agent: 'reviewer' } },
    },
    codex: { command: 'codex', sandbox: 'danger-full-access' },
    claude: { command: 'claude', model: null, appendSystemPromptMode: 'append', outputFormat: 'text' },
    opencode: { command: 'opencode', format: 'default' },
  };
  expect(choose({ executors, models: { standard: 'default' }, agent: { profile: 'fast' } })).toBe(
    'codex:null claude:null',
  );
});
