import { resolve } from 'node:path';
import { configFor } from '../../domain/agents/choice.js';
import type { AgentChoice } from '../../domain/agents/outcome.js';
import { messageOf } from '../../domain/base/errors.js';
import { listed } from '../../domain/base/text.js';
import type { Config } from '../../domain/config/config.js';
import { EXECUTOR_IDS, isExecutor } from '../../domain/config/descriptors/clis.js';
import { isOnPath, pathFolders } from '../system/path.js';
import { EXECUTORS } from './executors/index.js';

/** Null when the executor's program is there; otherwise the fault and its fix. Nothing is run. */
export async function checkExecutor(choice: AgentChoice, config: Config, root: string): Promise<string | null> {
  const name = choice.executor;
  if (!isExecutor(name)) return `"${name}" is not an executor. Use ${listed(EXECUTOR_IDS, 'or')}.`;
  const { program: programOf, remedy, check } = EXECUTORS[name];
  const program = programOf(configFor(config, choice));
  if (!program) return `The ${name} executor has no command. ${remedy}`;
  try {
    check?.(configFor(config, choice), root);
  } catch (error) {
    return messageOf(error);
  }

  const isPath = program.includes('/');
  const folders = pathFolders().map((folder) => resolve(root, folder));
  if (isOnPath(isPath ? resolve(root, program) : program, folders)) return null;
  return `The ${name} executor needs "${program}", which is not ${isPath ? 'an executable file' : 'on PATH'}. ${remedy}`;
}
