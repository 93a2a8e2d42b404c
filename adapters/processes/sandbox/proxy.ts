// On Linux, a sandbox's one way out is this socket. It is open at once, so that no program waits for the proxy to load.

import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from '../../../domain/base/errors.js';
import { onceItWorks } from '../../system/remembered.js';
import type { Policy } from './policy.js';

/** The proxy is loaded by then even if nobody has called, since an upgrade could take its files away. */
const LOAD_AFTER_MS = 1000;
const MOST_REFUSALS = 100;

interface OpenProxy {
  socket: string;
  token: string;
  /** The `host:port` of each recent connection of this caller that was refused. */
  refused(caller: string): string[];
}

/** The cause stands in the status line, which is all that most programs show of a failed tunnel. */
function failureAnswer(error: unknown): string {
  const cause = `The sandbox's proxy did not start: ${messageOf(error).replace(/[^ -~]+/g, ' ')}`;
  return `HTTP/1.1 502 ${cause}\r\nconnection: close\r\n\r\n`;
}

export async function openProxy(policy: Policy): Promise<OpenProxy> {
  const token = randomBytes(16).toString('hex');
  const socket = join(tmpdir(), `wave-proxy-${randomBytes(8).toString('hex')}`);
  let refusals: { address: string; caller: string | undefined }[] = [];
  const load = onceItWorks(async () =>
    (await import('./proxy-server.js')).proxyServer(policy, token, (address, caller) => {
      refusals = [...refusals, { address: address.replace(/\s.*/s, ''), caller }].slice(-MOST_REFUSALS);
    }),
  );
  const server = createServer((client) => {
    client.on('error', () => {});
    load().then(
      (serve) => serve(client),
      (error) => client.resume().end(failureAnswer(error)),
    );
  });
  await once(server.listen(socket), 'listening');
  // The library has a socket of its own, which ends in a number. Neither must outlast a kill -9 of this process.
  const sockets = [socket, join(tmpdir(), `srt-mux-${process.pid}-`)];
  const apart = { cwd: '/', env: { PATH: process.env.PATH }, detached: true };
  spawn('/bin/sh', ['-c', 'read _; rm -f "$0" "$1"*.sock', ...sockets], {
    ...apart,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  setTimeout(() => load().catch(() => {}), LOAD_AFTER_MS);
  return {
    socket,
    token,
    refused: (wanted) => refusals.flatMap(({ address, caller }) => (caller === wanted ? address : [])),
  };
}
