import { ApplicationFailure, condition } from '@temporalio/workflow';
import type { AgentCall } from '../../activities/types.js';
import { chooseAgents } from '../../domain/agents/choice.js';
import type { AgentChoice } from '../../domain/agents/outcome.js';
import type { RoleName } from '../../domain/agents/results.js';
import { messageOf } from '../../domain/base/errors.js';
import { clip } from '../../domain/base/text.js';
import { hasOutwaited, limitEnd, resumptionOf } from '../../domain/briefs/reruns.js';
import type { RowAgentRun } from '../../domain/row/entries.js';
import { openRun, type Run } from '../../domain/row/ledger.js';
import type { FinalEnd } from '../../domain/row/routes.js';
import { updateOf } from '../../domain/wave/row-update.js';
import type { RowRun } from './row-run.js';

/** The role's first choice of agent, then its fallbacks. */
export function agentsFor(row: RowRun, role: RoleName): [AgentChoice, ...AgentChoice[]] {
  const { config, flags } = row.settings;
  try {
    return chooseAgents({ config, role, row: row.spec, flags, decided: row.record.overrides.executors[role] }) as [
      AgentChoice,
    ];
  } catch (error) {
    throw ApplicationFailure.nonRetryable(messageOf(error));
  }
}

/** Whether a person has taken the row, or has said something that the Worker must hear before any Reviewer runs. */
const isCalledAway = ({ record }: RowRun, role: RoleName): boolean =>
  record.taking || (record.unheard && role === 'reviewer');

/** The first agent that is not at a limit, waiting for one if need be. Null if none may start by then. */
async function awaitAgent(row: RowRun, role: RoleName, choices: AgentChoice[]): Promise<AgentChoice | null> {
  const { slot } = row;
  const freeAt = ({ executor }: AgentChoice): number => slot.limits[executor] ?? 0;
  const mayStart = (): boolean => slot.mayStartAgent(row.record) && !isCalledAway(row, role);
  while (mayStart()) {
    const free = choices.find((choice) => freeAt(choice) <= Date.now());
    if (free) return free;
    const soonest = choices.reduce((a, b) => (freeAt(b) < freeAt(a) ? b : a));
    const until = freeAt(soonest);
    row.write({ type: 'waiting', wait: { on: 'limit', executor: soonest.executor, until } });
    await condition(() => !mayStart() || freeAt(soonest) !== until, until - Date.now());
    row.write({ type: 'waiting', wait: null });
  }
  return null;
}

async function startRun(row: RowRun, role: RoleName): Promise<Pick<Run, 'key' | 'agent'> | null> {
  const choices = agentsFor(row, role);
  const choice = await awaitAgent(row, role, choices);
  if (!choice) return null;
  const allowanceUsd = row.slot.allowanceUsd(row.record);
  const agent = allowanceUsd === undefined ? choice : { ...choice, allowanceUsd };
  const key = `${row.record.runs.length + 1}-${role}-${row.record.round.number}`;
  row.write({ type: 'run-started', key, role, agent, fallback: choice !== choices[0] });
  return { key, agent };
}

/** Runs an agent to its end, through any rate limits. Null means that the step is still to do, in a later turn. */
export async function runAgent<Result>(
  row: RowRun,
  role: RoleName,
  watch: (call: AgentCall) => Promise<RowAgentRun<Result>>,
): Promise<FinalEnd<Result> | null> {
  for (;;) {
    // A run that is still open, as after an upgrade, is attached to by its key and not paid for again.
    const run = openRun(row.record) ?? (isCalledAway(row, role) ? null : await startRun(row, role));
    if (!run) return null;
    const { key, agent } = run;
    const call = { key, agent, resume: resumptionOf(row.record, role), iteration: row.record.round.number };
    const { end, interrupted, ...account } = await watch(call);
    // A result that arrived just before the interruption is dropped too, since it takes no account of what was said.
    if (interrupted || row.record.unheard || row.record.taking) {
      row.write({ type: 'run-ended', end: 'interrupted', cause: null, ...account });
      continue;
    }
    const cause = end.kind === 'result' ? null : clip(end.cause, 2000);
    row.write({ type: 'run-ended', end: end.kind, cause, ...account });
    if (end.kind !== 'limited') return end;
    if (hasOutwaited(row.record, Date.now()))
      return { kind: 'unavailable', cause: `it has been at a limit for a day: ${cause}` };

    const until = limitEnd(row.record, end.resetsAt, row.settings.config.budget.backoffMinutes, Date.now());
    row.slot.limits = { ...row.slot.limits, [agent.executor]: until };
    await row.tellWave({ ...updateOf(row.record, { [agent.executor]: until }), phase: 'working' });
  }
}
