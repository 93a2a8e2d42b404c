// What the review page and the Web UI share: a server on loopback, which answers only those who have its token.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { UsageError } from '../../domain/base/errors.js';

const MOST_BODY_BYTES = 200_000;

export interface HttpReply {
  status: number;
  headers: Record<string, string>;
  body: string | Buffer;
}

interface LocalServerOptions {
  /** With 0, any port that is free. */
  port: number;
  signal: AbortSignal;
  onListening: (origin: string) => void;
  /** Must not reject. `left` aborts when the browser stops waiting. */
  replyTo: (request: IncomingMessage, left: AbortSignal) => Promise<HttpReply>;
}

/** Serves until the signal aborts. */
export async function serveOnLoopback({ port, signal, onListening, replyTo }: LocalServerOptions): Promise<void> {
  const server = createServer(async (request, response) => {
    const left = new AbortController();
    response.once('close', () => left.abort());
    const { status, headers, body } = await replyTo(request, left.signal);
    response.writeHead(status, { 'cache-control': 'no-store', 'x-content-type-options': 'nosniff', ...headers });
    response.end(body);
  });
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening').catch((error) => {
      if (port === 0) throw error;
      throw new UsageError(`Port ${port} cannot be used (${error.code}). Leave --port out to take a free one.`);
    });
    onListening(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
    if (!signal.aborted) await once(signal, 'abort');
  } finally {
    server.close();
    server.closeAllConnections();
  }
}

export const newToken = (): string => randomBytes(24).toString('base64url');

/** False for a request that another site has made the browser send. */
export function isSameOrigin({ method, headers }: IncomingMessage): boolean {
  // A site can point a name of its own at this address. Any port will do, since `ssh -L` may change it.
  if (!/^(127\.0\.0\.1|localhost):\d+$/.test(headers.host ?? '')) return false;
  const mustNameOrigin = method !== 'GET' || headers.origin !== undefined;
  if (mustNameOrigin && headers.origin !== `http://${headers.host}`) return false;
  // Another site's <script> or <img> names no origin. A link that a person follows from there is fine.
  const isForeign = ['cross-site', 'same-site'].includes(String(headers['sec-fetch-site']));
  return !isForeign || headers['sec-fetch-dest'] === 'document';
}

export async function bodyOf(request: IncomingMessage): Promise<unknown> {
  const bytes = Number(request.headers['content-length']);
  if (Number.isNaN(bytes)) throw new UsageError('A request must state its length.');
  if (bytes > MOST_BODY_BYTES) throw new UsageError(`That is over ${MOST_BODY_BYTES / 1000} KB of text. Shorten it.`);
  return json(request).catch(() => Promise.reject(new UsageError('The request is not JSON.')));
}
