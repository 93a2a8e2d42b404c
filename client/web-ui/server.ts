import { once } from 'node:events';
import { createServer, get, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import type { Project } from '../../adapters/project/project.js';
import { isSameSecret } from '../../adapters/system/digest.js';
import { messageOf, UsageError } from '../../domain/base/errors.js';
import { waveId } from '../../domain/base/ids.js';
import { describeRun } from '../../history/events/events.js';
import { LOOPBACK } from '../../worker/home/ports.js';
import { bodyOf } from '../page/body.js';
import { isFromHere, newToken } from '../page/lock.js';
import { refuseInsideRun } from '../session/operator.js';
import { type Session, withSession } from '../session/service.js';
import { answerApi } from './api.js';
import { type Assets, startAssets } from './assets.js';

export interface WebUiOptions {
  /** A wave, campaign or war room. With none, the list of all workflows. */
  name?: string;
  signal: AbortSignal;
  /** Null for a server that is not the embedded one: Wave cannot know where its Web UI is, and serves nothing. */
  onReady: (url: string | null) => void;
  progress?: (text: string) => void;
}

interface Served {
  session: Session;
  assets: Assets;
  token: string;
}

interface Reply {
  status: number;
  type: string;
  /** Its own content security policy. */
  policy?: string;
  body: string | Buffer;
}

const jsonReply = (status: number, value: unknown): Reply => ({
  status,
  type: 'application/json',
  body: JSON.stringify(value),
});

const TOKEN_HEADER = 'wave-token';

/**
 * Runs before the Web UI. It takes the token from the address, and adds it to each call. It is kept in local storage,
 * which is this port's alone: a browser would send a cookie to every port of the host.
 */
const TOKEN_SCRIPT = `{
  const given = /^#token=(.+)$/.exec(location.hash)?.[1];
  if (given) {
    localStorage.setItem('${TOKEN_HEADER}', given);
    history.replaceState(null, '', location.pathname + location.search);
  }
  const send = fetch;
  window.fetch = (input, options) => {
    const request = new Request(input, options);
    if (new URL(request.url).origin === location.origin)
      request.headers.set('${TOKEN_HEADER}', localStorage.getItem('${TOKEN_HEADER}'));
    return send(request);
  };
}`;

const GUARDS = {
  'cache-control': 'no-store',
  'x-content-type-options': 'nosniff',
};

/** The Web UI's own files, which hold nothing of the owner's. */
async function asset({ isRunning, port }: Assets, path: string, signal: AbortSignal): Promise<Reply> {
  if (!isRunning()) return jsonReply(503, { message: 'The Web UI has ended. Run `wave ui` again.' });
  const sent = get({ host: LOOPBACK, port, path, signal }).on('error', () => {});
  const [answer] = (await once(sent, 'response')) as [IncomingMessage];
  const reply = {
    status: answer.statusCode ?? 502,
    type: answer.headers['content-type'] ?? '',
    policy: answer.headers['content-security-policy']?.toString(),
    body: await buffer(answer),
  };
  // That one shows Markdown in a frame, and makes no call.
  if (!reply.type.startsWith('text/html') || path.startsWith('/render')) return reply;
  return { ...reply, body: reply.body.toString().replace('<head>', `<head><script>${TOKEN_SCRIPT}</script>`) };
}

async function replyTo(served: Served, request: IncomingMessage, signal: AbortSignal): Promise<Reply> {
  const { url: path = '', method, headers } = request;
  const isCall = method !== 'GET' || (path.startsWith('/api/') && !path.startsWith('/api/v1/settings'));
  if (!isFromHere(request) || (isCall && !isSameSecret(String(headers[TOKEN_HEADER]), served.token)))
    return jsonReply(400, { message: 'Use the address that `wave ui` printed.' });
  if (!isCall) return asset(served.assets, path, signal);
  const body = method === 'GET' ? undefined : await bodyOf(request);
  const { status, value } = await answerApi(served.session.client, path, body, signal);
  return jsonReply(status, value);
}

async function pageOf({ client }: Session, project: Project, name: string | undefined): Promise<string> {
  const workflows = `/namespaces/${client.options.namespace}/workflows`;
  if (name === undefined) return workflows;
  const run = await describeRun(client, waveId(project.name, name));
  if (!run) throw new UsageError(`There is no wave "${name}". \`wave list\` shows them all.`);
  return `${workflows}/${encodeURIComponent(run.workflowId)}/${run.runId}`;
}

/** Serves Temporal's Web UI for the embedded server, on loopback, until the signal aborts. */
export async function serveWebUi(
  project: Project,
  { name, signal, onReady, progress = () => {} }: WebUiOptions,
): Promise<void> {
  refuseInsideRun();
  // Only a Temporal worker answers the Web UI's queries and obeys its signals.
  await withSession(project, { need: 'worker', progress }, async (session) => {
    const page = await pageOf(session, project, name);
    if (session.service.serverPid === null) return onReady(null);
    const served = { session, token: newToken(), assets: await startAssets(progress) };
    const server = createServer(async (request, response) => {
      const left = new AbortController();
      response.once('close', () => left.abort());
      const { status, type, policy, body } = await replyTo(served, request, left.signal).catch((error) =>
        jsonReply(error instanceof UsageError ? 400 : 503, { message: messageOf(error) }),
      );
      response
        .writeHead(status, {
          ...GUARDS,
          'content-type': type,
          'content-security-policy': ["frame-ancestors 'self'", policy ?? []].flat().join(),
        })
        .end(body);
    });
    try {
      await once(server.listen(0, LOOPBACK), 'listening');
      onReady(`http://${LOOPBACK}:${(server.address() as AddressInfo).port}${page}#token=${served.token}`);
      if (!signal.aborted) await once(signal, 'abort');
    } finally {
      served.assets.stop();
      server.close();
      server.closeAllConnections();
    }
  });
}
