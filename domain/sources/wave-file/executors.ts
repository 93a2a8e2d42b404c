import { isUndefined, omitBy, uniq } from 'es-toolkit';
import { count, listed } from '../../base/text.js';
import { cliKeysOf } from '../../config/cli-keys.js';
import type { Config } from '../../config/config.js';
import { AGENT_CLIS, isCli } from '../../config/descriptors/clis.js';
import { executorAdvice, executorNames, type Profile, type RowAgent } from '../../config/executors.js';
import { overlaid } from '../../config/overlay.js';
import { waveFileSpelling } from './executor-block.js';
import { type AgentInRole, policyNames } from './roles.js';
import type { ReportFault } from './sections.js';
import type { LoadedWave } from './validate.js';

export interface ExecutorOptions {
  config: Config;
  /** The `--executor` flag. */
  executor?: string;
  /** The executors whose programs are installed. An agent falls back only to one of these. */
  installed: readonly string[];
}

function profileOf({ lane }: LoadedWave, { config }: ExecutorOptions, name: string): [string, Profile] | undefined {
  const profiles = Object.entries(overlaid(config.executors.profiles, lane.executors.profiles));
  return profiles.find(([key]) => key.toLowerCase() === name.toLowerCase());
}

/** The agent's own block, over its profile, over the lane's policy. */
function resolveAgent(
  loaded: LoadedWave,
  options: ExecutorOptions,
  member: AgentInRole,
  report: ReportFault,
): RowAgent {
  const { policy, executors } = loaded.lane;
  const { profile: named, ...own } = member.executor;
  const [profile, preset] = (named && profileOf(loaded, options, named)) || [];
  if (named && !profile)
    report(member.executorLine, `there is no profile "${named}". Add executors.profiles.${named} to wave.config.json.`);
  // A model's name means something to one vendor.
  const isOtherVendor = own.id && preset?.id && own.id !== preset.id;
  const block = overlaid<Profile>({ ...preset, ...(isOtherVendor && { model: null }) }, own);
  const byRole = policyNames(member).flatMap((name) => policy.defaultExecutorByRole?.[name] ?? []);
  const executor = block.id ?? byRole[0] ?? options.executor ?? executors.default ?? options.config.executors.default;
  // An agent that must produce proof artifacts from a live system stays with one executor, unless it says otherwise.
  const mayFallBack =
    block.allowFallbackOnRetry ?? (block.retryPolicy ? block.retryPolicy !== 'sticky' : member.artifacts.length === 0);
  const wanted = block.fallbacks ?? policy.fallbackExecutorOrder ?? options.config.executors.fallbacks ?? [];
  for (const name of [executor, ...wanted]) {
    if (!name || executorNames(options.config.executors).includes(name)) continue;
    const source = name === own.id || own.fallbacks?.includes(name) ? 'this section' : 'wave.config.json';
    const advice = executorAdvice(options.config.executors);
    report(member.executorLine, `${source} gives agent ${member.id} "${name}". ${advice}`);
  }
  const canRun = (name: string): boolean => options.installed.includes(name) || (isCli(name) && !!block[name]?.command);
  const ofLane = cliKeysOf(executors);
  const agent: RowAgent = {
    executor,
    profile,
    model: block.model ?? undefined,
    fallbacks: mayFallBack ? uniq(wanted).filter((name) => name !== executor && canRun(name)) : [],
    tags: block.tags,
    minutes: block.budget?.minutes ?? undefined,
    turns: block.budget?.turns ?? undefined,
    ...cliKeysOf(block),
    ofLane: Object.keys(ofLane).length > 0 ? ofLane : undefined,
  };
  return omitBy(agent, isUndefined);
}

/**
 * The executor and its settings for each agent. The room that the runtime mix leaves for fallbacks is shared out in row
 * order.
 */
export function assignExecutors(loaded: LoadedWave, options: ExecutorOptions, report: ReportFault): RowAgent[] {
  const { lane, members } = loaded;
  const agents = members.map((member) => resolveAgent(loaded, options, member, report));
  const room = new Map<string, number>();
  for (const [executor, most] of Object.entries(lane.policy.runtimeMixTargets ?? {})) {
    const users = members.filter((_, index) => agents[index]?.executor === executor);
    room.set(executor, most - users.length);
    const ids = listed(users.map(({ id }) => id));
    const cause = `${ids} would run on ${executor}, and lane ${lane.name} allows ${count(most, 'agent')} there (runtimeMixTargets).`;
    if (users.length > most && options.executor !== 'local') report(users[most]?.executorLine ?? null, cause);
  }
  const takeRoom = (executor: string): boolean => {
    const left = room.get(executor) ?? Number.POSITIVE_INFINITY;
    room.set(executor, left - 1);
    return left > 0;
  };
  return agents.map((agent) => ({ ...agent, fallbacks: agent.fallbacks?.filter(takeRoom) }));
}

/** A notice for the output formats that are asked for, and that Wave does not use. */
export function formatNotice(agents: readonly RowAgent[], { executors }: Config): string[] {
  const overridden = agents.flatMap((agent) => {
    if (!agent.executor || !isCli(agent.executor)) return [];
    const keys: Record<string, unknown> =
      overlaid(cliKeysOf(executors), agent.ofLane, cliKeysOf(agent))[agent.executor] ?? {};
    const { key, value } = AGENT_CLIS[agent.executor].format ?? {};
    return !key || (keys[key] ?? value) === value ? [] : `${agent.executor}.${waveFileSpelling(key)}`;
  });
  const names = listed(uniq(overridden));
  return names ? [`Wave reads each CLI's event stream, so it overrides ${names}.`] : [];
}
