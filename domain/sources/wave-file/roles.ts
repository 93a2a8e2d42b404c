import { STAGES } from '../../task/stages.js';
import type { WaveAgent } from './read.js';
import { type LaneSettings, plainPath } from './settings.js';

export type WaveRole = Exclude<(typeof STAGES)[number], 'delivery'>;
export type AgentInRole = WaveAgent & { role: WaveRole };

/** The ways in which a wave file can give an agent a role. */
interface RoleCues {
  /** The names of the role's usual prompt files, as in `wave-<name>-role.md`. */
  names: string[];
  paths?: (string | undefined)[];
  id?: string;
  capability?: string;
}

function cuesOf({ roles }: LaneSettings): [WaveRole, RoleCues][] {
  return Object.entries({
    design: { names: ['design'], paths: [roles.designRolePromptPath], capability: 'design' },
    evaluation: { names: ['cont-eval'], paths: [roles.contEvalRolePromptPath], id: roles.contEvalAgentId ?? 'E0' },
    security: { names: ['security'], paths: [roles.securityRolePromptPath], capability: 'security-review' },
    infra: { names: ['infra'] },
    'deploy-verifier': { names: ['deploy-verifier'] },
    integration: {
      names: ['integration'],
      paths: [roles.integrationRolePromptPath],
      id: roles.integrationAgentId ?? 'A8',
    },
    documentation: {
      names: ['documentation'],
      paths: [roles.documentationRolePromptPath],
      id: roles.documentationAgentId ?? 'A9',
    },
    evaluator: {
      names: ['evaluator', 'cont-qa'],
      paths: [roles.evaluatorRolePromptPath, roles.contQaRolePromptPath],
      id: roles.contQaAgentId ?? roles.evaluatorAgentId ?? 'A0',
    },
  }) as [WaveRole, RoleCues][];
}

/** The roles that an agent's role prompts give it. */
export function promptedRoles({ rolePrompts }: WaveAgent, lane: LaneSettings): WaveRole[] {
  const isFor = ({ names, paths = [] }: RoleCues, path: string): boolean =>
    paths.some((own) => own && plainPath(own) === path) ||
    names.some((name) => `/${path}`.endsWith(`/wave-${name}-role.md`));
  return cuesOf(lane)
    .filter(([, cues]) => rolePrompts.some(({ value }) => isFor(cues, value)))
    .map(([role]) => role);
}

/** The agents with their roles, in the order in which they run. An id gives a role only if no role prompt does. */
export function assignRoles(agents: readonly WaveAgent[], lane: LaneSettings): AgentInRole[] {
  const taken = agents.flatMap((agent) => promptedRoles(agent, lane));
  const roleOf = (agent: WaveAgent): WaveRole =>
    promptedRoles(agent, lane).at(-1) ??
    cuesOf(lane).find(([role, { id }]) => id?.toLowerCase() === agent.id.toLowerCase() && !taken.includes(role))?.[0] ??
    cuesOf(lane).find(([, { capability }]) => capability && agent.capabilities.includes(capability))?.[0] ??
    'implementer';
  return agents
    .map((agent) => ({ ...agent, role: roleOf(agent) }))
    .sort((a, b) => STAGES.indexOf(a.role) - STAGES.indexOf(b.role));
}

/** The keys of `defaultExecutorByRole` that can mean this agent, the closest first. */
export function policyNames({ role, title, capabilities }: AgentInRole): string[] {
  const renamed = { evaluator: 'cont-qa', evaluation: 'cont-eval', 'deploy-verifier': 'deploy' };
  if (role !== 'implementer') return [role, ...(role in renamed ? [renamed[role as keyof typeof renamed]] : [])];
  const words = title.toLowerCase().split(/\W+/);
  const trade = ['infra', 'deploy', 'research'].find(
    (name) => words.includes(name) || capabilities.some((capability) => capability.startsWith(name)),
  );
  return [...(trade ? [trade] : []), 'implementation', role];
}
