import type { Client } from '@temporalio/client';
import type { Project } from '../../../adapters/project/project.js';
import { planWave, type WavePlan } from '../../../adapters/sources/plan-wave.js';
import { UsageError } from '../../../domain/base/errors.js';
import { count } from '../../../domain/base/text.js';
import type { CampaignInput } from '../../../domain/series/campaign.js';
import { claimsOf, readSpines } from '../../../history/waves/registry.js';
import { defaultName, requireRunnable } from '../intent.js';
import { preflight, type StartOptions } from '../statement.js';
import { checkInput, type Started } from '../wave.js';
import { type CheckedSeries, startSeries } from './start.js';

export interface CampaignOptions extends Omit<StartOptions, 'limit' | 'readyOnly' | 'land' | 'context'> {
  maxWaves?: number;
}

/** What a campaign is to run. `plan` is what the preflight checks and the statement shows. */
interface CampaignPlan extends Pick<CampaignInput, 'work' | 'base'> {
  plan: WavePlan;
  pending: string[];
  land: boolean;
  notes: string[];
}

async function checkCampaign(
  project: Project,
  options: CampaignOptions,
  { plan, work, base, pending, land, notes }: CampaignPlan,
): Promise<CheckedSeries<CampaignInput>> {
  const { maxWaves = null } = options;
  const { statement: checked, trial } = await preflight(project, plan, { ...options, land });
  const limit = maxWaves ? [`It ends after ${count(maxWaves, 'wave')}.`] : [];
  const { config, flags } = checked.settings;
  return {
    statement: { ...checked, notes: [...notes, ...limit, ...checked.notes] },
    trial,
    input: { work, lease: { pending, taken: [] }, settings: { config, flags }, maxWaves, base, asking: [] },
  };
}

/** Starts a campaign of what `planCampaign` gives, or attaches to the one that the lane has. */
export function beginCampaign(
  project: Project,
  options: CampaignOptions,
  planCampaign: (client: Client | null) => Promise<CampaignPlan>,
): Promise<Started> {
  return startSeries<CampaignInput>(project, options, {
    kind: 'campaign',
    lane: options.lane ?? 'main',
    name: options.name,
    async propose(client) {
      const planned = await planCampaign(client);
      requireRunnable(planned.plan);
      return { usualName: defaultName(planned.plan), check: () => checkCampaign(project, options, planned) };
    },
  });
}

/** Runs a plan or issues wave after wave, landing each, until none is left. `waitForWave` follows it by its name. */
export async function startCampaign(project: Project, options: CampaignOptions = {}): Promise<Started> {
  await checkInput(project, options);
  return beginCampaign(project, options, async (client) => {
    const claims = client ? claimsOf(await readSpines(client, project, 'open')) : [];
    const plan = await planWave(project, { ...options, claims, whole: true });
    if (plan.source.kind === 'wave-file')
      throw new UsageError(`That is a wave file. To run and land its lane: wave autonomous --lane ${plan.source.lane}`);
    return {
      plan,
      work: { kind: 'rows', source: plan.source, issues: options.issues },
      pending: plan.rows.map(({ id }) => id),
      land: true,
      base: null,
      notes: [
        'It runs these rows wave after wave, and no others: a row that appears later needs a new yes.',
        'Each wave starts from the default branch as it is by then.',
      ],
    };
  });
}
