import { createHash } from 'node:crypto';
import { join } from 'node:path';
import type { Handout } from '../../../domain/sources/task-files/task.js';
import type { TaskFileRef } from '../../../domain/task/plan-row.js';
import { checkoutHome } from '../../system/checkout-identity.js';
import { loadJson, saveJson } from '../../system/files.js';

// A task file has no room for what a row was given, and the user may edit it before the row lands.

function handoutPath(root: string, { path, tag }: TaskFileRef, row: string): string {
  const key = createHash('sha256')
    .update(JSON.stringify([path, tag, row]))
    .digest('hex');
  return join(checkoutHome(root), 'handouts', `${key.slice(0, 32)}.json`);
}

export const loadHandout = (root: string, ref: TaskFileRef, row: string): Promise<Handout | null> =>
  loadJson<Handout>(handoutPath(root, ref, row));

export const saveHandout = (root: string, ref: TaskFileRef, row: string, handout: Handout): Promise<void> =>
  saveJson(handoutPath(root, ref, row), handout);
