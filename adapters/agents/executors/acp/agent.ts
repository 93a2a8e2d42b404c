import type { ModelReply } from '../../../../domain/agents/spending.js';
import type { Quirks } from '../../bridge/contract.js';
import type { AgentLaunch, Invocation, SessionSearch } from '../executor.js';
import type { HomeSources, SandboxHome } from '../sandbox-home.js';

/** What sets one agent of the Agent Client Protocol apart from the others. */
export interface AcpAgent {
  /** The arguments that make its program speak the protocol, with what else a start needs. */
  start(launch: AgentLaunch): { args: string[] } & Pick<Invocation, 'env' | 'files'>;
  /** `start` names the model. Otherwise it is chosen through the protocol. */
  namesModel?: true;
  quirks?: Quirks;
  home(sources: HomeSources): SandboxHome;
  /** For an agent that tells the protocol of its tokens only when a turn ends: the replies in its own files. */
  replies?(conversation: string, search: SessionSearch): ModelReply[];
  /** It reports a reply only after it has run that reply's commands. */
  countsLate?: true;
}
