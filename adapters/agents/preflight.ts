import { access, constants, stat } from 'node:fs/promises';
import { delimiter, resolve } from 'node:path';
import { configFor } from '../../domain/agents/choice.js';
import type { AgentChoice } from '../../domain/agents/outcome.js';
import { messageOf } from '../../domain/base/errors.js';
import { listed } from '../../domain/base/text.js';
import type { Config } from '../../domain/config/config.js';
import { EXECUTOR_IDS, isExecutor } from '../../domain/config/descriptors/clis.js';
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
  const folders = isPath ? [''] : (process.env.PATH ?? '').split(delimiter);
  const found = await Promise.all(folders.map((folder) => isExecutable(resolve(root, folder, program))));
  if (found.includes(true)) return null;
  return `The ${name} executor needs "${program}", which is not ${isPath ? 'an executable file' : 'on PATH'}. ${remedy}`;
}

async function isExecutable(path: string): Promise<boolean> {
  try {
    await access(path, constants.X_OK);
    return (await stat(path)).isFile();
  } catch {
    return false;
  }
}
