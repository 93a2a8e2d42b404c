import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { notify, withoutWebhookPath } from '../../adapters/project/notify.js';
import { createBench } from './worktrees/bench.js';

test.each([
  ['<!channel> and <@U1> in <#C1>', '&lt;!channel> and &lt;@U1> in &lt;#C1>'],
  ['<https://example.com/a|the PR>', '&lt;https://example.com/a|the PR>'],
  ['<example.com|the PR>', '&lt;example.com|the PR>'],
  ['wave resume w --budget-usd <more>, if 1 < 2', 'wave resume w --budget-usd <more>, if 1 < 2'],
])('a webhook gets %s as text that mentions nobody and hides no address', async (text, expected) => {
  const posted = [];
  const hook = createServer(async (request, response) => response.end(`${posted.push(await json(request))}`));
  await once(hook.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void hook.close());
  const notice = { event: 'stop', wave: 'w', row: 'A' };
  await notify('.', { url: `http://127.0.0.1:${hook.address().port}` }, { ...notice, text });
  expect(posted).toEqual([{ ...notice, text: expected }]);
});

test("a wave stores only a webhook's host, and takes the rest from the checkout if that has the same host", async () => {
  const paths = [];
  const hook = createServer((request, response) => response.end(`${paths.push(request.url)}`));
  await once(hook.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void hook.close());
  const origin = `http://127.0.0.1:${hook.address().port}`;
  const bench = await createBench();
  const stored = withoutWebhookPath({ url: `${origin}/hooks/private?key=1` });
  const send = async (url: string) => {
    await bench.write('wave.config.json', JSON.stringify({ notify: { url } }));
    await notify(bench.root, stored, { event: 'stop', wave: 'w', row: 'A', text: 'Stopped' });
  };
  expect(stored).toEqual({ url: `${origin}/[redacted]` });
  await send(`${origin}/hooks/private?key=1`);
  await expect(send(origin.replace('127.0.0.1', 'localhost'))).rejects.toThrow('no longer leads to');
  expect(paths).toEqual(['/hooks/private?key=1']);
});

test('a webhook is reached through the proxy', async () => {
  const asked = [];
  const proxy = createServer().on('connect', (request, socket) => {
    asked.push(request.url);
    socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    proxy.close();
    vi.unstubAllEnvs();
  });
  const host = `127.0.0.1:${proxy.address().port}`;
  for (const name of ['https_proxy', 'no_proxy', 'NO_PROXY']) vi.stubEnv(name, undefined);
  vi.stubEnv('HTTPS_PROXY', `http://${host}`);
  await expect(
    notify('.', { url: `https://${host}` }, { event: 'stop', wave: 'w', text: 'Stopped' }),
  ).rejects.toThrow();
  expect(asked).toEqual([host]);
});
