// The proxy as it is put together for Linux. Every name here resolves to a server that the test has set up.

import dns from 'node:dns';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { syncBuiltinESMExports } from 'node:module';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openProxy } from '../../../adapters/processes/sandbox/proxy.js';

test("only a listed host is reached, with the login, and never by a name that leads to this machine's address", async () => {
  for (const name of ['HTTP_PROXY', 'http_proxy', 'HTTPS_PROXY', 'https_proxy']) vi.stubEnv(name, undefined);
  const server = createServer((_, response) => response.end());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  vi.spyOn(dns, 'lookup').mockImplementation((_, __, answer) => answer(null, [{ address: '127.0.0.1', family: 4 }]));
  syncBuiltinESMExports();
  onTestFinished(() => {
    server.close();
    vi.unstubAllEnvs();
    vi.restoreAllMocks();
    syncBuiltinESMExports();
  });
  const { port } = server.address();
  const [listed, misleading, unlisted] = [`127.0.0.1:${port}`, `registry.test:${port}`, `other.test:${port}`];

  async function statusOf(proxy, host: string, token = proxy.token) {
    const headers = { host, 'proxy-authorization': `Basic ${btoa(`srt.row:${token}`)}` };
    const asking = request({ socketPath: proxy.socket, path: `http://${host}/`, headers, agent: false }).end();
    const [response] = await once(asking, 'response');
    return response.resume().statusCode;
  }
  const open = await openProxy({ hosts: [listed], proxy: {} });
  expect([await statusOf(open, listed), await statusOf(open, listed, 'wrong'), await statusOf(open, unlisted)]).toEqual(
    [200, 407, 403],
  );
  expect([open.refused('row'), open.refused('another')]).toEqual([[unlisted], []]);

  const named = await openProxy({ hosts: ['registry.test'], proxy: {} });
  expect([await statusOf(named, misleading), named.refused('row')]).toEqual([403, [misleading]]);
});

test('a proxy that does not start says why, and tries again at the next connection', async () => {
  const proxy = await openProxy({ hosts: [], proxy: {} });
  async function answer() {
    const asking = request({ socketPath: proxy.socket, path: 'http://other.test/', agent: false }).end();
    const [response] = await once(asking, 'response');
    return `${response.resume().statusCode} ${response.statusMessage}`;
  }
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('TMPDIR', `${proxy.socket}-missing`);
  expect(await answer()).toMatch(/^502 The sandbox's proxy did not start: listen .*-missing/);
  vi.unstubAllEnvs();
  expect(await answer()).toMatch(/^407 /);
});
