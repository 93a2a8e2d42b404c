import { AGENT_CLIS, CLIS, converses, speaksAcp } from '../config/descriptors/clis.js';
import type { CliDescriptor } from '../config/descriptors/descriptor.js';
import { settingsKey } from '../config/executors.js';
import type { AgentChoice } from './outcome.js';

/**
 * Warns where an API key in the environment will pay, since a person who is logged in expects their subscription to.
 */
export function billingNotes(choices: readonly AgentChoice[], env: Record<string, string | undefined>): string[] {
  return CLIS.filter((id) => choices.some(({ executor }) => executor === id)).flatMap((id) => {
    const { title, billing }: CliDescriptor = AGENT_CLIS[id];
    if (!billing || !env[billing.key] || billing.unless.some((name) => env[name])) return [];
    return `${title} is paid for by ${billing.key}, not by a subscription. To use your login, unset it.`;
  });
}

/** What a person can do so that this agent's cost is known. */
export function howToPrice({ executor, model }: AgentChoice): string {
  if (!converses(executor)) return 'Have the agent put costUsd in its result, or 0 if it is free.';
  const prices = `{ ${JSON.stringify(model ?? 'default')}: { "input": …, "output": … } }`;
  const unreported = speaksAcp(executor)
    ? ' If the agent reports no tokens, or was cut off before it did, only prices of 0 help.'
    : '';
  return `In wave.config.json, set ${settingsKey(executor)}.prices to ${prices}, in US dollars per million tokens.${unreported}`;
}
