import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Project } from '../../adapters/project/project.js';
import { shortDigest } from '../../adapters/system/digest.js';
import { messageOf, UsageError } from '../../domain/base/errors.js';
import { isOutage } from '../read/following.js';
import { refuseInsideRun } from '../session/operator.js';
import { withSession } from '../session/service.js';
import { act, saveDraft, startWorker } from './acting.js';
import { answer, type Served } from './answers.js';
import { bodyOf } from './body.js';
import { type PageDocument, pageDocument } from './document.js';
import { forgetClosedWavesDrafts } from './drafts.js';
import { admit, newToken } from './lock.js';
import { Reader } from './reader.js';

export interface PageOptions {
  /** A wave, campaign or war room. With none, all that are open. */
  name?: string;
  /** With none, any that is free. */
  port?: number;
  signal: AbortSignal;
  onReady: (url: string) => void;
  progress?: (text: string) => void;
}

const GUARDS = {
  'cache-control': 'no-store',
  'content-security-policy': "default-src 'none'; frame-ancestors 'none'",
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
};

const CHANGES = new Map<string, (served: Served, body: unknown) => Promise<object>>([
  ['act', act],
  ['draft', saveDraft],
  ['worker', startWorker],
]);

async function respond(
  served: Served,
  page: PageDocument,
  token: string,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const send = (status: number, type: string, body: string, headers: object = {}): void =>
    void response.writeHead(status, { ...GUARDS, 'content-type': `${type}; charset=utf-8`, ...headers }).end(body);
  const path = admit(request, token);
  if (path === null) return send(403, 'text/plain', 'Use the address that `wave open` printed.\n');
  if (request.method === 'GET' && path === '')
    return send(200, 'text/html', page.html, { 'content-security-policy': `${page.policy}; frame-ancestors 'none'` });
  try {
    const change = request.method === 'POST' && CHANGES.get(path);
    const value = change
      ? await change(served, await bodyOf(request))
      : request.method === 'GET' && (await answer(served, path));
    if (!value) return send(404, 'application/json', JSON.stringify({ error: 'There is nothing at this address.' }));
    const body = JSON.stringify(value);
    const etag = `"${shortDigest(body)}"`;
    const isKnown = request.headers['if-none-match'] === etag;
    send(isKnown ? 304 : 200, 'application/json', isKnown ? '' : body, { etag });
  } catch (error) {
    const text = isOutage(error) ? 'The Temporal server does not answer.' : messageOf(error);
    send(error instanceof UsageError ? 400 : 503, 'application/json', JSON.stringify({ error: text }));
  }
}

/** Serves the review page on loopback until the signal aborts. */
export async function servePage(
  project: Project,
  { name, port = 0, signal, onReady, progress }: PageOptions,
): Promise<void> {
  refuseInsideRun();
  if (port > 65_535) throw new UsageError('--port must be at most 65535.');
  const [page, token] = [await pageDocument('Wave'), newToken()];
  await forgetClosedWavesDrafts(project.root);
  await withSession(project, { need: 'server', progress }, async (session) => {
    const served = { project, session, reader: new Reader(project, session, name) };
    const server = createServer((request, response) => void respond(served, page, token, request, response));
    try {
      // A wrong name is refused here, in the terminal.
      await served.reader.read();
      await once(server.listen(port, '127.0.0.1'), 'listening').catch((error) => {
        throw new UsageError(`Port ${port} cannot be used (${error.code}). Leave --port out to take a free one.`);
      });
      onReady(`http://127.0.0.1:${(server.address() as AddressInfo).port}/${token}/`);
      if (!signal.aborted) await once(signal, 'abort');
    } finally {
      served.reader.stop();
      server.close();
      server.closeAllConnections();
    }
  });
}
