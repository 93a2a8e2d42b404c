// The configuration: the engine's keys of wave.config.json, with their defaults and the descriptions that editors show.
// A wave stores the configuration when it starts, so later edits to the file do not reach it. An agent CLI or a hosted
// service adds its keys through its descriptor. The keys that only wave files use are in sources/wave-file/settings.ts,
// and sources/config-file.ts reads the file with both sets. After changing a key, run `npm run schema`.

import { z } from 'zod';
import { NAME_PATTERN } from '../base/ids.js';
import { CI_FILES, CI_PARTS } from './ci-files.js';
import { DeliveryConfig } from './delivery.js';
import { ExecutorsConfig, ModelTiers } from './executors.js';
import { StoreConfig } from './store.js';

export const CONFIG_FILE = 'wave.config.json';

const text = z.string().min(1);
const texts = z.array(text);
const minutes = z.number().positive();

const VerifyCommand = z.object({
  command: text.describe('A shell command. It passes when it exits with 0'),
  cwd: text.optional().describe("The folder to run it in, from the repository's root"),
});
type VerifyCommand = z.infer<typeof VerifyCommand>;

const VerifyProfile = z.object({
  name: text.default('checks').describe('Shown beside its results'),
  appliesTo: texts.default(['**']).describe('Globs. The profile runs when a row changes a file that one matches'),
  commands: z.array(z.union([text.transform((command): VerifyCommand => ({ command })), VerifyCommand])),
});

const SharedFile = z.object({
  path: text.describe('A path or glob'),
  regenerate: text.optional().describe('A shell command that makes the file again, for a merge conflict in it'),
  merge: z.literal('union').optional().describe("union settles a conflict by keeping both sides' lines"),
});

