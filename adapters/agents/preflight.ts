import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { howToPrice } from '../../domain/agents/billing.js';
import { configFor, executorSettings } from '../../domain/agents/choice.js';
import type { AgentChoice } from '../../domain/agents/outcome.js';
import { messageOf } from '../../domain/base/errors.js';
import type { Config } from '../../domain/config/config.js';
import { AGENT_CLIS, CLIS, type CliId, isCli } from '../../domain/config/descriptors/clis.js';
import type { CliDescriptor } from '../../domain/config/descriptors/descriptor.js';
import { executorAdvice, executorNames } from '../../domain/config/executors.js';
import { cliHome } from '../system/home.js';
import { isOnPath, pathFolders } from '../system/path.js';
import { executorNamed } from './executors/index.js';
import { costOfReply, isFree } from './prices.js';

/** Null when the executor's program is there; otherwise the fault and its fix. Nothing is run. */
export async function checkExecutor(choice: AgentChoice, config: Config, root: string): Promise<string | null> {
  const name = choice.executor;
  if (!executorNames(config.executors).includes(name))
    return `"${name}" is not an executor. ${executorAdvice(config.executors)}`;
  const { program: programOf, remedy, check } = executorNamed(name);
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

/** The CLIs on this machine. A program with a namesake counts only if the agent's settings or variables exist. */
export async function installedClis(config: Config, root: string): Promise<CliId[]> {
  const faults = await Promise.all(CLIS.map((executor) => checkExecutor({ executor, model: null }, config, root)));
  const isAgent = (cli: CliDescriptor): boolean =>
    !cli.acp?.hasNamesake ||
    existsSync(cliHome(cli, process.env)) ||
    Object.keys(process.env).some((name) => cli.acp?.hasNamesake?.test(name));
  return CLIS.filter((cli, index) => faults[index] === null && isAgent(AGENT_CLIS[cli]));
}

/** Why a budget could not limit this agent, and what to set. Null if it can, or if only a run will tell. */
export async function whyUnlimited(choice: AgentChoice, given: Config, env: NodeJS.ProcessEnv): Promise<string | null> {
  const cli = choice.executor;
  if (!isCli(cli)) return null;
  const config = configFor(given, choice);
  const { title, acp } = AGENT_CLIS[cli];
  const { usualModel, unmeteredKey } = executorNamed(cli).stream ?? {};
  const key = unmeteredKey?.(config);
  if (key) return `A budget cannot limit ${title} with "${key}". Remove that from its settings, or run with no budget.`;

  const pricing = { model: choice.model, prices: executorSettings(config, cli).prices };
  if (acp?.spending === 'none' && !isFree(pricing))
    return `${title} does not say what it spends, so a budget could not limit it. ${howToPrice(choice)}`;
  // The agent may know a price that Wave does not, and names the model that it picks with its first reply.
  if (acp && (acp.spending === 'cost' || !choice.model)) return null;

  const model = choice.model ?? usualModel?.(config, cliHome(AGENT_CLIS[cli], env));
  if ((await costOfReply(pricing, { model, input: 1, cached: 0, output: 1, costUsd: null })) !== null) return null;
  const what = model ? `${title}'s model "${model}"` : `the model that ${title} picks by itself`;
  const instead = model ? '' : ` Or name a model in executors.${cli}.model.`;
  return `Wave has no price for ${what}, so a budget could not limit it. ${howToPrice({ ...choice, model: model ?? null })}${instead}`;
}
