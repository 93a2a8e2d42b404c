// The embedded server is the Temporal CLI's development server, on loopback, with its SQLite database in Wave's home.
// All of a user's checkouts share it. Any command may start it, or finish a start that another began. target.ts
// connects to this server, or to the one that Temporal's own settings name.

import { createConnection } from 'node:net';
import { join } from 'node:path';
import { isAlive } from '../../adapters/processes/processes.js';
import { DiskFullError, describeLowDisk, lowDisk } from '../../adapters/system/disk.js';
import { strippedEnvironment } from '../../adapters/system/secrets/secrets.js';
import { WaveError } from '../../domain/base/errors.js';
import { damageAdvice, databaseFile, loggedDamage } from '../home/database.js';
import { secureHome } from '../home/files.js';
import { launch, logOf, type Progress, startFailure } from '../home/launch.js';
import { choosePort, LOOPBACK } from '../home/ports.js';
import { type Holder, holdsWithin, lastHolder, livingHolder, markReady, stop } from '../home/slot.js';
import { unlockDatabase } from '../sealing/unlocking.js';
import { prepareNamespace } from './namespace.js';
import { embeddedTarget, type TemporalTarget, withClient } from './target.js';
import { ensureTemporal } from './temporal-binary.js';
import { TUNING_FLAGS } from './tuning.js';

interface Details {
  grpcPort: number;
  /** Whether the server's namespace is set up. */
  prepared: boolean;
}

/**
 * A server's record as Wave 0.2.0 and earlier wrote it. The key differs, so those builds cannot use a sealed server.
 */
interface OpenDetails {
  port: number;
}

type Server = Holder<Details | OpenDetails>;

export interface EmbeddedServer {
  pid: number;
  address: string;
  /** False for a server that an earlier Wave started, which anyone can use. */
  sealed: boolean;
}

export const serverSlot = (home: string): string => join(home, 'server');
export const serverLog = (home: string): string => logOf(serverSlot(home));

const isSealed = (server: Server): server is Holder<Details> => 'grpcPort' in server.details;

function describe({ pid, details }: Server): EmbeddedServer {
  const sealed = 'grpcPort' in details;
  return { pid, address: `${LOOPBACK}:${sealed ? details.grpcPort : details.port}`, sealed };
}

export function targetOf({ address, sealed }: EmbeddedServer, home?: string): TemporalTarget {
  return { ...embeddedTarget(address, home), ...(!sealed && { home: undefined }) };
}

async function launchServer(
  home: string,
  previous: Server | null,
  progress: Progress,
  onClaimed?: () => void,
): Promise<void> {
  const binary = await ensureTemporal(progress);
  await secureHome(home);
  const wasOpen = previous !== null && !isSealed(previous);
  const details = { grpcPort: await choosePort((previous?.details as Partial<Details>)?.grpcPort), prepared: false };
  const flags = {
    ip: LOOPBACK,
    port: details.grpcPort,
    headless: true,
    // The HTTP API cannot be turned off. So it answers only to a name that no web page can make a browser send.
    'dynamic-config-value': 'frontend.httpAllowedHosts=["wave.invalid"]',
    'db-filename': databaseFile(home),
    'sqlite-pragma': 'journal_mode=WAL',
    'log-level': 'error',
  };
  const command = [
    ...['/bin/sh', '-c', 'umask 077 && exec "$@"', 'sh', binary, 'server', 'start-dev'],
    ...Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`),
    ...TUNING_FLAGS,
  ];
  const lastArgument = async (): Promise<string> => {
    const { stamp } = await unlockDatabase(home, wasOpen);
    return `--sqlite-pragma=user_version=${stamp}`;
  };
  // The record says ready at once, or an earlier Wave's Temporal worker would try to finish the start, over and over.
  const ready = true;
  const env = strippedEnvironment();
  if (
    await launch({ slot: serverSlot(home), previous, details, command, cwd: home, env, onClaimed, lastArgument, ready })
  )
    progress('Starting the Temporal server…');
}

/** The cause of a failure, if it is the server's disk or database. The server tells its clients neither. */
export async function storageFault(home: string): Promise<WaveError | null> {
  const damage = await loggedDamage(serverLog(home));
  if (damage) return new WaveError(damageAdvice(home, damage));
  const low = lowDisk([home]);
  return low && low.freeMegabytes === 0
    ? new DiskFullError(`The Temporal server cannot write. ${describeLowDisk(low)}`)
    : null;
}

async function serverFailure(home: string): Promise<WaveError> {
  return (await storageFault(home)) ?? startFailure('The Temporal server', serverSlot(home));
}

export function isListening(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = createConnection(port, LOOPBACK, () => {
      socket.destroy();
      resolve(true);
    }).once('error', () => resolve(false));
  });
}

/** Any command may finish a start, since the one that began it may have been killed. False if the server died. */
async function finishStart(home: string, server: Holder<Details>): Promise<boolean> {
  const prepare = async (): Promise<boolean> =>
    (await isListening(server.details.grpcPort)) &&
    withClient(embeddedTarget(describe(server).address, home), prepareNamespace).then(
      () => true,
      () => false,
    );
  if (!(await holdsWithin(60, async () => !(await isAlive(server)) || prepare()))) {
    await stop(server);
    throw await serverFailure(home);
  }
  if (!(await isAlive(server))) return false;
  await markReady(serverSlot(home), { ...server, details: { ...server.details, prepared: true } });
  return true;
}

/** The embedded server of this home, started if need be. `onClaimed` may call the start off, by throwing. */
export async function ensureServer(home: string, progress: Progress, onClaimed?: () => void): Promise<EmbeddedServer> {
  const slot = serverSlot(home);
  // More than one try, because a port can be taken between the check and the server's use of it.
  for (let tries = 0; tries < 5; tries++) {
    let server = await lastHolder<Details | OpenDetails>(slot);
    if (server && !isSealed(server) && (await isAlive(server))) {
      progress('Replacing the Temporal server with one that only you can use; running agents go on…');
      await stop(server);
    }
    if (!server || !(await isAlive(server))) {
      await launchServer(home, server, progress, onClaimed);
      server = await livingHolder<Details | OpenDetails>(slot);
    }
    // An earlier Wave's Temporal worker may have been first to start a server again.
    if (!server || !isSealed(server)) continue;
    if (server.details.prepared || (await finishStart(home, server))) return describe(server);
  }
  throw await serverFailure(home);
}

export async function runningServer(home: string): Promise<EmbeddedServer | null> {
  const server = await livingHolder<Details | OpenDetails>(serverSlot(home));
  return server && describe(server);
}

/** Returns the pid of the server, if it was running. */
export async function stopServer(home: string): Promise<number | null> {
  const server = await lastHolder(serverSlot(home));
  return server && (await stop(server)) ? server.pid : null;
}
