import { openSource } from '../../adapters/sources/index.js';
import type { Workspace } from '../../adapters/worktrees/place/place.js';
import { clearAway } from './clear-away.js';
import { commitRecord, type Finishing } from './record.js';

/** All of a landed row's last steps, where its source and its repository are this checkout's files. */
export async function finishLocally(workspace: Workspace, request: Finishing): Promise<string | null> {
  await openSource(workspace.place.root, request.source).complete(workspace.ref.row, request.completion);
  await commitRecord(workspace, request);
  return clearAway(workspace, request);
}
