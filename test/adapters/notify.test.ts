import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { notify } from '../../adapters/system/notify.js';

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
