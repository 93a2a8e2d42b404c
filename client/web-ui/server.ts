// `wave ui`: Temporal's own Web UI for the embedded server. That server has no login, so Wave keeps its Web UI off and
// serves one itself, behind a token. assets.ts supplies the Web UI's files, and api.ts answers its calls through Wave's
// client.
import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { buffer } from 'node:stream/consumers';
import type { Project } from '../../adapters/project/project.js';
import { isSameSecret } from '../../adapters/system/digest.js';
import { messageOf, UsageError } from '../../domain/base/errors.js';
import { waveId } from '../../domain/base/ids.js';
import { describeRun } from '../../history/events/events.js';
import { LOOPBACK } from '../../worker/home/ports.js';
import { bodyOf, type HttpReply, isSameOrigin, newToken, serveOnLoopback } from '../page/local-server.js';
import { refuseInsideRun } from '../session/operator.js';
import { type Session, withSession } from '../session/service.js';
import { answerApi } from './api.js';
import { type Assets, startAssets } from './assets.js';

export interface WebUiOptions {
  /** A wave, campaign or war room. Without a name, the Web UI lists all workflows. */
  name?: string;
  signal: AbortSignal;
  /** Null for a server that is not the embedded one: Wave cannot know where its Web UI is, and serves nothing. */
  onReady: (url: string | null) => void;
  progress?: (text: string) => void;
}

interface WebUiContext {
  session: Session;
  assets: Assets;
  token: string;
}

/** `policy` is a file's own content security policy. */
function reply(status: number, type: string, body: string | Buffer, policy: string | string[] = []): HttpReply {
  const policies = ["frame-ancestors 'self'", policy].flat().join();
  return { status, headers: { 'content-type': type, 'content-security-policy': policies }, body };
}

const jsonReply = (status: number, value: unknown): HttpReply =>
  reply(status, 'application/json', JSON.stringify(value));

const TOKEN_HEADER = 'wave-token';

/**
 * Runs before the Web UI, takes the token from the address, and adds it to each call. The token is kept in local
 * storage, which is this port's alone: a browser would send a cookie to every port of the host.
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

/** The Web UI's own files, which hold nothing of the owner's. */
async function asset({ isRunning, port }: Assets, path: string, signal: AbortSignal): Promise<HttpReply> {
  if (!isRunning()) return jsonReply(503, { message: 'The Web UI has ended. Run `wave ui` again.' });
  const sent = get({ host: LOOPBACK, port, path, signal }).on('error', () => {});
  const [answer] = (await once(sent, 'response')) as [IncomingMessage];
  const { 'content-type': type = '', 'content-security-policy': policy } = answer.headers;
  const file = await buffer(answer);
  // The page at /render shows Markdown in a frame, and makes no call.
  const makesCalls = type.startsWith('text/html') && !path.startsWith('/render');
  const body = makesCalls ? file.toString().replace('<head>', `<head><script>${TOKEN_SCRIPT}</script>`) : file;
  return reply(answer.statusCode ?? 502, type, body, policy);
}

async function replyTo(context: WebUiContext, request: IncomingMessage, signal: AbortSignal): Promise<HttpReply> {
  const { url: path = '', method, headers } = request;
  const isCall = method !== 'GET' || (path.startsWith('/api/') && !path.startsWith('/api/v1/settings'));
  if (!isSameOrigin(request) || (isCall && !isSameSecret(String(headers[TOKEN_HEADER]), context.token)))
    return jsonReply(400, { message: 'Use the address that `wave ui` printed.' });
  if (!isCall) return asset(context.assets, path, signal);
  const body = method === 'GET' ? undefined : await bodyOf(request);
  const { status, value } = await answerApi(context.session.client, path, body, signal);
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
    const context = { session, token: newToken(), assets: await startAssets(progress) };
    await serveOnLoopback({
      port: 0,
      signal,
      onListening: (origin) => onReady(`${origin}${page}#token=${context.token}`),
      replyTo: (request, left) =>
        replyTo(context, request, left).catch((error) =>
          jsonReply(error instanceof UsageError ? 400 : 503, { message: messageOf(error) }),
        ),
    }).finally(context.assets.stop);
  });
}
