import type { Project } from '../../adapters/project/project.js';
import { planWave, type WavePlan } from '../../adapters/sources/plan-wave.js';
import { whyUnpriced } from '../../domain/agents/billing.js';
import { chooseAgents } from '../../domain/agents/choice.js';
import type { Settings } from '../../domain/signals.js';
import { refuseIf } from '../requests.js';

/** A watch's rows are not known ahead, so one of each tier stands in for them. */
export async function samplePlan(project: Project): Promise<WavePlan> {
  const plan = await planWave(project, { sentences: ['An ordinary issue', 'A heavy issue'] });
  return { ...plan, rows: plan.rows.map((row, index) => (index ? { ...row, tier: 'heavy' } : row)) };
}

/** Refuses an agent, or a fallback, whose spending a daily budget could not count. */
export function requirePrices({ config }: Project, { rows }: WavePlan, flags: Settings['flags']): void {
  const roles = ['worker', 'reviewer'] as const;
  const choices = roles.flatMap((role) => rows.flatMap((row) => chooseAgents({ config, role, row, flags })));
  refuseIf(whyUnpriced(choices, config));
}
