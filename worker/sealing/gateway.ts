// A gRPC server in front of the owner's service, for the two callers that cannot be handed that service as an object:
// the SDK's native core, and Temporal's CLI.

import { once } from 'node:events';
import { createServer, type Http2Server, type IncomingHttpHeaders, type ServerHttp2Stream } from 'node:http2';
import type { ListenOptions } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { type Connection, isGrpcServiceError } from '@temporalio/client';
import { messageOf } from '../../domain/base/errors.js';
import { api, GRPC, grpcError } from './proto.js';

interface MessageType {
  decode(bytes: Uint8Array): object;
  encode(message: object): { finish(): Uint8Array };
}

const PATH = /^\/temporal\.api\.(workflow|operator)service\.v1\.\w+\/(\w)(\w+)$/;
/** The headers by which the server knows what its caller can do. */
const PASSED_ON = ['client-name', 'client-version', 'supported-features', 'supported-server-versions'];
const MILLISECONDS: Record<string, number> = { H: 3_600_000, M: 60_000, S: 1000, m: 1, u: 1e-3, n: 1e-6 };
const DETAILS = 'grpc-status-details-bin';
/** A message follows a byte that says whether it is compressed, and four with its length. */
const PREFIX_BYTES = 5;

function deadlineOf(headers: IncomingHttpHeaders): number {
  const [, amount, unit = ''] = /^(\d+)(\w)$/.exec(String(headers['grpc-timeout'])) ?? [];
  return Date.now() + Number(amount) * (MILLISECONDS[unit] ?? Number.NaN) || Number.POSITIVE_INFINITY;
}

async function call(connection: Connection, stream: ServerHttp2Stream, headers: IncomingHttpHeaders): Promise<Buffer> {
  const [, kind, initial = '', rest = ''] = PATH.exec(headers[':path'] ?? '') ?? [];
  const [service, messages]: object[] =
    kind === 'operator'
      ? [connection.operatorService, api.operatorservice.v1]
      : [connection.workflowService, api.workflowservice.v1];
  const typeOf = (role: string): MessageType | undefined => Reflect.get(messages as object, initial + rest + role);
  const [requestType, answerType] = [typeOf('Request'), typeOf('Response')];
  if (!kind || !requestType || !answerType) throw grpcError(GRPC.unimplemented, `Unknown method ${headers[':path']}`);

  const left = new AbortController();
  const leave = (): void => left.abort();
  stream.once('close', leave);
  const body = await buffer(stream.iterator({ destroyOnReturn: false }));
  const request = requestType.decode(body[0] ? gunzipSync(body.subarray(PREFIX_BYTES)) : body.subarray(PREFIX_BYTES));
  const metadata = Object.fromEntries(PASSED_ON.flatMap((name) => (headers[name] ? [[name, `${headers[name]}`]] : [])));
  const send = (): Promise<object> =>
    Reflect.get(service as object, initial.toLowerCase() + rest).call(service, request);
  const answer = await connection
    .withAbortSignal(left.signal, () =>
      connection.withDeadline(deadlineOf(headers), () => connection.withMetadata(metadata, send)),
    )
    .finally(() => stream.off('close', leave));
  const bytes = answerType.encode(answer).finish();
  const prefix = Buffer.alloc(PREFIX_BYTES);
  prefix.writeUInt32BE(bytes.length, 1);
  return Buffer.concat([prefix, bytes]);
}

function statusOf(error: unknown): Record<string, string | number> {
  const known = isGrpcServiceError(error) ? error : null;
  const [details] = known?.metadata.get(DETAILS) ?? [];
  return {
    'grpc-status': known?.code ?? GRPC.internal,
    'grpc-message': encodeURIComponent(Buffer.from(known?.details ?? messageOf(error)).toString()),
    ...(details && { [DETAILS]: details.toString('base64').replace(/=+$/, '') }),
  };
}

async function answer(stream: ServerHttp2Stream, answering: Promise<Buffer>): Promise<void> {
  const head = { ':status': 200, 'content-type': 'application/grpc' };
  const outcome = await answering.catch(statusOf);
  if (stream.destroyed || stream.closed) return;
  if (!Buffer.isBuffer(outcome)) return stream.respond({ ...head, ...outcome }, { endStream: true });
  stream.respond(head, { waitForTrailers: true });
  stream.once('wantTrailers', () => stream.sendTrailers({ 'grpc-status': 0 })).end(outcome);
}

/** `admits` is given a call's `authorization` header. The server keeps no process alive. */
export async function serveGateway(
  connection: Connection,
  where: ListenOptions,
  admits: (authorization: string) => boolean,
): Promise<Http2Server> {
  // In megabytes. At the default of 10, a few long histories at once would have further calls refused.
  const server = createServer({ maxSessionMemory: 1000 });
  server.on('stream', (stream, headers) => {
    // A caller that has left is told nothing.
    stream.on('error', () => {});
    const refusal = (): Promise<never> => Promise.reject(grpcError(GRPC.unauthenticated, 'This port is private.'));
    void answer(stream, admits(headers.authorization ?? '') ? call(connection, stream, headers) : refusal());
  });
  await once(server.listen(where).unref(), 'listening');
  return server;
}
