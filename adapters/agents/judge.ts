import { classifyFault } from '../../domain/agents/faults.js';
import type { AgentEnd } from '../../domain/agents/outcome.js';
import type { RoleName, RoleResults } from '../../domain/agents/results.js';
import { ROLES, readResult } from '../../domain/agents/roles.js';
import { printable, tail } from '../../domain/base/text.js';
import { descriptorOf, speaksAcp } from '../../domain/config/descriptors/clis.js';
import { outputLines } from '../processes/output.js';
import { executorNamed } from './executors/index.js';
import { type AgentRequest, limitsOf } from './request.js';
import type { EndedStart } from './start-agent.js';
import { narrate } from './transcript.js';

/** How a start ended. All but `final` may lead to another start. */
export type Judgment<Result> =
  | { kind: 'died' }
  | { kind: 'no-result'; fault: string }
  /** The CLI gave up before the model answered, and not for a limit or a login. */
  | { kind: 'not-begun'; end: AgentEnd<Result> }
  | { kind: 'clashed'; end: AgentEnd<Result> }
  | { kind: 'final'; end: AgentEnd<Result> };

const QUOTED_CHARACTERS = 1500;

export async function judgeStart<Role extends RoleName>(
  request: AgentRequest<Role>,
  start: EndedStart,
): Promise<Judgment<RoleResults[Role]>> {
  const final = (end: AgentEnd<RoleResults[Role]>): Judgment<RoleResults[Role]> => ({ kind: 'final', end });
  const name = request.choice.executor;
  const { stream, remedy } = executorNamed(name);
  const { end } = start;
  if (end.kind === 'unstartable') return final({ kind: 'unavailable', cause: `${end.cause}. ${remedy}` });

  // An oversize result is no failure, or the agent would be run again and write as much again.
  if (start.oversize)
    return final({
      kind: 'unavailable',
      cause: `${name} finished, but ${start.oversize}. Its edits are kept. Have it write less, then retry.`,
    });

  const clean = end.kind === 'exited' && end.exitCode === 0;
  // Markers from an agent that did not finish are no result.
  const said = clean && ROLES[request.role].markers ? narrate(request.dir, await outputLines(start.dir)) : [];
  const read = readResult(request.role, start.answer, request.task.criteria, said);
  // A finished answer is paid for, whatever became of the process afterwards.
  if ('result' in read && (clean || stream || end.kind === 'died')) return final({ kind: 'result', ...read });
  if (end.kind === 'died') return { kind: 'died' };

  const fault = start.fault && classifyFault(start.fault, Date.now());
  if (fault?.kind === 'limited') return final({ ...fault, cause: `${name}: ${fault.cause}` });
  if (fault?.kind === 'unavailable') {
    return final({ ...fault, cause: `${name} was refused: ${fault.cause}\n${loginAdvice(name)}` });
  }

  const { minutes, stallMinutes } = limitsOf(request);
  switch (end.kind) {
    case 'stalled':
      return final({ kind: 'stalled', cause: `${name} printed nothing for ${stallMinutes} min (budget.stallMinutes)` });
    case 'timed-out':
      return final({ kind: 'stalled', cause: `${name} did not finish in ${minutes} min (budget.minutes)` });
    case 'ended':
      return final({ kind: 'failed', cause: `${name} was ended before it finished` });
    case 'exited': {
      if ('fault' in read && !fault && clean) return { kind: 'no-result', fault: read.fault };
      if ('fault' in read && !fault && start.total) return { kind: 'no-result', fault: 'it did not fit the schema' };
      const said = fault?.cause ?? (await plainOutput(start.dir, Boolean(stream)));
      // The bridge exits with 1 for whatever went wrong in the dialogue.
      const how = speaksAcp(name) && end.exitCode === 1 ? 'stopped' : `exited with ${end.exitCode}`;
      const cause = `${name} ${how}${said && `: ${said}`}`;
      if (start.progressed) return final({ kind: 'failed', cause });
      if (stream?.clash?.test(said)) return { kind: 'clashed', end: { kind: 'unavailable', cause } };
      // With no conversation either, the CLI refused its arguments or its own configuration.
      return { kind: 'not-begun', end: { kind: start.conversation ? 'failed' : 'unavailable', cause } };
    }
  }
}

function loginAdvice(name: string): string {
  const own = `In the sandbox it gets only what executors.acp.${name} lists as its env, files and network.`;
  const advice = descriptorOf(name)?.acp?.toLogIn ?? (speaksAcp(name) ? own : '');
  return `Check its login, credit and model. ${advice}`.trim();
}

async function plainOutput(dir: string, hasEvents: boolean): Promise<string> {
  const lines = await outputLines(dir, 2 ** 20);
  const plain = hasEvents ? lines.filter((line) => !line.startsWith('{')) : lines;
  return tail(printable(plain.join('\n')).trim(), QUOTED_CHARACTERS);
}
