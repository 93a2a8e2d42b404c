import type { IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import { UsageError } from '../../domain/errors.js';

const MOST_BODY_BYTES = 200_000;

export async function bodyOf(request: IncomingMessage): Promise<unknown> {
  if (!(Number(request.headers['content-length']) <= MOST_BODY_BYTES))
    throw new UsageError(`A request must state its length, of at most ${MOST_BODY_BYTES / 1000} KB.`);
  return json(request).catch(() => Promise.reject(new UsageError('The request is not JSON.')));
}
