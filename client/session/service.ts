// Every command that needs Temporal runs inside a session. `withSession` starts what the command needs and is not
// running (the embedded server, this checkout's Temporal worker), connects, keeps both alive for as long as the command
// runs, and closes the connection. The rest of this folder says who is asking, and how a request's receipt is awaited.

import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, isGrpcServiceError } from '@temporalio/client';
import type { Project } from '../../adapters/project/project.js';
import { hasLeft } from '../../adapters/system/checkout-identity.js';
import { waveHome } from '../../adapters/system/home.js';
import { oneAtATime } from '../../adapters/system/one-at-a-time.js';
import { UsageError } from '../../domain/base/errors.js';
import { listed } from '../../domain/base/text.js';
import { findOutdated } from '../../history/waves/carry-over.js';
import { databaseFile } from '../../worker/home/database.js';
import { hostId } from '../../worker/home/host-id.js';
import type { Progress } from '../../worker/home/launch.js';
import { hasHadWorker, stopWorkers, workerSlot } from '../../worker/home/worker-slot.js';
import { hasSearchAttributes } from '../../worker/server/namespace.js';
import {
  type EmbeddedServer,
  ensureServer,
  runningServer,
  serverSlot,
  storageFault,
  targetOf,
} from '../../worker/server/server.js';
import { connect, externalTarget, unreachable } from '../../worker/server/target.js';
import type { Demand } from '../../worker/service/checkout-worker.js';
import {
  ensureWorker,
  ownersAddress,
  runsThisBuild,
  type ServedCheckout,
  takeOver,
  workerPid,
} from '../../worker/service/checkout-worker.js';
import { noteUse } from '../../worker/service/loan.js';
import { isInsideRun, refuseInsideRun } from './operator.js';

/** What a command needs: the server alone, also a Temporal worker, or a worker with this build and environment. */
export type Need = 'server' | 'worker' | 'current-worker';

export interface Service {
  /** `startService` gives one that Temporal's CLI can use: for the embedded server, the owner's Unix socket. */
  address: string;
  namespace: string;
  /** Null for a server that is not the embedded one. */
  serverPid: number | null;
  /** Null while no Temporal worker serves this checkout. */
  workerPid: number | null;
}

/** `revive` may replace `client` and `service`: read them from the session each time. */
export interface Session {
  client: Client;
  service: Service;
  hasSearchAttributes(): Promise<boolean>;
  /** Restarts a dead server or Temporal worker, as the session's need allows. Cheap when both live. */
  revive(): Promise<void>;
}

const GRPC_UNAVAILABLE = 14;
const KEEP_ALIVE_MS = 1000;
const silent: Progress = () => {};

/** A server that an earlier Wave started is replaced only by a command that replaces its Temporal worker too. */
async function embeddedServer({ root }: Project, need: Need, progress: Progress): Promise<EmbeddedServer> {
  const running = await runningServer(waveHome());
  if (running && !running.sealed) {
    if (need === 'server' || isInsideRun()) return running;
    // The Temporal worker is stopped first, or it would report the server's death.
    await stopWorkers([workerSlot(root)]);
  }
  return ensureServer(waveHome(), progress);
}

interface Located {
  served: ServedCheckout;
  service: Service;
}

async function locate(project: Project, need: Need, progress: Progress): Promise<Located> {
  let target = externalTarget();
  let server = null;
  if (!target) {
    server = await embeddedServer(project, need, progress);
    target = targetOf(server);
  }
  const served = { root: project.root, project: project.name, target };
  const { address, namespace } = target;
  const pids = { serverPid: server?.pid ?? null, workerPid: await workerPid(served) };
  return { served, service: { address, namespace, ...pids } };
}

/** A server that dies between being found and being reached is started again. */
async function reach(project: Project, need: Need, progress: Progress): Promise<Located & { client: Client }> {
  const found = await locate(project, need, progress);
  try {
    return { ...found, client: await connect(found.served.target) };
  } catch (error) {
    const { serverPid } = found.service;
    if (serverPid === null || (await runningServer(waveHome()))?.pid === serverPid) throw error;
    const again = await locate(project, need, progress);
    return { ...again, client: await connect(again.served.target) };
  }
}

/** The code of the gRPC error among the error's causes, if there is one. */
export function grpcCodeOf(error: unknown): number | null {
  if (isGrpcServiceError(error)) return error.code;
  return error instanceof Error ? grpcCodeOf(error.cause) : null;
}

/** Revives the service each second, or a command that waits for a receipt or a result could wait on a dead one. */
async function keepAlive(session: Session, signal: AbortSignal): Promise<void> {
  // A start that fails is tried again. The command's own calls report a service that stays down.
  while (await sleep(KEEP_ALIVE_MS, true, { signal }).catch(() => false)) await session.revive().catch(() => {});
}

/** The waves that a Temporal worker of this build carries over as it starts. */
async function outdatedWork(client: Client, { root, name: project }: Project): Promise<string[]> {
  const outdated = await findOutdated({ client, root, project, host: await hostId(root) });
  return outdated.flatMap(({ name }) => name ?? []).sort();
}

