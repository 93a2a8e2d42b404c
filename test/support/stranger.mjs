// Another user of the machine, who does what the test's process asks. See stranger.ts.
import { readFile } from 'node:fs/promises';
import { request } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { Connection } from '@temporalio/client';

const NOBODY = 65_534;
// Only now, since that user may be unable to read this checkout.
if (process.getuid() === 0) {
  process.setgroups([]);
  process.setgid(NOBODY);
  process.setuid(NOBODY);
}

const connections = new Map();

const DEEDS = {
  uid: () => process.getuid(),
  read: (path) => readFile(path, 'latin1'),
  knock: (path) => new Promise((resolve, reject) => connect(path, () => resolve('open')).on('error', reject)),
  grpc(port, method, body) {
    if (!connections.has(port))
      connections.set(port, Connection.lazy({ address: `127.0.0.1:${port}`, interceptors: [] }));
    const connection = connections.get(port);
    return connection.withDeadline(Date.now() + 30_000, () =>
      connection.workflowService[method]({ namespace: 'default', ...body }),
    );
  },
  http: (port, path, headers, body) =>
    new Promise((resolve, reject) => {
      const options = { host: '127.0.0.1', port, path, headers, method: body ? 'POST' : 'GET' };
      request(options, async (answer) => resolve({ status: answer.statusCode, text: await text(answer) }))
        .on('error', reject)
        .end(body && JSON.stringify(body));
    }),
};

process.on('disconnect', () => process.exit());
process.on('message', async ({ id, deed, args }) => {
  try {
    process.send({ id, value: await DEEDS[deed](...args) });
  } catch (error) {
    process.send({ id, error: error.message });
  }
});
