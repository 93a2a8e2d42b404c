import { uniq } from 'es-toolkit';
import { z } from 'zod';
import { TextList } from '../../base/text-list.js';
import { CliKeys } from '../../config/cli-keys.js';
import type { Config } from '../../config/config.js';
import { ExecutorsConfig } from '../../config/executors.js';
import { overlaid } from '../../config/overlay.js';

const text = z.string().min(1);
const fromWave = (what: string): z.ZodInt => z.int().nonnegative().describe(`From this wave on, ${what}`);

const Paths = z
  .object({
    docsDir: text.describe('The default is docs, and docs/<lane> for a lane other than the default one'),
    stateRoot: text.describe('Where a dry run writes. The default is .tmp'),
    context7BundleIndexPath: text.describe('The default is docs/context7/bundles.json'),
    componentCutoverMatrixJsonPath: text.describe('The default is component-cutover-matrix.json in the plans folder'),
    componentCutoverMatrixDocPath: text.describe('The same matrix for people to read'),
  })
  .partial();

const Roles = z
  .object({
    rolePromptDir: text.describe('The folder that role prompts must lie in'),
    evaluatorAgentId: text.describe('The default is A0'),
    contQaAgentId: text.describe('Another name for evaluatorAgentId'),
    contEvalAgentId: text.describe('The evaluation agent. The default is E0'),
    integrationAgentId: text.describe('The default is A8'),
    documentationAgentId: text.describe('The default is A9'),
    evaluatorRolePromptPath: text,
    contQaRolePromptPath: text,
    contEvalRolePromptPath: text,
    integrationRolePromptPath: text,
    documentationRolePromptPath: text,
    securityRolePromptPath: text,
    designRolePromptPath: text,
  })
  .partial()
  .meta({ id: 'roles' });

const Validation = z
  .object({
    requiredPromptReferences: TextList.describe("Paths that every agent's prompt must name"),
    requireDocumentationStewardFromWave: fromWave('a documentation steward owns the shared plan docs'),
    requireIntegrationStewardFromWave: fromWave('there is an integration steward'),
    requireContext7DeclarationsFromWave: fromWave('the wave and each agent state a Context7 scope'),
    requireExitContractsFromWave: fromWave('each implementer has an exit contract'),
    requireComponentPromotionsFromWave: fromWave('a wave with implementers promotes a component'),
    requireAgentComponentsFromWave: fromWave('each implementer names its components'),
  })
  .partial()
  .meta({ id: 'validation' });

const RuntimePolicy = z
  .object({
    runtimeMixTargets: z.record(text, z.int().nonnegative()).describe('The most agents per executor in a wave'),
    defaultExecutorByRole: z.record(text, text).describe('For an agent that names no executor'),
    fallbackExecutorOrder: TextList.describe('For an agent that names no fallbacks'),
  })
  .partial();

const sharedPlanDocs = z.array(text).describe('Files that only the documentation steward may own');

const LaneConfig = z
  .object({
    ...Paths.shape,
    ...RuntimePolicy.shape,
    plansDir: text.describe('The default is plans in the docs folder'),
    wavesDir: text.describe('The default is waves in the plans folder'),
    sharedPlanDocs,
    roles: Roles,
    validation: Validation,
    runtimePolicy: RuntimePolicy,
    executors: ExecutorsConfig.pick({ default: true, profiles: true }).extend(CliKeys.shape),
  })
  .partial();
type LaneConfig = z.infer<typeof LaneConfig>;

/** The keys of wave.config.json that only wave files use. They are wave-orchestration's, and keep its names. */
export const WaveFileSettings = z
  .object({
    defaultLane: text.describe('The lane of the wave files in docs/plans/waves. The default is main'),
    repoMode: text.describe("With any value but single-repo, the default lane's docs are in docs/<lane> too"),
    paths: Paths.describe('Where the files that go with wave files are'),
    roles: Roles.describe("The ids and role prompts by which a wave file's closing roles are known"),
    sharedPlanDocs,
    validation: Validation.describe('What a wave file must hold'),
    lanes: z.record(text, LaneConfig).describe("Each lane's folders, policy and changes to these settings"),
    context7: z
      .object({
        enabled: z.boolean().describe('With false, nothing is fetched'),
        url: z.url('must be a URL').describe("The API's address. The default is https://context7.com/api/v2"),
      })
      .partial()
      .describe('Library docs that are fetched for the agents of a wave file'),
  })
  .partial();
type WaveFileSettings = z.infer<typeof WaveFileSettings>;

/** The wave files' keys in a configuration. They were validated with the file, and are stored along with the rest. */
export const waveFileSettings = (config: Config): WaveFileSettings => config as WaveFileSettings;

/** A lane, with every default applied. Paths are from the repository's root. */
export interface LaneSettings {
  name: string;
  wavesDir: string;
  stateRoot: string;
  matrixPath: string;
  matrixDocPath: string;
  bundlesPath: string;
  sharedPlanDocs: string[];
  roles: z.infer<typeof Roles>;
  validation: z.infer<typeof Validation>;
  policy: z.infer<typeof RuntimePolicy>;
  /** The lane's changes to the top-level `executors`. */
  executors: NonNullable<LaneConfig['executors']>;
}

export const plainPath = (path: string): string =>
  path
    .split(/[\\/]/)
    .filter((name, index) => name !== '.' && (name !== '' || index === 0))
    .join('/');

export const defaultLane = (config: Config): string => waveFileSettings(config).defaultLane ?? 'main';

export function resolveLane(config: Config, name: string = defaultLane(config)): LaneSettings {
  const settings = waveFileSettings(config);
  const own: LaneConfig = new Map(Object.entries(settings.lanes ?? {})).get(name) ?? {};
  const paths = { ...settings.paths, ...own };
  const docs = settings.paths?.docsDir ?? 'docs';
  const isAtTop = name === defaultLane(config) && (settings.repoMode ?? 'single-repo') === 'single-repo';
  const plans = own.plansDir ?? `${own.docsDir ?? (isAtTop ? docs : `${docs}/${name}`)}/plans`;
  return {
    name,
    wavesDir: plainPath(own.wavesDir ?? `${plans}/waves`),
    stateRoot: plainPath(paths.stateRoot ?? '.tmp'),
    matrixPath: plainPath(paths.componentCutoverMatrixJsonPath ?? `${plans}/component-cutover-matrix.json`),
    matrixDocPath: plainPath(paths.componentCutoverMatrixDocPath ?? `${plans}/component-cutover-matrix.md`),
    bundlesPath: plainPath(paths.context7BundleIndexPath ?? 'docs/context7/bundles.json'),
    sharedPlanDocs: (own.sharedPlanDocs ?? settings.sharedPlanDocs ?? []).map(plainPath),
    roles: overlaid(settings.roles, own.roles),
    validation: { ...settings.validation, ...own.validation },
    policy: { ...own.runtimePolicy, ...RuntimePolicy.parse(own) },
    executors: own.executors ?? {},
  };
}

export const laneNames = (config: Config): string[] =>
  uniq([defaultLane(config), ...Object.keys(waveFileSettings(config).lanes ?? {})]);

/** The lane whose folder holds a file, configured or not. Failing that, the default one. */
export function laneOfFile(config: Config, path: string): LaneSettings {
  const folders = path.split('/').slice(0, -1);
  const lanes = [...laneNames(config), ...folders.slice(-3, -2)].map((name) => resolveLane(config, name));
  return lanes.find(({ wavesDir }) => wavesDir === folders.join('/')) ?? resolveLane(config);
}
