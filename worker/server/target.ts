import { Client, Connection, isGrpcServiceError } from '@temporalio/client';
import { type ClientConnectConfig, loadClientConnectConfig } from '@temporalio/envconfig';
import { waveHome } from '../../adapters/system/home.js';
import { messageOf, UsageError, WaveError } from '../../domain/base/errors.js';
import { readKeys } from '../sealing/key.js';
import { ownerService } from '../sealing/owner-service.js';

/** A Temporal server, and how to reach it. */
export interface TemporalTarget {
  address: string;
  namespace: string;
  embedded: boolean;
  /** Where the embedded server's key is. Any other server has access control of its own. */
  home?: string;
  /** TLS, API key and headers. */
  options: ClientConnectConfig['connectionOptions'];
}

export const embeddedTarget = (address: string, home: string = waveHome()): TemporalTarget => ({
  address,
  namespace: 'default',
  embedded: true,
  home,
  options: {},
});

/** The server that Temporal's own settings name, if they name one. */
export function externalTarget(): TemporalTarget | null {
  try {
    const { connectionOptions: options, namespace } = loadClientConnectConfig();
    if (!options.address) return null;
    return { address: options.address, namespace: namespace || 'default', embedded: false, options };
  } catch (error) {
    throw new UsageError(
      `Temporal's settings cannot be read: ${messageOf(error)}\nCorrect the TEMPORAL_ variables or temporal.toml.`,
    );
  }
}

// gRPC's PERMISSION_DENIED and UNAUTHENTICATED.
const REFUSALS = [7, 16];

function refusalIn(error: unknown): string | null {
  if (isGrpcServiceError(error)) return REFUSALS.includes(error.code) ? error.details : null;
  return error instanceof Error ? refusalIn(error.cause) : null;
}

export function unreachable({ address, embedded }: TemporalTarget, cause: unknown): WaveError {
  const refusal = refusalIn(cause);
  if (refusal !== null) {
    const check = 'Check TEMPORAL_API_KEY and TEMPORAL_NAMESPACE, or your Temporal profile.';
    return new WaveError(`The Temporal server at ${address} refuses Wave: ${refusal}\n${check}`, { cause });
  }
  const remedy = embedded
    ? 'Run `wave down` and then `wave up`; no wave is lost.'
    : 'Check that it runs and that TEMPORAL_ADDRESS or your Temporal profile is right. Without them, Wave uses a server of its own.';
  return new WaveError(`The Temporal server at ${address} cannot be reached: ${messageOf(cause)}\n${remedy}`, {
    cause,
  });
}

/** The caller closes `client.connection`. */
export async function connect(target: TemporalTarget, { retries = true } = {}): Promise<Client> {
  const keys = target.home === undefined ? null : await readKeys(target.home);
  const connection = Connection.lazy({
    ...target.options,
    address: target.address,
    connectTimeout: '5s',
    ...(!retries && { interceptors: [] }),
    channelArgs: {
      // Left alone, gRPC waits up to two minutes before it tries a restarted server again.
      'grpc.initial_reconnect_backoff_ms': 100,
      'grpc.max_reconnect_backoff_ms': 1000,
      // Nothing reads these statistics of each call.
      'grpc.enable_channelz': 0,
      // A proxy cannot reach this machine's loopback.
      'grpc.enable_http_proxy': /^(127\.|localhost\b|\[::1\])/.test(target.address) ? 0 : 1,
    },
  });
  try {
    await connection.ensureConnected();
  } catch (error) {
    await connection.close();
    throw unreachable(target, error);
  }
  if (keys)
    Object.assign(connection, { workflowService: ownerService(connection.workflowService, keys, target.namespace) });
  return new Client({ connection, namespace: target.namespace });
}

export async function withClient<T>(target: TemporalTarget, use: (client: Client) => Promise<T>): Promise<T> {
  const client = await connect(target);
  try {
    return await use(client);
  } finally {
    await client.connection.close();
  }
}
