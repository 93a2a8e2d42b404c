import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { howToPrice } from '../../domain/agents/billing.js';
import { chooseAgents } from '../../domain/agents/choice.js';
import type { AgentChoice } from '../../domain/agents/outcome.js';
import type { PlannerResult } from '../../domain/agents/results.js';
import { isKnown } from '../../domain/agents/spending.js';
import { UsageError, WaveError } from '../../domain/base/errors.js';
import { bullets } from '../../domain/base/markdown.js';
import { plannerBrief } from '../../domain/briefs/planner.js';
import type { Settings } from '../../domain/task/settings.js';
import { defaultBranch } from '../project/default-branch.js';
import type { Project } from '../project/project.js';
import { sha256 } from '../system/digest.js';
import { releasePorts } from '../system/port-ranges.js';
import { agentEnvironment } from '../worktrees/make/shell.js';
import { ensureWorktree, removeWorktree } from '../worktrees/make/worktrees.js';
import { placeOf } from '../worktrees/place/place.js';
import { baseTip } from '../worktrees/place/remote.js';
import { briefText } from './brief-text.js';
import { whyUnlimited } from './preflight.js';
import { watchAgent } from './watch-agent.js';

export interface PlannerRequest {
  subject: Parameters<typeof plannerBrief>[0];
  flags: Pick<Settings['flags'], 'executor' | 'model' | 'budgetUsd'>;
  /** The faults that keep the drafted rows from running. */
  faultsOf(result: PlannerResult): string[];
  signal: AbortSignal;
}

function overBudget(costUsd: number | null, choice: AgentChoice): WaveError {
  const cause =
    costUsd === null
      ? `The budget does not know what the planner has cost. ${howToPrice(choice)}`
      : `The planner has spent the budget ($${costUsd.toFixed(2)}). Raise budget.usd, or the --budget-usd of \`wave start\`.`;
  return new WaveError(`${cause} Nothing was written.`);
}

function allowanceAfter(
  costUsd: number | null,
  budgetUsd: number | undefined,
  choice: AgentChoice,
): number | undefined {
  if (budgetUsd === undefined) return undefined;
  if (costUsd === null || costUsd >= budgetUsd) throw overBudget(costUsd, choice);
  return budgetUsd - costUsd;
}

/**
 * Has an agent draft rows, and sends faulty drafts back once. The run is named after its input, so the same
 * command again, with `--yes` or after a crash, pays nothing.
 */
export async function runPlanner(
  { root, config }: Project,
  { subject, flags, faultsOf, signal }: PlannerRequest,
): Promise<{ result: PlannerResult; costUsd: number | null }> {
  const [choice] = chooseAgents({ config, role: 'planner', row: { tier: 'heavy' }, flags }) as [AgentChoice];
  const budgetUsd = flags.budgetUsd ?? config.budget.usd ?? undefined;
  const refusal = budgetUsd !== undefined && (await whyUnlimited(choice, config, process.env));
  if (refusal) throw new UsageError(refusal);
  const anchor = await baseTip({ place: { root }, config }, await defaultBranch(root, config));
  const input = JSON.stringify([subject, anchor, choice]);
  const ref = { wave: 'prepare', run: sha256(input).slice(0, 8), row: 'planner' };
  const place = placeOf(root, ref);
  const watch = { signal, tethered: true, withdrawn: () => true };
  const body = 'goal' in subject ? subject.goal : JSON.stringify(subject.issues);
  const criteria = 'goal' in subject ? [] : subject.issues.map(({ id }) => id);

  let [findings, costUsd, drafted] = [[] as string[], 0 as number | null, false];
  try {
    const probe = await ensureWorktree({ place, config }, place.probe, { commit: anchor });
    const environment = await agentEnvironment({ ref, place, config }, probe, 'planner');
    for (const iteration of ['1', '2']) {
      const allowanceUsd = allowanceAfter(costUsd, budgetUsd, choice);
      const request = {
        dir: join(place.runs, iteration),
        role: 'planner' as const,
        choice: { ...choice, allowanceUsd },
        config,
        root,
        ...environment,
        brief: await briefText(root, config, 'planner', plannerBrief(subject, findings, config)),
        task: { id: 'planner', title: 'Draft rows', body, files: [], criteria, anchor, findings, answers: [] },
        env: { ...environment.env, WAVE_ITERATION: iteration },
        extraDirs: [place.scratch],
      };
      const { end, usage, interrupted } = await watchAgent(request, watch);
      costUsd = costUsd !== null && isKnown(usage) ? costUsd + (usage.costUsd ?? 0) : null;
      if (interrupted) throw overBudget(costUsd, choice);
      if (end.kind !== 'result') throw new WaveError(`The planner gave no drafts: ${end.cause}`);
      if (end.result.tooVague?.length)
        throw new UsageError(
          `The planner needs to know more, so nothing was written:\n${bullets(end.result.tooVague)}`,
        );
      findings = faultsOf(end.result);
      drafted = findings.length === 0;
      if (drafted) return { result: end.result, costUsd };
    }
    throw new WaveError(`The planner's drafts twice failed readiness, so nothing was written:\n${findings.join('\n')}`);
  } finally {
    await removeWorktree(root, place.probe);
    await releasePorts(place.dir);
    // The run's folder is its cache, so a failure that was kept would be the answer for ever.
    if (!drafted) await rm(dirname(place.dir), { recursive: true, force: true });
  }
}
