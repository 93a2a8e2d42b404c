import type { Config } from '../config.js';
import { AGENT_CLIS, CLIS } from '../descriptors/clis.js';
import type { CliDescriptor } from '../descriptors/descriptor.js';
import type { AgentChoice } from './outcome.js';

/** Says where a key in the environment will pay, since a person who is logged in expects their subscription to. */
export function billingNotes(choices: readonly AgentChoice[], env: Record<string, string | undefined>): string[] {
  return CLIS.filter((id) => choices.some(({ executor }) => executor === id)).flatMap((id) => {
    const { title, billing }: CliDescriptor = AGENT_CLIS[id];
    if (!billing || !env[billing.key] || billing.unless.some((name) => env[name])) return [];
    return `${title} is paid for by ${billing.key}, not by a subscription. To use your login, unset it.`;
  });
}

/** Why a budget could not count what these agents spend, or null if it can. */
export function whyUnpriced(choices: readonly AgentChoice[], config: Config): string | null {
  for (const { executor, model } of choices) {
    const id = CLIS.find((cli) => cli === executor);
    const { title, reportsNoCost }: Partial<CliDescriptor> = id ? AGENT_CLIS[id] : {};
    if (id && reportsNoCost && !config.executors[id]?.prices?.[model ?? 'default'])
      return `${title} reports tokens and no cost, so the budget would never be reached. In wave.config.json, set executors.${id}.prices to { "${model ?? 'default'}": { "input": …, "output": … } }, in US dollars per million tokens.`;
  }
  return null;
}
