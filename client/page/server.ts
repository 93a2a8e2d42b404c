// The review page, which `wave open` serves and `wave report` freezes into one file. The browser's half, under ui/, only
// draws: this folder turns spines into the shapes in model.ts, already in words. The browser polls the addresses in
// model.ts, which queries.ts answers from the spines that reader.ts keeps fresh. A button posts to actions.ts, which
// calls the same library function as the command of that name, and names the commit and question that were shown.
import type { IncomingMessage } from 'node:http';
import type { Project } from '../../adapters/project/project.js';
import { isSameSecret, shortDigest } from '../../adapters/system/digest.js';
import { messageOf, UsageError } from '../../domain/base/errors.js';
import { isOutage } from '../read/following.js';
import { refuseInsideRun } from '../session/operator.js';
import { withSession } from '../session/service.js';
import { act, saveDraft, startWorker } from './actions.js';
import { type PageDocument, pageDocument } from './document.js';
import { forgetClosedWavesDrafts } from './drafts.js';
import { bodyOf, type HttpReply, isSameOrigin, newToken, serveOnLoopback } from './local-server.js';
import { answerQuery, type PageContext } from './queries.js';
import { WaveReader } from './reader.js';

export interface PageOptions {
  /** A wave, campaign or war room. Without a name, the page shows all that are open. */
  name?: string;
  /** The default is any free port. */
  port?: number;
  signal: AbortSignal;
  onReady: (url: string) => void;
  progress?: (text: string) => void;
}

const GUARDS = {
  'content-security-policy': "default-src 'none'; frame-ancestors 'none'",
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'same-origin',
};

const POSTS = new Map<string, (context: PageContext, body: unknown) => Promise<object>>([
  ['act', act],
  ['draft', saveDraft],
  ['worker', startWorker],
]);

/**
 * The request's path below the token, or null if it must be refused. The token is in the path and not in a cookie,
 * since a browser sends a cookie to every port of a host.
 */
function pathBelowToken(request: IncomingMessage, token: string): string | null {
  const [, given = '', path = ''] = /^\/([^/]*)\/(.*)$/.exec(request.url ?? '') ?? [];
  return isSameOrigin(request) && isSameSecret(given, token) ? path : null;
}

const reply = (status: number, type: string, body: string, headers: object = {}): HttpReply => ({
  status,
  headers: { ...GUARDS, 'content-type': `${type}; charset=utf-8`, ...headers },
  body,
});

const errorReply = (status: number, error: string): HttpReply =>
  reply(status, 'application/json', JSON.stringify({ error }));

async function replyTo(
  context: PageContext,
  page: PageDocument,
  token: string,
  request: IncomingMessage,
): Promise<HttpReply> {
  const path = pathBelowToken(request, token);
  if (path === null) return reply(403, 'text/plain', 'Use the address that `wave open` printed.\n');
  if (request.method === 'GET' && path === '')
    return reply(200, 'text/html', page.html, { 'content-security-policy': `${page.policy}; frame-ancestors 'none'` });
  try {
    const post = request.method === 'POST' && POSTS.get(path);
    const value = post
      ? await post(context, await bodyOf(request))
      : request.method === 'GET' && (await answerQuery(context, path));
    if (!value) return errorReply(404, 'There is nothing at this address.');
    const body = JSON.stringify(value);
    const etag = `"${shortDigest(body)}"`;
    const isKnown = request.headers['if-none-match'] === etag;
    return reply(isKnown ? 304 : 200, 'application/json', isKnown ? '' : body, { etag });
  } catch (error) {
    const text = isOutage(error) ? 'The Temporal server does not answer.' : messageOf(error);
    return errorReply(error instanceof UsageError ? 400 : 503, text);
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
    const reader = new WaveReader(project, session, name);
    try {
      // Reading first refuses a wrong name in the terminal, and not on the page.
      await reader.read();
      await serveOnLoopback({
        port,
        signal,
        onListening: (origin) => onReady(`${origin}/${token}/`),
        replyTo: (request) => replyTo({ project, session, reader }, page, token, request),
      });
    } finally {
      reader.stop();
    }
  });
}
