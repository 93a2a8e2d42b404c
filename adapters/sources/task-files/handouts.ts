import { createHash } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Handout, ListedTask } from '../../../domain/sources/task-files/task.js';
import type { TaskFileRef } from '../../../domain/task/plan-row.js';
import { checkoutHome } from '../../system/checkout-identity.js';
import { shortDigest } from '../../system/digest.js';
import { loadJson, saveJson } from '../../system/files.js';

// A task file has no room for what a row was given or for its stop, and the user may edit it before the row lands.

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

type Worded = Pick<ListedTask, 'title' | 'text'>;

const stopPath = (root: string, ref: TaskFileRef, row: string): string => `${handoutPath(root, ref, row)}.stopped`;
const wordingOf = ({ title, text }: Worded): string => shortDigest([title, text]);

/** Notes what a plan shows as STOPPED. With no task, the row goes on or was parked. */
export const saveStop = (root: string, ref: TaskFileRef, row: string, task: Worded | null): Promise<void> =>
  task ? saveJson(stopPath(root, ref, row), wordingOf(task)) : rm(stopPath(root, ref, row), { force: true });

/** Whether the task's row has stopped or was abandoned, and nobody has edited the task since. */
export const isStopped = async (root: string, ref: TaskFileRef, row: string, task: Worded): Promise<boolean> =>
  (await loadJson(stopPath(root, ref, row))) === wordingOf(task);
