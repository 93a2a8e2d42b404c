import { resolve } from 'node:path';
import { howToPrice } from '../../domain/agents/billing.js';
import { configFor, executorSettings } from '../../domain/agents/choice.js';
import type { AgentChoice } from '../../domain/agents/outcome.js';
import { messageOf } from '../../domain/base/errors.js';
import { listed } from '../../domain/base/text.js';
import type { Config } from '../../domain/config/config.js';
import { AGENT_CLIS, EXECUTOR_IDS, isCli, isExecutor } from '../../domain/config/descriptors/clis.js';
import { cliHome } from '../system/home.js';
import { isOnPath, pathFolders } from '../system/path.js';
import { EXECUTORS } from './executors/index.js';
import { costOfReply } from './prices.js';
import { executorOf } from './request.js';

/** Null when the executor's program is there; otherwise the fault and its fix. Nothing is run. */
export async function checkExecutor(choice: AgentChoice, config: Config, root: string): Promise<string | null> {
  const name = choice.executor;
  if (!isExecutor(name)) return `"${name}" is not an executor. Use ${listed(EXECUTOR_IDS, 'or')}.`;
  const { program: programOf, remedy, check } = EXECUTORS[name];
  const program = programOf(configFor(config, choice));
  if (!program) return `The ${name} executor has no command. ${remedy}`;
  try {
    check?.(configFor(config, choice), root);
  } catch (error) {
    return messageOf(error);
  }

  const isPath = program.includes('/');
  const folders = pathFolders().map((folder) => resolve(root, folder));
  if (isOnPath(isPath ? resolve(root, program) : program, folders)) return null;
  return `The ${name} executor needs "${program}", which is not ${isPath ? 'an executable file' : 'on PATH'}. ${remedy}`;
}

/** Why a budget could not limit this agent, and what to set. Null if it can, or if only a run will tell. */
export async function whyUnlimited(choice: AgentChoice, given: Config, env: NodeJS.ProcessEnv): Promise<string | null> {
  const cli = executorOf(choice);
  if (!isCli(cli)) return null;
  const config = configFor(given, choice);
  const { title } = AGENT_CLIS[cli];
  const { usualModel, unmeteredKey } = EXECUTORS[cli].stream ?? {};
  const key = unmeteredKey?.(config);
  if (key) return `A budget cannot limit ${title} with "${key}". Remove that from its settings, or run with no budget.`;

  const model = choice.model ?? usualModel?.(config, cliHome(AGENT_CLIS[cli], env));
  const pricing = { model: choice.model, prices: executorSettings(config, cli).prices };
  if ((await costOfReply(pricing, { model, input: 1, cached: 0, output: 1, costUsd: null })) !== null) return null;
  const what = model ? `${title}'s model "${model}"` : `the model that ${title} picks by itself`;
  const instead = model ? '' : ` Or name a model in executors.${cli}.model.`;
  return `Wave has no price for ${what}, so a budget could not limit it. ${howToPrice({ ...choice, model: model ?? null })}${instead}`;
}
