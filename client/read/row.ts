import type { Project } from '../../adapters/project/project.js';
import { shownWorktree } from '../../adapters/worktrees/commit/taken-worktree.js';
import { placeOf } from '../../adapters/worktrees/place/place.js';
import { type RowStory, storyOf } from '../../domain/views/story.js';
import { withRows } from '../../history/journals/spine.js';
import { findRow, findWave } from '../../history/waves/registry.js';
import { withSession } from '../session/service.js';

export interface ShownRow extends RowStory {
  /** Null while it has none on this machine, or one that will be lent to other rows. */
  worktree: string | null;
}

/** All that is needed to decide about a row. */
export function showRow(project: Project, name: string | undefined, id: string): Promise<ShownRow> {
  return withSession(project, { need: 'server' }, async ({ client }) => {
    const spine = await withRows(client, await findWave(client, project, name, id));
    const { spec } = findRow(spine, id);
    const place = placeOf(project.root, { wave: spine.wave.name, run: spine.run, row: spec.id });
    return { ...storyOf(spine, spec.id), worktree: await shownWorktree(place) };
  });
}
