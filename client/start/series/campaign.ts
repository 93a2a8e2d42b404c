import type { Project } from '../../../adapters/project/project.js';
import { planWave, type WavePlan } from '../../../adapters/sources/plan-wave.js';
import { UsageError } from '../../../domain/base/errors.js';
import { count } from '../../../domain/base/text.js';
import type { CampaignInput } from '../../../domain/series/campaign.js';
import { claimsOf, readSpines } from '../../../history/waves/registry.js';
import { withSession } from '../../session/service.js';
import { defaultName, requireRunnable } from '../intent.js';
import { attach, checkInput, preflight, type Started, type StartOptions } from '../wave.js';
import { claimSeries, startSeries } from './start.js';

export interface CampaignOptions extends Omit<StartOptions, 'limit' | 'readyOnly' | 'land' | 'context'> {
  maxWaves?: number;
}

/** What a campaign is to run. `plan` is what the preflight checks and the statement shows. */
interface Charter extends Pick<CampaignInput, 'work'> {
  plan: WavePlan;
  pending: string[];
  land: boolean;
  /** A delivered wave that the first one builds on. */
  base?: CampaignInput['base'];
  notes: string[];
}

/** States the lease, and starts the campaign. On a lane that has one, it attaches to that. */
export async function beginCampaign(
  project: Project,
  options: CampaignOptions,
  draw: (claims: ReturnType<typeof claimsOf>) => Promise<Charter>,
): Promise<Started> {
  const { progress, lane = 'main', maxWaves = null } = options;
  const drawn: { charter?: Charter } = {};
  const { name } = await withSession(project, { need: 'server', progress }, ({ client }) =>
    claimSeries(client, project, { ...options, kind: 'campaign', lane }, async () => {
      drawn.charter = await draw(claimsOf(await readSpines(client, project, 'open')));
      requireRunnable(drawn.charter.plan);
      return defaultName(drawn.charter.plan);
    }),
  );
  const { charter } = drawn;
  if (!charter) return attach(project, name, options);

  const { plan, work, pending, land } = charter;
  const checked = await preflight(project, plan, { ...options, land });
  const limit = maxWaves ? [`It ends after ${count(maxWaves, 'wave')}.`] : [];
  const statement = { ...checked, name, first: false, notes: [...charter.notes, ...limit, ...checked.notes] };
  const { config, flags } = checked.settings;
  return startSeries(
    project,
    { kind: 'campaign', lane, statement },
    options,
    (identity, state): CampaignInput => ({
      identity,
      work,
      lease: { pending, taken: [] },
      settings: { config, flags },
      maxWaves,
      base: charter.base ?? null,
      asking: [],
      state,
    }),
  );
}

/** Runs a plan or issues wave after wave, landing each, until none is left. `waitForWave` follows it by its name. */
export async function startCampaign(project: Project, options: CampaignOptions = {}): Promise<Started> {
  await checkInput(project, options);
  return beginCampaign(project, options, async (claims) => {
    const plan = await planWave(project, { ...options, claims, whole: true });
    if (plan.source.kind === 'wave-file')
      throw new UsageError(`That is a wave file. To run and land its lane: wave autonomous --lane ${plan.source.lane}`);
    return {
      plan,
      work: { kind: 'rows', source: plan.source, issues: options.issues },
      pending: plan.rows.map(({ id }) => id),
      land: true,
      notes: ['It runs these rows wave after wave, and no others: a row that appears later needs a new yes.'],
    };
  });
}
