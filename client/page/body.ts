import type { IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import { UsageError } from '../../domain/base/errors.js';

const MOST_BODY_BYTES = 200_000;

export async function bodyOf(request: IncomingMessage): Promise<unknown> {
  const bytes = Number(request.headers['content-length']);
  if (Number.isNaN(bytes)) throw new UsageError('A request must state its length.');
  if (bytes > MOST_BODY_BYTES) throw new UsageError(`That is over ${MOST_BODY_BYTES / 1000} KB of text. Shorten it.`);
  return json(request).catch(() => Promise.reject(new UsageError('The request is not JSON.')));
}
