import { join } from 'node:path';
import { isEqual, uniqWith } from 'es-toolkit';
import { z } from 'zod';
import type { Project } from '../../../adapters/project/project.js';
import { planWave, type WavePlan } from '../../../adapters/sources/plan-wave.js';
import { launcherFolder } from '../../../adapters/sources/wave-files/lanes.js';
import type { WaveFileSource } from '../../../adapters/sources/wave-files/read.js';
import { InputError, type Problem, UsageError } from '../../../domain/base/errors.js';
import { clip, listed } from '../../../domain/base/text.js';
import type { Config } from '../../../domain/config/config.js';
import { SANDBOXES } from '../../../domain/config/descriptors/codex.js';
import { overlaid } from '../../../domain/config/overlay.js';
import type { ConfigFile } from '../../../domain/sources/config-file.js';
import { defaultLane } from '../../../domain/sources/wave-file/settings.js';
import { checkAgents } from '../../preflight/preflight.js';
import { type LaneWave, laneStatus, openLane } from '../../read/lane-status.js';
import { refuseInsideRun } from '../../session/operator.js';
import { type DryRun, previewPlans } from '../dry-run.js';
import { attach, type Started, startWave } from '../wave.js';
import { beginCampaign, type CampaignOptions } from './campaign.js';

export interface LaunchOptions extends Omit<CampaignOptions, 'file' | 'issues'> {
  startWave?: number;
  endWave?: number;
  /** Codex's sandbox mode, for the agents that name no sandbox of their own. */
  codexSandbox?: string;
  /** False fetches no library docs. */
  context7?: boolean;
  /** Lands each wave before the next one starts. */
  land?: boolean;
}

function inRange(files: WaveFileSource[], { startWave = 0, endWave = Infinity }: LaunchOptions): WaveFileSource[] {
  const chosen = files.filter(({ number }) => number >= startWave && number <= endWave);
  const twin = chosen.find(({ number }, index) => chosen[index - 1]?.number === number);
  if (twin) throw new UsageError(`Two files have the number ${twin.number}. Rename ${twin.path}.`);
  if (chosen.length > 0) return chosen;
  const numbers = clip(listed(files.map(({ number }) => String(number))), 200);
  throw new UsageError(`No wave file lies between --start-wave and --end-wave. The lane has ${numbers}.`);
}

/** The flags become configuration, which is frozen at the start and so holds for every wave of a range. */
function withFlags(project: Project, { lane, codexSandbox, context7, executor }: LaunchOptions): Project {
  const sandbox = z.enum(SANDBOXES).optional().safeParse(codexSandbox);
  if (!sandbox.success) throw new UsageError(`--codex-sandbox must be ${listed(SANDBOXES, 'or')}.`);
  const name = lane ?? defaultLane(project.config);
  const config = overlaid<Partial<ConfigFile>>(
    project.config,
    sandbox.data && { lanes: { [name]: { executors: { codex: { sandbox: sandbox.data } } } } },
    context7 === false ? { context7: { enabled: false } } : undefined,
    // A smoke run's placeholders are never pushed, so its pull requests are files.
    executor === 'local' ? { host: { kind: 'local' } as Config['host'] } : undefined,
  );
  return { ...project, config: config as Config };
}

/** Reads every file before any wave starts, and gives all their faults at once. */
async function planAll(project: Project, files: WaveFileSource[], options: LaunchOptions): Promise<WavePlan[]> {
  const plans: WavePlan[] = [];
  const problems: Problem[] = [];
  for (const source of files) {
    const plan = await planWave(project, { ...options, source }).catch((error: unknown) => {
      if (!(error instanceof InputError)) throw error;
      return { failures: error.problems };
    });
    problems.push(...plan.failures);
    if ('rows' in plan) plans.push(plan);
  }
  if (problems.length > 0) throw new InputError(uniqWith(problems, isEqual));
  return plans;
}

/** Writes the prompts and command lines of a lane's waves. Needs no server. */
export async function dryRunLane(
  given: Project,
  options: LaunchOptions = {},
): Promise<Pick<DryRun, 'folder' | 'launches'> & { plans: WavePlan[] }> {
  const [lane, files] = await openLane(given, options);
  const project = withFlags(given, options);
  const range = inRange(files, options);
  const plans = await planAll(project, range, options);
  const folder = `${launcherFolder(lane)}/dry-run`;
  const named = plans.map((plan, index) => ({ name: `wave-${range[index]?.number}`, plan }));
  return { folder, plans, launches: await previewPlans(project, folder, named, options) };
}

/** Runs the lane's unfinished waves within the range, each on the one before. Null if none is left. */
export async function launchLane(given: Project, flags: LaunchOptions = {}): Promise<Started | null> {
  refuseInsideRun();
  if (flags.land && flags.executor === 'local')
    throw new UsageError('That would land placeholders. For a smoke run: wave launch --executor local');
  const [lane, files] = await openLane(given, flags);
  const options = { ...flags, lane: lane.name };
  const project = withFlags(given, options);
  const range = inRange(files, options);
  const { waves, campaign } = await laneStatus(project, options);
  if (campaign) return attach(project, campaign, options);

  const progressOf = (file: WaveFileSource): LaneWave => waves[files.indexOf(file)] as LaneWave;
  const pending = range.filter((file) => ['not-started', 'smoke-tested', 'open'].includes(progressOf(file).state));
  const [first, ...later] = pending;
  const done = range.filter((file) => !pending.includes(file)).map(({ number }) => String(number));
  if (first && done.length > 0) options.progress?.(`Already done, and not run again: wave ${listed(done)}.`);
  const earlier = waves.filter(({ number }) => number < (first?.number ?? Infinity));
  const before = earlier.findLast(({ state }) => state === 'delivered' || state === 'landed');
  const base = before?.state === 'delivered' && before.pr ? { head: before.pr.head, pr: before.pr.url } : null;
  const unlanded = earlier.find(({ state }) => state === 'delivered');
  if (unlanded && options.land)
    throw new UsageError(
      `Wave ${unlanded.number} is delivered, but has not landed. First run: wave land ${unlanded.wave}`,
    );
  if (!first) return null;

  const open = pending.find((file) => progressOf(file).state === 'open');
  const alone = (file: WaveFileSource): Promise<Started> =>
    startWave(project, { ...options, source: file, file: join(project.root, file.path) });
  if (open && later.length > 0)
    options.progress?.(`Wave ${open.number} is open. Once it is delivered, run this command again for the others.`);
  if (open) return alone(open);
  const plans = await planAll(project, pending, options);
  if (later.length === 0 && !base) return alone(first);

  const allRows = plans.flatMap(({ rows }) => rows);
  await checkAgents(project, allRows, options);
  const plan = plans[0] as WavePlan;
  const title = later.length > 0 ? `Waves ${first.number} to ${later.at(-1)?.number}: ${plan.title}` : plan.title;
  const notes = [
    ...(base ? [`It builds on wave ${before?.number}, which has not landed: ${base.pr}`] : []),
    ...later.map(({ path }) => `Then ${path}, on top of the wave before it.`),
  ];
  return beginCampaign(project, options, async () => ({
    plan: { ...plan, title },
    work: { kind: 'files' },
    pending: pending.map(({ path }) => path),
    land: options.land === true,
    base,
    notes,
  }));
}
