import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { WaveError } from '../../domain/base/errors.js';
import type { Inbox } from '../../domain/views/documents/coordination.js';
import { loadJson, saveJson } from '../system/files.js';

/** Long enough for a Temporal worker to restart. */
const PATIENCE_SECONDS = 30;

/** A request with no post only asks for the inbox. */
export interface OutboxRequest {
  post?: object;
}

export interface OutboxReply {
  refusal: string | null;
  /** The id of the record that the post made or changed. */
  id: string | null;
  inbox: Inbox;
}

export const replyPath = (request: string): string => request.replace(/\.letter$/, '.reply');

/** Sends an agent's request to Wave and waits for the reply. Both are files, so this works in the sandbox. */
export async function sendToOutbox(outbox: string, request: OutboxRequest): Promise<OutboxReply> {
  const path = join(outbox, `${Date.now()}-${randomUUID()}.letter`);
  await saveJson(path, request);
  for (const deadline = Date.now() + PATIENCE_SECONDS * 1000; Date.now() < deadline; await sleep(50)) {
    const reply = await loadJson<OutboxReply>(replyPath(path));
    if (!reply) continue;
    await rm(replyPath(path));
    return reply;
  }
  throw new WaveError(
    `Wave does not answer just now.${request.post ? ' Your post is kept, and is delivered when it does.' : ' Try again later.'}`,
  );
}
