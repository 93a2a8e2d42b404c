import { planWave } from '../../../adapters/sources/plan-wave.js';
import { describeProblem } from '../../../domain/base/errors.js';
import { defineCommand } from '../command.js';
import { ISSUE_FLAGS, LIMIT, READY_ONLY } from '../flags.js';
import { planJson, renderPlan } from '../render/plan.js';
import { showingSteps } from '../steps.js';
import { namedTasks } from '../tasks.js';
import { currentProject, progress } from '../terminal.js';

export const planCommand = defineCommand({
  usage: 'plan [tasks...]',
  flags: [...ISSUE_FLAGS, LIMIT, READY_ONLY],
  async run([words], { issues, ...flags }) {
    const [project, tasks] = [await currentProject(), namedTasks(words, issues)];
    const plan = await showingSteps('Reading the tasks', () => planWave(project, { ...flags, ...tasks }));
    for (const failure of plan.failures) progress(describeProblem(failure));
    return { json: planJson(plan), text: renderPlan(plan), exitCode: plan.failures.length > 0 ? 2 : 0 };
  },
});
