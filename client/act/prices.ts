import type { Project } from '../../adapters/project/project.js';
import { planWave, type WavePlan } from '../../adapters/sources/plan-wave.js';
import type { SeriesRecord } from '../../domain/series/state.js';
import { checkAgents } from '../preflight/preflight.js';
import { wavesOf } from '../read/series.js';
import { withSession } from '../session/service.js';

/** A watch's rows are not known ahead, so one of each tier stands in for them. */
export async function samplePlan(project: Project): Promise<WavePlan> {
  const plan = await planWave(project, { sentences: ['An ordinary issue', 'A heavy issue'] });
  return { ...plan, rows: plan.rows.map((row, index) => (index ? { ...row, tier: 'heavy' } : row)) };
}

/** Refuses an agent, or a fallback, that a series' budget could not limit. */
export async function requirePrices(project: Project, series: SeriesRecord, given?: number): Promise<void> {
  const budgetUsd = given ?? series.state.budgetUsd;
  if (budgetUsd === null) return;
  const plan = series.order
    ? await samplePlan(project)
    : (await withSession(project, { need: 'server' }, ({ client }) => wavesOf(client, project, series))).at(-1)?.plan;
  await checkAgents(project, plan?.rows ?? [], { ...series.flags, budgetUsd });
}
