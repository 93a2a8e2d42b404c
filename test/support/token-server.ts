// A subscription's servers, on loopback: refresh tokens work once, and the model takes only a living access token.

import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, request as forward } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

const HOSTS = ['platform.claude.com', 'console.anthropic.com', 'auth.openai.com', 'oauth2.googleapis.com'];
const part = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');

/** Codex reads a token's expiry from the token. */
export function grantOf(number: number, seconds: number) {
  const expiresAt = Date.now() + seconds * 1000;
  const claims = {
    exp: Math.floor(expiresAt / 1000),
    number,
    'https://api.openai.com/auth': { chatgpt_account_id: 'a', chatgpt_user_id: 'u', chatgpt_plan_type: 'plus' },
  };
  return { access: `${part({ alg: 'none' })}.${part(claims)}.signed`, refresh: `made-up-refresh-${number}`, expiresAt };
}

/** It is also the machine's proxy, so that the makers' names lead to it and nowhere else. */
export async function startTokenServer(folder: string, modelUrl: string, first: ReturnType<typeof grantOf>) {
  const [key, cert, authority] = ['key', 'cert', 'authority'].map((name) => join(folder, `${name}.pem`));
  const issue = (...args) =>
    execFileSync(
      'openssl',
      ['req', '-x509', '-nodes', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', ...args],
      { stdio: 'pipe' },
    );
  issue('-keyout', `${authority}.key`, '-out', authority, '-subj', '/CN=Test');
  issue(
    ...['-keyout', key, '-out', cert, '-subj', '/CN=Tokens', '-CA', authority, '-CAkey', `${authority}.key`],
    ...['-addext', `subjectAltName=${HOSTS.map((host) => `DNS:${host}`)}`, '-addext', 'basicConstraints=CA:FALSE'],
  );

  const state = { grant: first, renewals: 0, refusals: 0, beforeRenewal: async () => {} };
  async function serve(request, response) {
    const answer = (status, body) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    if (request.url.endsWith('/token')) {
      const body = await text(request);
      await state.beforeRenewal();
      if (!body.includes(state.grant.refresh)) {
        state.refusals += 1;
        return request.url.startsWith('/v1')
          ? answer(400, { error: 'invalid_grant', error_description: 'Refresh token not found or invalid' })
          : answer(401, { error: { code: 'refresh_token_reused', message: 'Already used' } });
      }
      state.grant = grantOf(++state.renewals + 1, 3600);
      const { access, refresh } = state.grant;
      return answer(200, {
        access_token: access,
        id_token: access,
        refresh_token: refresh,
        expires_in: 3600,
        scope: 'user:inference',
      });
    }
    if (!/^\/v1\/(messages|responses)/.test(request.url)) return answer(404, {});
    if (request.headers.authorization !== `Bearer ${state.grant.access}` || state.grant.expiresAt < Date.now())
      return answer(401, { type: 'error', error: { type: 'authentication_error', message: 'The token has expired' } });
    const { method, headers } = request;
    request.pipe(
      forward(`${modelUrl}${request.url}`, { method, headers }, (reply) =>
        reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
      ),
    );
  }
  const secure = createSecureServer({ key: readFileSync(key), cert: readFileSync(cert) }, serve);
  const server = createServer(serve).on('connect', (request, socket) => {
    socket.on('error', () => {});
    if (!HOSTS.includes(request.url.split(':')[0])) return socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    secure.emit('connection', socket);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { state, authority, url: `http://127.0.0.1:${server.address().port}` };
}
