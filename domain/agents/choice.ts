import { UsageError } from '../base/errors.js';
import { listed } from '../base/text.js';
import { cliKeysOf } from '../config/cli-keys.js';
import type { Config } from '../config/config.js';
import { converses, isBuiltIn, isCli, speaksAcp } from '../config/descriptors/clis.js';
import { type CliConfig, executorAdvice, executorNames, type Profile } from '../config/executors.js';
import { overlaid } from '../config/overlay.js';
import type { RowSpec } from '../task/plan-row.js';
import { stageOf } from '../task/stages.js';
import type { AgentChoice } from './outcome.js';
import type { RoleName } from './results.js';

export interface ChoiceInput {
  config: Config;
  role: RoleName;
  row: Pick<RowSpec, 'tier' | 'agent' | 'part'>;
  flags: { executor?: string; model?: string };
  /** The executor that an operator's decision named. */
  decided?: string;
}

export function executorSettings(config: Config, executor: string): CliConfig {
  if (!isBuiltIn(executor)) return config.executors.acp?.[executor] ?? {};
  return (executor === 'local' ? undefined : config.executors[executor]) ?? {};
}

/** The configuration, with a choice's own keys over those of its executor. */
export function configFor(config: Config, choice: AgentChoice): Config {
  return { ...config, executors: overlaid<Config['executors']>(config.executors, cliKeysOf(choice)) };
}

/** Chooses the agent for a role in a row, followed by its fallbacks. */
export function chooseAgents(input: ChoiceInput): AgentChoice[] {
  const { config, role, row, flags, decided } = input;
  const name = row.agent?.profile;
  // A wave file's profiles were resolved when it was read, and may be its lane's own.
  const profile = stageOf(row) >= 0 ? {} : findProfile(config, name);
  const isReviewer = role === 'reviewer';
  const ofReviewers = isReviewer ? config.executors.reviewer : undefined;
  // A smoke run must not reach a model, whatever the rows ask for.
  const isSmoke = flags.executor === 'local';
  const sources: [string, string | null | undefined][] = [
    ['--executor', decided],
    ['--executor', isSmoke ? flags.executor : undefined],
    // What a wave file or a war room names is the agent for the task, not for its review.
    ['executors.reviewer', row.part && ofReviewers],
    ["The row's executor", row.agent?.executor],
    [`executors.profiles.${name}.id`, profile.id],
    ['executors.reviewer', ofReviewers],
    ['--executor', flags.executor],
    ['executors.default', config.executors.default],
  ];
  const [key, value] = sources.find(([, executor]) => executor) ?? [];
  if (!key || !value) {
    throw new UsageError(
      `No executor is chosen. Set executors.default in wave.config.json to ${listed(executorNames(config.executors), 'or')}, or pass --executor.`,
    );
  }
  const first = knownExecutor(config, key, value);
  const fallbacksKey = profile.fallbacks ? `executors.profiles.${name}.fallbacks` : 'executors.fallbacks';
  const named = isSmoke ? [] : (row.agent?.fallbacks ?? profile.fallbacks ?? config.executors.fallbacks ?? []);
  const fallbacks = named.map((id) => knownExecutor(config, fallbacksKey, id));
  // Keys and turns that suit the row's task, such as a narrow list of tools, would hamper its Reviewer.
  const keys = overlaid(row.agent?.ofLane, ...(isReviewer ? [] : [cliKeysOf(profile), cliKeysOf(row.agent)]));
  const minutes = row.agent?.minutes ?? profile.budget?.minutes;
  const turns = isReviewer ? undefined : (row.agent?.turns ?? profile.budget?.turns);
  return [...new Set([first, ...fallbacks])].map((executor) => ({
    executor,
    model: chooseModel(executor, first, { ...profile, ...keys }, input),
    ...(name && { profile: name }),
    ...(minutes && { minutes }),
    ...(turns && { turns }),
    ...(isCli(executor) && keys[executor] && { [executor]: keys[executor] }),
  }));
}

/** A model's name means something to one vendor, so each setting counts only for the executor that it was written for. */
function chooseModel(executor: string, first: string, profile: Profile, input: ChoiceInput): string | null {
  const { config, row, flags } = input;
  const { default: usual, reviewer } = config.executors;
  const ofRow = row.agent?.executor ?? profile.id ?? flags.executor ?? usual;
  // A setting is taken to be written for the first of these executors that uses a model.
  const writtenFor = (...names: (string | null | undefined)[]): boolean =>
    [...names, reviewer, first].find((id) => id === executor || (id && converses(id))) === executor;
  const own = executorSettings(config, executor);
  const shared = writtenFor(usual, flags.executor, ofRow);
  const model =
    (writtenFor(ofRow) && row.agent?.model) ||
    (writtenFor(profile.id ?? ofRow) && profile.model) ||
    (writtenFor(flags.executor ?? usual, ofRow) && flags.model) ||
    (isCli(executor) && profile[executor]?.model) ||
    own.models?.[row.tier] ||
    own.model ||
    // Every vendor understands "default".
    ((shared || config.models[row.tier] === 'default') && config.models[row.tier]);
  if (model) return model === 'default' || executor === 'local' ? null : model;
  // If `models` was written for another vendor, this executor picks its own model. So does one in a wave file that
  // names no model, and one that speaks ACP.
  if (!converses(executor) || speaksAcp(executor) || config.models[row.tier] || stageOf(row) >= 0) return null;
  const key = shared ? `models.${row.tier}` : `executors.${executor}.models.${row.tier}`;
  throw new UsageError(
    `No model is chosen for ${executor}. Set ${key} in wave.config.json to a model's name, or to "default" for the one that ${executor} picks.`,
  );
}

function findProfile(config: Config, name: string | undefined): Profile {
  if (!name) return {};
  const found = Object.entries(config.executors.profiles ?? {}).find(([key]) => key === name);
  if (!found)
    throw new UsageError(`There is no profile "${name}". Add executors.profiles.${name} to wave.config.json.`);
  return found[1];
}

export function knownExecutor({ executors }: Config, key: string, name: string): string {
  if (executorNames(executors).includes(name)) return name;
  throw new UsageError(`${key} names "${name}", which is not an executor. ${executorAdvice(executors)}`);
}