export const Config = z.object({
  project: z
    .string()
    .regex(NAME_PATTERN, 'must be a name of up to 80 ASCII letters and digits, with ".", "-" or "_" between them')
    .optional()
    .describe("Starts every workflow id. The default is the folder's name and a hash of its path"),
  defaultBranch: text.optional().describe('The branch that rows start from. The default is asked of git'),
  parallel: z.int().positive().default(4).describe('How many rows are at work at once'),
  store: StoreConfig.prefault({}).describe('The issue tracker'),
  host: DeliveryConfig.prefault({}).describe('Where pull requests go'),
  executors: ExecutorsConfig.prefault({}).describe('The programs that run agents'),
  models: ModelTiers.prefault({}).describe("The model for each tier. A row's risk and worker kind choose the tier"),
  worktree: z
    .object({
      setup: texts.default([]).describe('Shell commands to run in each new worktree, such as "npm ci"'),
      copy: texts.default([]).describe('Ignored files to copy from your checkout. They are never committed'),
      reuse: z
        .boolean()
        .optional()
        .describe('Run the set-up once, and give each row a copy. Default: on if the set-up only installs'),
      setupInputs: texts
        .optional()
        .describe('With reuse: files whose change calls for a new set-up, besides manifests and those that it reads'),
    })
    .prefault({})
    .describe("How a row's worktree is prepared"),
  verify: z
    .object({
      profiles: z.array(VerifyProfile).default([]).describe('Checks, by the files that call for them'),
      merge: texts
        .optional()
        .describe(
          'Commands to run on the merged tree before a row lands. Default: its checks, and those of the rows landed before it',
        ),
      batch: z.int().positive().optional().describe('The most rows that land on one check. Default: all'),
      whenMoved: z
        .enum(['recheck', 'land'])
        .optional()
        .describe('land lets checked rows land over new commits that touch none of their files, and checks afterwards'),
      serial: z.boolean().default(false).describe("Run one row's checks at a time"),
      minutes: minutes.default(30).describe('The time limit of one set-up command or check'),
    })
    .prefault({})
    .describe("The checks that Wave runs on each row's commit"),
  review: z
    .object({
      control: z
        .enum(['trust', 'risky', 'always', 'never'])
        .default('trust')
        .describe('Which approvals are tested with a planted defect: of trustPaths, also of heavy rows, all or none'),
      trustPaths: texts
        .default(['**/{auth,security,permissions,migrations,deploy}/**', ...CI_FILES, ...CI_PARTS])
        .describe('Globs of the files whose review must be trustworthy'),
      protected: texts.default([]).describe('Paths that a row may not change unasked, beside the built-in ones'),
      proveTests: z
        .boolean()
        .default(true)
        .describe("Run a row's new tests without its change, and its change against the old tests"),
      testFiles: texts.optional().describe('Globs of the test files. Default: the usual names'),
    })
    .prefault({})
    .describe("How a row's change, its tests and its Reviewer are judged"),
  sandbox: z
    .object({
      enabled: z.boolean().default(true).describe("Contain everything that runs the repository's code"),
      network: z
        .array(
          z
            .string()
            .regex(
              /^(\*\.)?[\w.-]+(:\d+)?$/,
              'Give a host with no scheme or path, such as api.example.com, *.example.com or localhost:5432',
            ),
        )
        .default([])
        .describe('Further hosts that may be reached'),
      read: texts.default([]).describe('Further paths that may be read'),
      write: texts.default([]).describe('Further paths that may be written'),
      hide: texts.default([]).describe('Further paths that may not be read'),
      env: texts.default([]).describe('Further environment variables to pass in'),
    })
    .prefault({})
    .describe("What agents, set-up, checks and hooks can reach. Each list adds to Wave's defaults"),
  plan: z
    .object({
      path: text.optional().describe('The plan document to use when none is named'),
      readyCommand: text.optional().describe('A shell command that prints the ready ids, in place of the computed set'),
      kickoff: text.optional().describe("The path of a template for the Worker's brief"),
    })
    .prefault({})
    .describe("A plan document's settings"),
  handoff: z
    .object({
      branch: text.default('factory-artifacts').describe('The orphan branch that holds the handoffs'),
      arch_files: texts.default([]).describe('Architecture files that every agent of the next wave reads'),
      state_pointer: text.optional().describe("The file that holds the project's state"),
    })
    .prefault({})
    .describe('What one wave hands to the next'),
  capabilityRouting: z
    .object({
      preferredAgents: z.record(z.string(), texts).default({}).describe('For each capability, the agents to ask first'),
    })
    .prefault({})
    .describe('Who gets a request that is sent to a capability'),
  git: z
    .object({ minutes: minutes.default(5).describe('The time limit of one git command, with its hooks and signing') })
    .prefault({})
    .describe('How git is run'),
  budget: z
    .object({
      usd: z.number().positive().optional().describe('Its agents are ended once a wave has cost this much'),
      minutes: minutes.default(60).describe('The time limit of one agent run'),
      stallMinutes: minutes.default(15).describe('An agent that is silent for this long is ended'),
      turns: z.int().positive().optional().describe('The most turns in one agent run'),
      backoffMinutes: minutes
        .default(1)
        .describe('The first wait after a rate limit that names no reset time. It doubles each time'),
    })
    .prefault({})
    .describe('Limits on money and time'),
  notify: z
    .object({
      command: texts.min(1).optional().describe('A program and its arguments'),
      url: z.url('must be a URL').optional().describe('A webhook'),
    })
    .optional()
    .describe('Told of each stop, limit and crash, and when a wave settles'),
  humanWorkers: texts.default([]).describe('More worker kinds that hold a row for a person, as HITL-required does'),
  sharedFiles: z
    .array(z.union([text, SharedFile]))
    .default([])
    .describe('Files that any row may change without a conflict, beside the lock files'),
  briefs: z
    .record(
      z.string(),
      z.object({
        append: text.optional().describe("Text to add to the role's brief"),
        template: text.optional().describe('The path of a template that replaces the brief'),
      }),
    )
    .default({})
    .describe('Changes to the briefs, by role'),
});
export type Config = z.infer<typeof Config>;

/** The schema for a configuration in a signal. Keys that only a source's reader knows, such as `lanes`, are kept. */
export const SentConfig: z.ZodType<Config> = Config.loose();
