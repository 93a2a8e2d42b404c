import { keptPicturePath } from '../../adapters/project/pictures.js';
import type { Project } from '../../adapters/project/project.js';
import { shownWorktree } from '../../adapters/worktrees/commit/taken-worktree.js';
import { placeOf } from '../../adapters/worktrees/place/place.js';
import type { ProofPicture } from '../../domain/row/proof-pictures.js';
import { type RowStory, storyOf } from '../../domain/views/story.js';
import type { Spine, SpineRow } from '../../domain/wave/spine.js';
import { readRow, withRows } from '../../history/journals/spine.js';
import { findRow, findWave } from '../../history/waves/registry.js';
import { withServer } from '../session/service.js';

export interface ShownRow extends RowStory {
  /** Null while the row has no worktree on this machine, or only one that will be lent to other rows. */
  worktree: string | null;
  /** `path` is null for a picture that is not on this machine. */
  pictures: (ProofPicture & { path: string | null })[];
}

/** All that is needed to decide about a row. */
export function showRow(project: Project, name: string | undefined, id: string): Promise<ShownRow> {
  return withServer(project, async (client) => {
    const spine = await withRows(client, await findWave(client, project, name, id));
    const { spec } = findRow(spine, id);
    const place = placeOf(project.root, { wave: spine.wave.name, run: spine.run, row: spec.id });
    const story = storyOf(spine, spec.id);
    const pictures = story.pictures.map((picture) => ({
      ...picture,
      path: keptPicturePath(project.root, story.wave, picture),
    }));
    return { ...story, pictures, worktree: await shownWorktree(place) };
  });
}

/** Finds a row by the id that a person typed, and reads its history. The wave's other rows are not read. */
export function readNamedRow(
  project: Project,
  name: string | undefined,
  id: string,
  checkWave: (spine: Spine) => void = () => {},
): Promise<{ spine: Spine; row: SpineRow }> {
  return withServer(project, async (client) => {
    const spine = await findWave(client, project, name, id);
    checkWave(spine);
    return { spine, row: await readRow(client, spine, findRow(spine, id).spec) };
  });
}
