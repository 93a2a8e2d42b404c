import type { Project } from '../../adapters/project/project.js';
import { NAME_PATTERN } from '../../domain/base/ids.js';
import { archivedHistories } from '../../history/archive/archive.js';
import { fetchHistories, type Histories } from '../../history/journals/histories.js';
import { findWave } from '../../history/waves/registry.js';
import { withSession } from './service.js';

/** Of an open wave or an archived one, which needs no server. With no name, the one open wave. */
export async function historiesOf(project: Project, name?: string): Promise<Histories> {
  const archived = name && NAME_PATTERN.test(name) && (await archivedHistories(project.root, name));
  if (archived) return archived;
  return withSession(project, { need: 'server' }, async ({ client }) => {
    const { wave } = await findWave(client, project, name);
    return fetchHistories(client, wave.project, wave.name);
  });
}
