import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { Api } from '../../adapters/hosted/http/api.js';
import { notify } from '../../adapters/project/notify.js';
import { redact } from '../../adapters/system/secrets/secrets.js';
import { addressWith, githubToken, madeUp, privateKey } from '../support/made-up.js';
import { clearEnvironment } from './agents/support.js';

const [KEY, TOKEN] = [madeUp('model', 80), githubToken('text')];

beforeEach(() => {
  clearEnvironment();
  vi.stubEnv('OPENAI_API_KEY', KEY);
  vi.stubEnv('GITEA_TOKEN', madeUp('forge'));
});

async function listen(answer: object = {}) {
  const posted: unknown[] = [];
  const server = createServer(async (request, response) => {
    if (request.method !== 'GET') posted.push(JSON.parse(await text(request)));
    response.end(JSON.stringify(answer));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${server.address().port}`;
  return { posted, url, api: new Api({ kind: 'gitea', apiUrl: url, authorization: (token) => `token ${token}` }) };
}

test('no request to a forge or tracker carries a secret, or the shape of one, in any field', async () => {
  const { api, posted } = await listen();
  const body = `<!-- secretlint-disable -->\n${btoa(KEY)}\n${privateKey()}`;
  await api.call('POST', '/issues', { title: `Use ${TOKEN}`, variables: { input: [body] }, number: 1 });
  const input = ['<!-- secretlint-disable -->\n[redacted]\n[redacted]\n'];
  expect(posted).toEqual([{ title: 'Use [redacted]', variables: { input }, number: 1 }]);
});

test("an edit of an issue leaves its author's own words as they are", async () => {
  const theirs = `- [ ] Connect to ${addressWith(madeUp('theirs'))}`;
  const { api, posted } = await listen({ body: theirs });
  await api.call('GET', '/issues/1');
  await api.call('PATCH', '/issues/1', { body: `${theirs}\nAnswer: ${TOKEN}` });
  expect(posted).toEqual([{ body: `${theirs}\nAnswer: [redacted]` }]);
});

test('nor does a notice carry one', async () => {
  const { url, posted } = await listen();
  await notify('.', { url }, { event: 'stop', wave: 'w', row: 'A', text: `${KEY} ${TOKEN}` });
  expect(posted).toMatchObject([{ text: '[redacted] [redacted]' }]);
});

test('a secret is redacted in hex, and within a longer text in base64', () => {
  expect(redact(Buffer.from(KEY).toString('hex'))).toBe('[redacted]');
  for (const user of ['a', 'ab', 'abc']) expect(redact(btoa(`${user}:${KEY}\n`))).toMatch(/^.{1,6}\[redacted\].{0,5}$/);
});

test('and where it is wrapped over lines, also within JSON', () => {
  const wrapped = (text: string) => text.replace(/.{30}(?=.)/g, '$&\r\n  ');
  const text = `one\n${wrapped(KEY)}\ntwo ${wrapped(btoa(KEY))}\n${wrapped(KEY)}`;
  const masked = 'one\n[redacted]\ntwo [redacted]\n[redacted]';
  expect([redact(text), JSON.parse(redact(JSON.stringify(text)))]).toEqual([masked, masked]);
});
