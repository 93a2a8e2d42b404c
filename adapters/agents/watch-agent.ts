import type { AgentRun } from '../../domain/agents/outcome.js';
import type { RoleName, RoleResults } from '../../domain/agents/results.js';
import { endRuns } from '../processes/end-runs.js';
import { keepAwake } from '../system/keep-awake.js';
import type { Workspace } from '../worktrees/place/place.js';
import type { AgentRequest } from './request.js';
import { runAgent } from './run-agent.js';

/** Runs an agent for an activity. A withdrawn row's agent is ended but still watched, so that its cost is counted. */
export async function watchAgent<Role extends RoleName>(
  request: AgentRequest<Role>,
  watch: Workspace['watch'],
): Promise<AgentRun<RoleResults[Role]>> {
  watch.signal.throwIfAborted();
  const detach = new AbortController();
  let ending: NodeJS.Timeout | undefined;
  const onAbort = (): void => {
    if (!watch.withdrawn?.()) detach.abort(watch.signal.reason);
    // Ending is repeated, since the agent may be between two starts.
    else ending = setInterval(() => endRuns(request.dir).catch((error) => detach.abort(error)), 100);
  };
  watch.signal.addEventListener('abort', onAbort);
  const letSleep = keepAwake();
  try {
    return await runAgent(request, { ...watch, signal: detach.signal });
  } finally {
    letSleep();
    clearInterval(ending);
    watch.signal.removeEventListener('abort', onAbort);
  }
}
