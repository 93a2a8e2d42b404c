import { join } from 'node:path';
import type { RowSpec } from '../../../domain/task/plan-row.js';
import { endRuns } from '../../processes/runner.js';
import { once } from '../../system/files.js';
import { releasePorts } from '../../system/port-ranges.js';
import type { Workspace } from '../place/place.js';
import { saveWork } from './saving.js';
import { findWorktree, releaseWorktree, removeWorktree } from './worktrees.js';

/** Ends the row's processes, saves what is uncommitted, and only then removes its worktrees. */
export async function putAway(workspace: Workspace, spec: RowSpec, branch: string): Promise<string | null> {
  const { root, dir, runs, worktree, probe } = workspace.place;
  await endRuns(runs);
  const { saved } = await once(join(dir, 'retired.json'), async () => {
    const found = await findWorktree(workspace, worktree, { branch });
    return { saved: found && (await saveWork(workspace, spec, found)) };
  });
  await removeWorktree(root, probe);
  await releaseWorktree(root, worktree);
  await releasePorts(dir);
  return saved;
}
