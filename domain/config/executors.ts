import { z } from 'zod';
import { listed } from '../base/text.js';
import { TextList } from '../base/text-list.js';
import { CliKeys, shapeByCli } from './cli-keys.js';
import { AGENT_CLIS, EXECUTOR_IDS, isBuiltIn } from './descriptors/clis.js';

const text = z.string().min(1);
const price = z.number().nonnegative();

export const ModelTiers = z
  .object({
    standard: text.optional().describe('The model for ordinary rows. "default" is the agent CLI\'s own choice'),
    heavy: text.optional().describe('The model for rows of the heavy tier'),
  })
  .meta({ id: 'modelTiers' });

const Prices = z
  .object({
    input: price.describe('US dollars per million input tokens'),
    cachedInput: price.optional().describe('Per million input tokens read from the cache. The default is `input`'),
    output: price.describe('Per million output tokens'),
  })
  .meta({ id: 'prices' });
export type Prices = z.infer<typeof Prices>;

const models = ModelTiers.optional().describe("This executor's models. They outrank the top-level `models`");

const CliConfig = z.object({
  args: z.array(z.string()).optional().describe("More arguments, added to Wave's own"),
  models,
  prices: z
    .record(text, Prices)
    .optional()
    .describe("By model name. They outrank the CLI's own figure and the bundled table"),
});
export type CliConfig = z.infer<typeof CliConfig> & { model?: string | null };

const command = z.array(z.string()).min(1).describe('The program and its arguments. No shell reads them');

const AcpAgent = CliConfig.omit({ args: true }).extend({
  command,
  network: z.array(text).optional().describe('The hosts that it may reach from the sandbox, such as that of its model'),
  env: z.array(text).optional().describe('The names of the variables that it gets in the sandbox, such as its key'),
  files: z
    .array(
      z
        .string()
        .regex(/^~(\/(?!\.\.?(\/|$))[^/]+)+\/?$/, 'must be a path below your home, such as "~/.agent/auth.json"'),
    )
    .optional()
    .describe('The files and folders of your home that it gets in the sandbox, such as its login'),
  model: text.optional().describe('The model for a tier that `models` does not name'),
});

/** A name is also a folder's, and is read from wave files without regard to case. */
const AcpAgents = z.record(text, AcpAgent).superRefine((agents, context) => {
  for (const name of Object.keys(agents)) {
    const refuse = (message: string): void => context.addIssue({ code: 'custom', path: [name], message });
    if (isBuiltIn(name)) refuse(`must have another name, since ${name} is built in`);
    else if (!/^[a-z][a-z\d_-]{0,39}$/.test(name))
      refuse('must have a name of at most 40 lower-case letters, digits, "-" and "_"');
  }
});

export const Profile = z
  .object({
    id: text.nullish().describe('The executor'),
    model: text.nullish(),
    fallbacks: TextList.optional().describe('Replaces `executors.fallbacks`'),
    retryPolicy: z.enum(['sticky', 'fallback-allowed']).optional().describe('A sticky agent has no fallbacks'),
    allowFallbackOnRetry: z.boolean().optional().describe('Outranks `retryPolicy`'),
    tags: TextList.optional().describe('Labels for people; they change nothing'),
    budget: z
      .object({ minutes: z.number().positive().nullish(), turns: z.int().positive().nullish() })
      .nullish()
      .describe('Replaces `budget.minutes` and `budget.turns`'),
    ...CliKeys.shape,
  })
  .meta({ id: 'profile' });
export type Profile = z.infer<typeof Profile>;

/** A row's own choice of agent. */
export const RowAgent = z
  .object({
    executor: z.string(),
    profile: z.string(),
    model: z.string(),
    fallbacks: z.array(z.string()),
    tags: z.array(z.string()),
    minutes: z.number(),
    turns: z.int(),
    ...CliKeys.shape,
    /** The keys of the row's lane. Unlike the row's own keys, these apply to its Reviewer too. */
    ofLane: CliKeys,
  })
  .partial();
export type RowAgent = z.infer<typeof RowAgent>;

export const ExecutorsConfig = z.object({
  default: text
    .optional()
    .describe(`The executor for every role: ${listed([...EXECUTOR_IDS, 'a name in `acp`'], 'or')}`),
  reviewer: text.optional().describe('The executor for Reviewers, if it is another'),
  fallbacks: z.array(text).optional().describe('Executors to move to, in order, when one meets a rate or usage limit'),
  profiles: z.record(text, Profile).optional().describe('Named choices of executor and model that a row can ask for'),
  ...shapeByCli<typeof CliConfig.shape>((keys, cli) => CliConfig.extend(keys.shape).describe(AGENT_CLIS[cli].title)),
  acp: AcpAgents.optional().describe('Other agents that speak the Agent Client Protocol, by names of your choice'),
  custom: z.object({ command, models }).optional().describe('Your own program as the agent'),
});
export type ExecutorsConfig = z.infer<typeof ExecutorsConfig>;

export const executorNames = ({ acp = {} }: ExecutorsConfig): string[] => [...EXECUTOR_IDS, ...Object.keys(acp)];

/** The commands of the user's own agents, which may be scripts of the repository. */
export const ownAgentCommands = ({ custom, acp = {} }: ExecutorsConfig): string[][] =>
  [custom, ...Object.values(acp)].flatMap((agent) => (agent ? [agent.command] : []));

/** Where an executor's own settings are in wave.config.json. */
export const settingsKey = (name: string): string => `executors.${isBuiltIn(name) ? '' : 'acp.'}${name}`;

/** What to write in place of a name that is no executor's. */
export const executorAdvice = (executors: ExecutorsConfig): string =>
  `Use ${listed(executorNames(executors), 'or')}, or describe another agent in executors.acp.`;
