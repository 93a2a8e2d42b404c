import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { findRoot, type Project } from '../../adapters/project/project.js';
import { CONFIG_FILE } from '../../domain/config/file.js';
import { refuseInsideRun } from '../session/operator.js';
import type { DraftOptions } from '../start/intent.js';
import { currentProject, isInteractive, progress } from './terminal.js';

/**
 * The project, after `wave init` if it has no configuration. A script that starts a file or issues keeps the defaults,
 * on which it may rely.
 */
export async function configuredProject(
  { sentences, label, milestone }: DraftOptions,
  { yes, goal }: { yes?: boolean; goal?: string },
): Promise<Project> {
  const mayWrite = isInteractive() || (yes && (sentences ?? label ?? milestone ?? goal) !== undefined);
  if (mayWrite && !existsSync(join(await findRoot(), CONFIG_FILE))) {
    refuseInsideRun();
    const [{ initProject }, { renderFindings }] = await Promise.all([
      import('../setup/init.js'),
      import('./commands/init.js'),
    ]);
    const result = await initProject({ adoptExisting: true, progress });
    progress(`Wrote ${CONFIG_FILE} in ${result.root}.\n\n${renderFindings(result)}\n`);
  }
  return currentProject();
}
