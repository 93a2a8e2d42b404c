import type { AgentRun } from '../../domain/agents/outcome.js';
import type { RoleName, RoleResults } from '../../domain/agents/results.js';
import { endRuns } from '../processes/end-runs.js';
import { keepAwake } from '../system/keep-awake.js';
import type { Workspace } from '../worktrees/place/place.js';
import type { AgentRequest } from './request.js';
import { runAgent } from './run-agent.js';

/** Watches an agent. When its row is withdrawn, it is ended and still watched, so that what it spent is counted. */
export async function watchAgent<Role extends RoleName>(
  request: AgentRequest<Role>,
  watch: Workspace['watch'],
): Promise<AgentRun<RoleResults[Role]>> {
  watch.signal.throwIfAborted();
  const detach = new AbortController();
  let ending: NodeJS.Timeout | undefined;
  const onAbort = (): void => {
    if (!watch.withdrawn?.()) detach.abort(watch.signal.reason);
    // Again and again, since the agent may be between two starts.
    else ending = setInterval(() => endRuns(request.dir).catch((error) => detach.abort(error)), 100);
  };
  watch.signal.addEventListener('abort', onAbort);
  const letSleep = keepAwake();
  try {
    return await runAgent(request, { heartbeat: watch.heartbeat, signal: detach.signal });
  } finally {
    letSleep();
    clearInterval(ending);
    watch.signal.removeEventListener('abort', onAbort);
  }
}
