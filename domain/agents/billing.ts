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