/** Starts what `need` asks for and keeps it alive, connects, runs `use`, and closes the connection. */
export async function withSession<T>(
  project: Project,
  { need, progress = silent }: { need: Need; progress?: Progress },
  use: (session: Session) => Promise<T>,
): Promise<T> {
  if (!externalTarget()) await noteUse(serverSlot(waveHome()));
  if (need !== 'server') await noteUse(workerSlot(project.root));
  let { served, service, client } = await reach(project, need, progress);
  let keepingAlive: Promise<void> | undefined;
  const provideWorker = async (demand: Demand): Promise<void> => {
    // An agent's environment has no credentials, and a Temporal worker started from it would have none either.
    if (need === 'server' || isInsideRun()) return;
    // The Temporal worker follows a checkout that moves. A running command does not know where to.
    if (keepingAlive && hasLeft(project.root)) return;
    const outdated =
      demand === 'any' || (await runsThisBuild(served)) ? [] : await outdatedWork(session.client, project);
    service.workerPid = await ensureWorker(served, demand, progress);
    if (outdated.length)
      progress(`Carried over to this build of Wave, with nothing to run twice: ${listed(outdated)}.`);
    if (served.target.embedded) service.serverPid = (await runningServer(waveHome()))?.pid ?? null;
  };
  const revive = async (): Promise<void> => {
    ({ served, service } = await locate(project, need, progress));
    if (service.address !== session.service.address) {
      const stale = session.client;
      session.client = await connect(served.target);
      await stale.connection.close();
    }
    session.service = service;
    // Never as `current`: a command that has followed a wave all night must not undo a newer command's replacement.
    await provideWorker('any');
  };
  const session: Session = {
    client,
    service,
    hasSearchAttributes: async () => served.target.embedded || hasSearchAttributes(session.client),
    revive: () => oneAtATime(`revive:${project.root}`, revive),
  };
  const over = new AbortController();
  try {
    await provideWorker(need === 'current-worker' ? 'current' : 'this-build');
    keepingAlive = keepAlive(session, over.signal);
    return await use(session);
  } catch (error) {
    const fault = served.target.embedded && grpcCodeOf(error) !== null && (await storageFault(waveHome()));
    if (fault) throw fault;
    throw grpcCodeOf(error) === GRPC_UNAVAILABLE ? unreachable(served.target, error) : error;
  } finally {
    over.abort();
    await keepingAlive;
    await session.client.connection.close();
  }
}

/** A session for reading histories, which needs the server and no Temporal worker. */
export function withServer<T>(project: Project, read: (client: Client) => Promise<T>, progress?: Progress): Promise<T> {
  return withSession(project, { need: 'server', progress }, ({ client }) => read(client));
}

/** Starts nothing. A server that Temporal's settings name is taken to be up. */
export async function serverIsUp(): Promise<boolean> {
  return externalTarget() !== null || (await runningServer(waveHome())) !== null;
}

/** False if it is known, with no server to ask, that the project has never had a wave. */
export async function mayHaveWaves({ root, config }: Project): Promise<boolean> {
  if (await serverIsUp()) return true;
  // Checkouts that are given the same `project` share their waves.
  return existsSync(databaseFile(waveHome())) && (config.project !== undefined || (await hasHadWorker(root)));
}

/** Like `withServer`, but starts no server only to learn that there are no waves. The client is then null. */
export async function withWaves<T>(
  project: Project,
  read: (client: Client | null) => Promise<T>,
  progress?: Progress,
): Promise<T> {
  return (await mayHaveWaves(project)) ? withServer(project, read, progress) : read(null);
}

export function startService(project: Project, progress?: Progress): Promise<Service> {
  return withSession(project, { need: 'current-worker', progress }, async ({ service }) => {
    const { served } = await locate(project, 'server', silent);
    return { ...service, address: await ownersAddress(served) };
  });
}

async function refuseLocalGuest(client: Client, { root, name, config }: Project): Promise<void> {
  // Loaded late: every other command comes through this file, and needs neither.
  const [{ deliveryKind }, { recentHosts }] = await Promise.all([
    import('../../adapters/hosted/origin.js'),
    import('../../history/events/hosts.js'),
  ]);
  const own = await hostId(root);
  const other = (await recentHosts(client, name)).find(({ host }) => host !== own);
  if (!other || (await deliveryKind(root, config)) !== 'local') return;
  throw new UsageError(
    `Host ${other.host} already works for ${name}, and commits travel between hosts by origin, which the "local" host never pushes to. Set host.kind to "git" or to a forge.`,
  );
}

/** Makes this process the checkout's Temporal worker, until SIGINT or SIGTERM. */
export async function serveInForeground(project: Project, progress: Progress = silent): Promise<void> {
  refuseInsideRun();
  // Connects first, so that wrong settings do not cost the user a Temporal worker that works.
  await withServer(project, (client) => refuseLocalGuest(client, project), progress);
  const { served } = await locate(project, 'worker', progress);
  const { runWorker } = await import('../../worker/run/run.js');
  await takeOver(served);
  await runWorker({ ...served, sharesRows: true }, (host) =>
    progress(`Working for ${project.name} on ${served.target.address} as host ${host}. Ctrl-C stops it; agents go on.`),
  );
}
