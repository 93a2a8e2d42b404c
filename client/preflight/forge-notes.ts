import type { Forge } from '../../adapters/hosted/forge/forge.js';
import { hasCiFiles } from '../../adapters/project/folder.js';
import type { Project } from '../../adapters/project/project.js';

/** Runs the forge's preflight, and returns what a landing there will meet. */
export async function forgeNotes(
  { root, config }: Pick<Project, 'root' | 'config'>,
  forge: Forge,
  base: string,
): Promise<string[]> {
  const { mergeMethod } = config.host;
  const notes = await forge.preflight(base, mergeMethod === 'auto' ? undefined : mergeMethod);
  if (config.host.ci === 'none' || (await hasCiFiles(root))) return notes;
  return [
    ...notes,
    'No file here sets up CI, and a landing waits for its report. If there is none, set host.ci to "none".',
  ];
}
