// Fetches the pictures in a task, outside the sandbox: an agent can reach neither the tracker nor the user's checkout.

import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { unescape as decoded } from 'node:querystring';
import { uniq } from 'es-toolkit';
import { messageOf, WaveError } from '../../domain/base/errors.js';
import { picturesIn } from '../../domain/base/markdown-tree.js';
import { leftOutPicture, MOST_PICTURES, pictureType, TOO_MANY } from '../../domain/base/pictures.js';
import { count } from '../../domain/base/text.js';
import type { StoreConfig } from '../../domain/config/store.js';
import type { RowText, SourceRef } from '../../domain/task/plan-row.js';
import { isHosted } from '../../domain/task/plan-row.js';
import { downloadPicture } from '../hosted/http/download.js';
import { openTracker } from '../hosted/open.js';
import { readPictureFile } from '../project/pictures.js';
import { shortDigest } from '../system/digest.js';
import { saveText } from '../system/files.js';
import { redact } from '../system/secrets/secrets.js';
import { pathWithin } from '../system/untrusted-files.js';
import { findIssueFile } from './issue-folder.js';

export interface TaskPicture {
  /** As the task has it. */
  address: string;
  type: string;
  bytes: Buffer;
}

export interface PictureRequest {
  root: string;
  source: SourceRef;
  row: string;
  /** A folder of Wave's own, in which a download is kept for the row's later runs. */
  cache: string;
}

async function fromTracker({ row, cache }: PictureRequest, store: StoreConfig, address: string): Promise<Buffer> {
  const kept = join(cache, shortDigest(address));
  if (existsSync(kept)) return readFile(kept);
  const download = await (await openTracker(store)).locatePicture(row, address);
  if (!download) throw new WaveError("it is not among the issue's uploads to the tracker");
  const bytes = await downloadPicture(download);
  // A page that asks for a login is not kept.
  pictureType(bytes);
  await saveText(kept, bytes);
  return bytes;
}

/** The file that holds the task, from the repository's root. */
async function fileOf({ root, source, row }: PictureRequest): Promise<string> {
  if (source.kind === 'issues') return findIssueFile(root, source.store, row);
  return 'path' in source ? source.path : 'the command line';
}

async function fromFile(request: PictureRequest, address: string): Promise<Buffer> {
  const { root } = request;
  const file = resolve(root, await fileOf(request));
  if (/^([a-z][a-z\d+.-]*:|\/\/)/i.test(address)) throw new WaveError("a task's file can only show files beside it");
  // A plan outside the repository may show the files in its own folder.
  const folder = pathWithin(root, file) === null ? dirname(file) : root;
  const path = decoded(address.replace(/[?#].*/, '')).replaceAll('\\', '/');
  return readPictureFile(folder, join(path.startsWith('/') ? folder : dirname(file), path));
}

/** The task's pictures, and a remark for each that could not be had. */
export async function fetchPictures(
  request: PictureRequest,
  text: RowText,
): Promise<{ pictures: TaskPicture[]; notices: string[] }> {
  const { source } = request;
  const addresses = uniq([...picturesIn(text.body), ...(text.pictures ?? [])]);
  const [pictures, notices]: [TaskPicture[], string[]] = [[], []];
  for (const address of addresses.slice(0, MOST_PICTURES)) {
    try {
      const bytes = await (isHosted(source) ? fromTracker(request, source.store, address) : fromFile(request, address));
      pictures.push({ address, bytes, type: pictureType(bytes) });
    } catch (error) {
      notices.push(redact(leftOutPicture(address, messageOf((error as Error).cause ?? error))));
    }
  }
  const more = addresses.length - MOST_PICTURES;
  if (more > 0) notices.push(`${count(more, 'further picture was', 'further pictures were')} left out: ${TOO_MANY}.`);
  return { pictures, notices };
}
