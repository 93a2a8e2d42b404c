import { type ModelReply, priceOf } from '../../domain/agents/spending.js';
import type { Prices } from '../../domain/config/executors.js';

type Table = typeof import('@pydantic/genai-prices');

/** What decides the price of an agent's replies. */
export interface Pricing {
  /** The name that the agent was given. Null is the CLI's own choice. */
  model: string | null;
  /** The user's own prices, by model. */
  prices?: Record<string, Prices>;
}

const CLAUDE_FAMILY = /(?:^|claude.*)(haiku|sonnet|opus|fable)/;

/** The user's price for the model that answered, or else for the name that the agent was given. */
export function usersPrice({ model, prices = {} }: Pricing, answered?: string): Prices | undefined {
  const key = [answered, model ?? 'default'].find((name) => name && Object.hasOwn(prices, name));
  return key ? prices[key] : undefined;
}

/** Whether the user has priced the agent's model at nothing, so that its tokens need not be known. */
export function isFree(pricing: Pricing): boolean {
  const prices = usersPrice(pricing);
  return prices !== undefined && Object.values(prices).every((price) => !price);
}

/** The user's price comes first, then the CLI's own figure, then the table that Wave was installed with. */
export async function costOfReply(pricing: Pricing, reply: ModelReply): Promise<number | null> {
  const prices = usersPrice(pricing, reply.model);
  if (prices) return priceOf(reply, prices);
  const model = reply.model ?? pricing.model;
  if (reply.costUsd !== null || !model) return reply.costUsd;
  return listedCost(await import('@pydantic/genai-prices'), model, reply);
}

function listedCost(table: Table, name: string, reply: ModelReply): number | null {
  const usage = {
    input_tokens: reply.input,
    cache_read_tokens: reply.cached,
    cache_write_tokens: reply.written,
    cache_write_1h_tokens: reply.writtenForAnHour,
    output_tokens: reply.output,
  };
  for (const [model, providerId] of listingsOf(table, name)) {
    try {
      const found = table.calcPrice(usage, model, { providerId });
      if (found) return found.total_price;
    } catch {
      // The table refuses counts that contradict each other, such as more cached tokens than input.
      return null;
    }
  }
  return null;
}

/** Where the table may have a model, best first: under the provider that its name gives, its maker, or Bedrock. */
function listingsOf(table: Table, name: string): [model: string, provider?: string][] {
  const [provider, ...rest] = name.split('/');
  const bare = rest.at(-1) ?? name;
  const newest = newestOfFamily(table, bare);
  return [
    ...(rest.length > 0 ? [[rest.join('/'), provider] as [string, string]] : []),
    [bare],
    [bare, 'aws'],
    ...(newest ? [[newest] as [string]] : []),
  ];
}

/** The newest model of a Claude family, for an alias such as `sonnet` or a model that the table lacks. */
function newestOfFamily(table: Table, name: string): string | undefined {
  const family = CLAUDE_FAMILY.exec(name)?.[1];
  const models = family ? (table.findProvider({ providerId: 'anthropic' })?.models ?? []) : [];
  const ids = models.map(({ id }) => id).filter((id) => id.startsWith(`claude-${family}-`));
  return ids.sort((a, b) => a.localeCompare(b, 'en', { numeric: true })).at(-1);
}
