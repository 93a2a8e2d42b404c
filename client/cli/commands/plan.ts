import { planWave } from '../../../adapters/sources/plan-wave.js';
import { describeProblem } from '../../../domain/base/errors.js';
import type { Narrowing } from '../../../domain/sources/wave-plan.js';
import type { Call, Outcome } from '../command.js';
import { planJson, renderPlan } from '../render/plan.js';
import { namedTasks } from '../tasks.js';
import { currentProject, progress } from '../terminal.js';

export async function run({
  args,
  options: { issues, ...flags },
}: Call<Narrowing & { issues?: string }>): Promise<Outcome> {
  const plan = await planWave(await currentProject(), { ...flags, ...namedTasks(args, issues) });
  for (const failure of plan.failures) progress(describeProblem(failure));
  return { json: planJson(plan), text: renderPlan(plan), exitCode: plan.failures.length > 0 ? 2 : 0 };
}
