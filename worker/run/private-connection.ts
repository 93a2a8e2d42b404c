// How a Temporal worker reaches the embedded server: through a gateway in its own process, which seals and vets.

import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Connection } from '@temporalio/client';
import type { NativeConnectionOptions } from '@temporalio/worker';
import { isSameSecret, shortDigest } from '../../adapters/system/digest.js';
import { waveHome } from '../../adapters/system/home.js';
import { LOOPBACK } from '../home/ports.js';
import { workerSlot } from '../home/worker-slot.js';
import { serveGateway } from '../sealing/gateway.js';
import { connect, type TemporalTarget } from '../server/target.js';

/** The longest path of a Unix socket that macOS allows. */
const MOST_SOCKET_BYTES = 103;

/** A path for the socket, in a folder that only the owner may enter. */
async function socketPath(root: string): Promise<string> {
  const path = join(waveHome(), 'sockets', shortDigest(workerSlot(root)));
  if (Buffer.byteLength(path) > MOST_SOCKET_BYTES) {
    const folder = await mkdtemp(join(tmpdir().length < 80 ? tmpdir() : '/tmp', 'wave-'));
    process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
    return join(folder, 'socket');
  }
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await rm(path, { force: true });
  return path;
}

export interface PrivateConnection {
  /** For the SDK's core, which can reach only a port. The options hold a secret that never leaves this process. */
  options: NativeConnectionOptions;
  /** For Temporal's CLI. */
  socket: string;
}

export async function openPrivateConnection(root: string, target: TemporalTarget): Promise<PrivateConnection> {
  // The gateway's callers try again themselves.
  const connection = (await connect(target, { retries: false })).connection as Connection;
  const authorization = `Bearer ${randomBytes(24).toString('base64url')}`;
  const admits = (given: string): boolean => isSameSecret(given, authorization);
  const { port } = (await serveGateway(connection, { host: LOOPBACK, port: 0 }, admits)).address() as AddressInfo;
  const socket = await socketPath(root);
  await serveGateway(connection, { path: socket }, () => true);
  const metadata = { authorization };
  return { options: { address: `${LOOPBACK}:${port}`, metadata, grpcCompression: { codec: 'none' } }, socket };
}
