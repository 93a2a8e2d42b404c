import { join } from 'node:path';
import { configFor } from '../../domain/agents/choice.js';
import type { AgentChoice, Conversation } from '../../domain/agents/outcome.js';
import type { RoleName } from '../../domain/agents/results.js';
import { ROLES, resultJsonSchema } from '../../domain/agents/roles.js';
import type { Config } from '../../domain/config/config.js';
import type { Part } from '../../domain/task/part.js';
import type { AgentEnvironment } from '../worktrees/make/shell.js';
import type { AgentLaunch } from './executors/executor.js';

/** What a program finds at WAVE_TASK. */
export interface AgentTask {
  id: string;
  title: string;
  body: string;
  files: string[];
  criteria: string[];
  /** The paths of the task's pictures. */
  pictures?: string[];
  anchor: string;
  findings: string[];
  answers: { question: string; answer: string }[];
  /** For a row of a wave file or a war room: its role, and what it owes. */
  part?: Part;
}

export interface AgentRequest<Role extends RoleName = RoleName> extends AgentEnvironment {
  /** The run's folder and key, as an absolute path. Each start of the program gets a numbered folder in it. */
  dir: string;
  role: Role;
  choice: AgentChoice;
  config: Config;
  /** The user's checkout, where the configuration's files are. The default is `cwd`. */
  root?: string;
  brief: string;
  task: AgentTask;
  /** Folders outside `cwd` that the agent may read and write. */
  extraDirs: string[];
  /** Continues a conversation. Where that cannot be done, the agent starts afresh with `brief`. */
  resume?: { conversation: Conversation; message: string };
}

/** What one start is told, and in which conversation. */
export type StartPrompt = Pick<AgentLaunch, 'conversation' | 'tally' | 'prompt' | 'capUsd'>;

export function agentFile(dir: string, name: 'agent' | 'task' | 'schema' | 'result' | 'outcome' | 'interrupt'): string {
  return join(dir, `${name}.json`);
}

export function limitsOf({ config, choice }: AgentRequest): { minutes: number; stallMinutes: number; turns?: number } {
  const { minutes, stallMinutes, turns } = config.budget;
  return { minutes: choice.minutes ?? minutes, stallMinutes, turns: choice.turns ?? turns };
}

export function launchOf(request: AgentRequest, opening: StartPrompt): AgentLaunch {
  const { dir, role, choice, config, cwd, root = cwd, extraDirs } = request;
  return {
    ...opening,
    config: configFor(config, choice),
    dir,
    root,
    cwd,
    extraDirs,
    model: choice.model,
    role,
    access: ROLES[role].access,
    criteria: request.task.criteria,
    schema: resultJsonSchema(role),
    schemaFile: agentFile(dir, 'schema'),
    turns: limitsOf(request).turns,
  };
}
