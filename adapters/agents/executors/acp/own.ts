import type { Executor } from '../executor.js';
import { variablesNamed } from '../sandbox-home.js';
import type { AcpAgent } from './agent.js';
import { acpExecutor } from './executor.js';
import { wholeHome } from './whole-home.js';

/** An agent that the user describes in `executors.acp`. */
export function ownAcp(name: string): Executor {
  const agent: AcpAgent = {
    start: () => ({ args: [] }),
    home(sources) {
      const { network = [], env = [], files = [] } = sources.config.executors.acp?.[name] ?? {};
      const home = wholeHome(
        sources,
        files.map((path) => path.replace(/^~\/|\/$/g, '')),
      );
      return { ...home, env: { ...variablesNamed(sources.env, env), ...home.env }, hosts: network };
    },
  };
  const remedy = `Set executors.acp.${name}.command in wave.config.json to the program and its arguments.`;
  return acpExecutor(agent, (config) => config.executors.acp?.[name]?.command ?? [], remedy);
}
