// Answers the Web UI's calls. The calls are Temporal's gRPC methods as JSON, under the routes that its schema declares.

import { type Client, type Connection, isGrpcServiceError } from '@temporalio/client';
import proto from '@temporalio/proto';
import type { Method, Root, Type } from 'protobufjs';
import protojson from 'protobufjs/ext/protojson.js';
import { GRPC } from '../../worker/sealing/proto.js';

type Json = Record<string, unknown>;
type Binding = { get?: string; post?: string; additional_bindings?: Binding | Binding[] };

interface Route {
  verb: 'get' | 'post';
  /** A segment in braces names a field of the request. */
  segments: string[];
  service: keyof typeof SERVICES;
  method: Method;
}

const SERVICES = {
  workflowService: 'temporal.api.workflowservice.v1.WorkflowService',
  operatorService: 'temporal.api.operatorservice.v1.OperatorService',
};

function routesOf(service: Route['service']): Route[] {
  return (proto as unknown as Root).lookupService(SERVICES[service]).methodsArray.flatMap((method) => {
    const http: Binding = Object.assign({}, ...(method.parsedOptions ?? []))['(google.api.http)'] ?? {};
    return [http, http.additional_bindings ?? []].flat().flatMap((binding): Route | [] => {
      const verb = binding.get ? 'get' : 'post';
      const segments = binding[verb]?.split('/');
      return segments ? { verb, segments, service, method: method.resolve() as Method } : [];
    });
  });
}

let routes: Route[] | undefined;

const isField = (segment: string): boolean => segment.startsWith('{');

/** `path` is dotted, in snake or camel case. A field that the schema lacks is passed over. */
function setField(type: Type, json: Json, path: string, text: string): void {
  const [first = '', ...rest] = path.split('.');
  const name = first.replace(/_(\w)/g, (_, letter: string) => letter.toUpperCase());
  const field = type.fieldsArray.find((one) => one.name === name);
  if (!field) return;
  const isNumber = !['string', 'bytes'].includes(field.type) && /^\d+$/.test(text);
  if (rest.length === 0) json[name] = isNumber ? Number(text) : field.type === 'bool' ? text === 'true' : text;
  else {
    json[name] ??= {};
    setField(field.resolve().resolvedType as Type, json[name] as Json, rest.join('.'), text);
  }
}

interface ApiReply {
  status: number;
  value: unknown;
}

/** A call with a body is a POST. Every call goes through Wave's client, which signs and checks it as it does a command's. */
export async function answerApi(client: Client, path: string, body: unknown, signal: AbortSignal): Promise<ApiReply> {
  const { pathname, searchParams } = new URL(path, 'http://localhost');
  const given = pathname.split('/').map(decodeURIComponent);
  routes ??= [...routesOf('workflowService'), ...routesOf('operatorService')];
  const route = routes.find(
    ({ verb, segments }) =>
      (verb === 'get') === (body === undefined) &&
      segments.length === given.length &&
      segments.every((segment, index) => isField(segment) || segment === given[index]),
  );
  if (!route) return { status: 404, value: { code: GRPC.notFound, message: 'There is nothing at this address.' } };

  const { name, resolvedRequestType: asks, resolvedResponseType: answers } = route.method;
  const json: Json = { ...(body as Json) };
  for (const [field, text] of searchParams) if (text) setField(asks as Type, json, field, text);
  for (const [index, segment] of route.segments.entries())
    if (isField(segment)) setField(asks as Type, json, segment.slice(1, -1), given[index] ?? '');
  const service = (client.connection as Connection)[route.service];
  const call = Reflect.get(service, name.charAt(0).toLowerCase() + name.slice(1)).bind(service);
  try {
    const request = protojson.fromJson(asks as Type, json, { ignoreUnknownFields: true });
    const answer = await client.withAbortSignal<object>(signal, () => call(request));
    return { status: 200, value: protojson.toJson(answers as Type, (answers as Type).fromObject(answer)) };
  } catch (error) {
    if (!isGrpcServiceError(error)) throw error;
    return { status: error.code === GRPC.notFound ? 404 : 400, value: { code: error.code, message: error.details } };
  }
}
