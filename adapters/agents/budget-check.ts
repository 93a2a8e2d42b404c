import { howToPrice } from '../../domain/agents/billing.js';
import { configFor, executorSettings } from '../../domain/agents/choice.js';
import type { AgentChoice } from '../../domain/agents/outcome.js';
import type { Config } from '../../domain/config/config.js';
import { AGENT_CLIS, isCli } from '../../domain/config/descriptors/clis.js';
import { EXECUTORS } from './executors/index.js';
import { usersHome } from './executors/sessions.js';
import { costOfReply } from './prices.js';
import { executorOf } from './request.js';

/** Why a budget could not limit this agent, and what to set. Null if it can, or if only a run will tell. */
export async function whyUnlimited(choice: AgentChoice, given: Config, env: NodeJS.ProcessEnv): Promise<string | null> {
  const cli = executorOf(choice);
  if (!isCli(cli)) return null;
  const config = configFor(given, choice);
  const { title } = AGENT_CLIS[cli];
  const { usualModel, unmeteredKey } = EXECUTORS[cli].stream ?? {};
  const key = unmeteredKey?.(config);
  if (key) return `A budget cannot limit ${title} with "${key}". Remove that from its settings, or run with no budget.`;

  const model = choice.model ?? usualModel?.(config, usersHome(cli, env));
  const pricing = { model: choice.model, prices: executorSettings(config, cli).prices };
  if ((await costOfReply(pricing, { model, input: 1, cached: 0, output: 1, costUsd: null })) !== null) return null;
  const what = model ? `${title}'s model "${model}"` : `the model that ${title} picks by itself`;
  const instead = model ? '' : ` Or name a model in executors.${cli}.model.`;
  return `Wave has no price for ${what}, so a budget could not limit it. ${howToPrice({ ...choice, model: model ?? null })}${instead}`;
}
