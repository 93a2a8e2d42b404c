import { createConnection } from 'node:net';
import { join } from 'node:path';
import { isAlive } from '../adapters/processes/processes.js';
import { DiskFullError, describeLowDisk, lowDisk } from '../adapters/system/disk.js';
import { strippedEnvironment } from '../adapters/system/secrets.js';
import { WaveError } from '../domain/errors.js';
import { damageAdvice, databaseFile, loggedDamage } from './database.js';
import { secureHome } from './files.js';
import { launch, logOf, type Progress, startFailure } from './launch.js';
import { prepareNamespace } from './namespace.js';
import { choosePort, LOOPBACK } from './ports.js';
import { type Holder, holdsWithin, lastHolder, livingHolder, markReady, stop } from './slot.js';
import { embeddedTarget, withClient } from './target.js';
import { ensureTemporal } from './temporal-binary.js';

interface Ports {
  port: number;
  uiPort: number;
}

export interface EmbeddedServer {
  pid: number;
  address: string;
  ui: string;
}

const slotOf = (home: string): string => join(home, 'server');
export const serverLog = (home: string): string => logOf(slotOf(home));

function describe({ pid, details }: Holder<Ports>): EmbeddedServer {
  return { pid, address: `${LOOPBACK}:${details.port}`, ui: `http://${LOOPBACK}:${details.uiPort}` };
}

async function launchServer(
  home: string,
  previous: Holder<Ports> | null,
  progress: Progress,
  onClaimed?: () => void,
): Promise<void> {
  const binary = await ensureTemporal(progress);
  await secureHome(home);
  const details = {
    port: await choosePort(previous?.details.port),
    uiPort: await choosePort(previous?.details.uiPort),
  };
  const flags = {
    ip: LOOPBACK,
    port: details.port,
    'ui-port': details.uiPort,
    'db-filename': databaseFile(home),
    'sqlite-pragma': 'journal_mode=WAL',
    'log-level': 'error',
  };
  const command = [
    binary,
    'server',
    'start-dev',
    ...Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`),
  ];
  if (
    await launch({ slot: slotOf(home), previous, details, command, cwd: home, env: strippedEnvironment(), onClaimed })
  ) {
    progress('Starting the Temporal server…');
  }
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
  return (await storageFault(home)) ?? startFailure('The Temporal server', slotOf(home));
}

function isListening(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = createConnection(port, LOOPBACK, () => {
      socket.destroy();
      resolve(true);
    }).once('error', () => resolve(false));
  });
}

/** Any command may finish a start, since the one that began it may have been killed. False if the server died. */
async function finishStart(home: string, server: Holder<Ports>): Promise<boolean> {
  const prepare = async (): Promise<boolean> =>
    (await isListening(server.details.port)) &&
    (await isListening(server.details.uiPort)) &&
    withClient(embeddedTarget(describe(server).address), prepareNamespace).then(
      () => true,
      () => false,
    );
  if (!(await holdsWithin(60, async () => !(await isAlive(server)) || prepare()))) {
    await stop(server);
    throw await serverFailure(home);
  }
  if (!(await isAlive(server))) return false;
  await markReady(slotOf(home), server);
  return true;
}

/** The embedded server of this home, started if need be. `onClaimed` may call the start off, by throwing. */
export async function ensureServer(home: string, progress: Progress, onClaimed?: () => void): Promise<EmbeddedServer> {
  const slot = slotOf(home);
  // More than one try, because a port can be taken between the check and the server's use of it.
  for (let tries = 0; tries < 3; tries++) {
    let server = await lastHolder<Ports>(slot);
    if (!server || !(await isAlive(server))) {
      await launchServer(home, server, progress, onClaimed);
      server = await livingHolder<Ports>(slot);
    }
    if (server && (server.ready || (await finishStart(home, server)))) return describe(server);
  }
  throw await serverFailure(home);
}

export async function runningServer(home: string): Promise<EmbeddedServer | null> {
  const server = await livingHolder<Ports>(slotOf(home));
  return server && describe(server);
}

/** Returns the pid of the server, if it was running. */
export async function stopServer(home: string): Promise<number | null> {
  const server = await lastHolder(slotOf(home));
  return server && (await stop(server)) ? server.pid : null;
}
