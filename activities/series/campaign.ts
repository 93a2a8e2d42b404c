import { additionOf, planAddition } from '../../adapters/sources/plan-addition.js';
import { type PlanOptions, planWave } from '../../adapters/sources/plan-wave.js';
import { clip } from '../../domain/base/text.js';
import { type CampaignInput, readySet } from '../../domain/series/campaign.js';
import type { SeriesWave } from '../../domain/wave/input.js';
import type { Addition } from '../../domain/wave/signals.js';
import { withRows } from '../../history/journals/spine.js';
import { handOff } from '../../history/waves/handoff.js';
import { claimsOf, findWave, readSpines } from '../../history/waves/registry.js';
import type { HostContext } from '../common/context.js';
import { nextWaveOf, projectOf } from '../common/next-wave.js';

export type NextWave =
  | { kind: 'wave'; wave: SeriesWave; rows: string[] }
  /** Only rows outside the lease are left. */
  | { kind: 'unleased'; rows: { id: string; title: string }[] }
  /** `stuck` says why leased rows cannot run. */
  | { kind: 'none'; stuck: string[] };

/** The rows that join a wave must fit in one signal. The rest join when the wave next settles. */
const MOST_JOINING = 50;

/** Reads the source again, and works out the next wave on the default branch as it is now. */
export async function planNextWave(context: HostContext, campaign: CampaignInput): Promise<NextWave> {
  const project = projectOf(context, campaign);
  const { work, lease } = campaign;
  const { executor } = campaign.settings.flags;
  const { lane } = campaign.identity;
  const waveOf = async (rows: string[], options: PlanOptions): Promise<NextWave> => ({
    kind: 'wave',
    rows,
    wave: await nextWaveOf(project, await planWave(project, options), campaign),
  });
  if (work.kind === 'files') {
    const [path] = lease.pending;
    return path ? waveOf([path], { file: `${project.root}/${path}`, lane, executor }) : { kind: 'none', stuck: [] };
  }
  const claims = claimsOf(await readSpines(context.client, project, 'open'));
  const options = { source: work.source, issues: work.issues, claims };
  const all = await planWave(project, options);
  const only = readySet(all.rows, lease);
  if (only.length > 0) return waveOf(only, { ...options, only });

  const unleased = all.rows.filter(({ id }) => !lease.pending.includes(id) && !lease.taken.includes(id));
  if (unleased.length > 0)
    return { kind: 'unleased', rows: unleased.map(({ id, title }) => ({ id, title: clip(title, 60) })) };
  const stuck = [
    ...all.leftOut,
    ...all.rows.map(({ id, waitsOn }) => ({ id, why: `it waits on ${waitsOn.join(', ')}` })),
  ].filter(({ id }) => lease.pending.includes(id));
  return { kind: 'none', stuck: stuck.slice(0, 20).map(({ id, why }) => clip(`${id}: ${why}`, 200)) };
}

/** The leased rows whose blockers have landed, to join a wave that waits for a person. */
export async function planJoining(
  context: HostContext,
  campaign: CampaignInput,
  wave: string,
): Promise<Addition | null> {
  const { work, lease } = campaign;
  const project = projectOf(context, campaign);
  const open = await readSpines(context.client, project, 'open');
  const spine = open.find((other) => other.wave.name === wave);
  if (!spine || work.kind !== 'rows') return null;
  const options = { source: work.source, issues: work.issues, claims: claimsOf(open) };
  const all = await planAddition(project, spine, options);
  const ungated = all.rows.filter(({ gate }) => gate === null);
  const only = readySet(ungated, lease).slice(0, MOST_JOINING);
  if (only.length === 0) return null;
  const plan = await planAddition(project, spine, { ...options, only });
  return plan.failures.length > 0 ? null : additionOf(project, wave, plan);
}

export async function handOffWave(context: HostContext, campaign: CampaignInput, wave: string): Promise<void> {
  const { client } = context;
  const project = projectOf(context, campaign);
  const spine = await withRows(client, await findWave(client, project, wave));
  await handOff(client, project, spine, campaign.work.kind === 'rows' ? campaign.work.issues : undefined);
}
