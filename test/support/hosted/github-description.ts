import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { completed } from './github-responses.js';
import { jsonOf, type Reply, type Request } from './loopback.js';
import { packedFiles } from './packed.js';

const FILE = 'generated/api.github.com.json';

async function load() {
  const description = JSON.parse(
    await readFile(join(await packedFiles('@octokit/openapi', '24.0.0', [FILE]), FILE), 'utf8'),
  );
  const inlined = (node) => {
    if (Array.isArray(node)) return node.map(inlined);
    if (typeof node !== 'object' || node === null) return node;
    if (node.$ref)
      return inlined(
        node.$ref
          .split('/')
          .slice(1)
          .reduce((parent, key) => parent[key], description),
      );
    return Object.fromEntries(Object.entries(node).map(([key, value]) => [key, inlined(value)]));
  };
  // Of two paths that fit, the one with a fixed word where the other has a parameter is meant.
  const routes = Object.keys(description.paths)
    .sort()
    .map((path) => ({
      path,
      pattern: new RegExp(`^${path.replace(/\{([\w-]+)\}/g, (_, name) => `(?<${name.replaceAll('-', '_')}>[^/]+)`)}$`),
    }));
  return { paths: description.paths, routes, inlined };
}

let loading: ReturnType<typeof load> | undefined;

const validators = new WeakMap<object, z.ZodType>();

function demand(schema: object, value: unknown, what: string) {
  if (!validators.has(schema)) validators.set(schema, z.fromJSONSchema(schema, { defaultTarget: 'openapi-3.0' }));
  const { error } = validators.get(schema).safeParse(value);
  if (error) throw new Error(`${what} does not fit GitHub's description: ${z.prettifyError(error)}`);
}

const responseSchemas = new WeakMap<object, object>();

/** The reply with all that GitHub's description requires. It throws if that then does not fit. */
function described(operation, inlined, reply: Reply): Reply {
  // The description leaves out many refusals that GitHub gives.
  if (reply.status >= 300) return reply;
  const response = operation.responses[reply.status];
  if (!response) throw new Error(`GitHub describes no response ${reply.status}`);
  if (reply.status === 204) return reply;
  if (!responseSchemas.has(response))
    responseSchemas.set(response, inlined(response).content['application/json'].schema);
  const schema = responseSchemas.get(response);
  const body = completed(schema, reply.body);
  demand(schema, body, 'The response');
  return { ...reply, body };
}

const keysOf = (schema): string[] => [
  ...Object.keys(schema.properties ?? {}),
  ...(schema.oneOf ?? schema.anyOf ?? []).flatMap(keysOf),
];

/** Gives a function that finds a request's operation and parameters, and throws for anything that is not described. */
export async function githubDescription() {
  loading ??= load();
  const { paths, routes, inlined } = await loading;
  return (request: Request) => {
    const method = request.method.toLowerCase();
    const path = request.url.pathname.replace(/^\/api\/v3/, '');
    const route = routes.find((one) => paths[one.path][method] && one.pattern.test(path));
    if (!route) throw new Error('GitHub describes no such operation');
    const operation = paths[route.path][method];
    const declared = inlined(operation.parameters ?? []);
    const inPath = Object.entries(route.pattern.exec(path)?.groups ?? {}).map(([name, text]) => [
      name,
      decodeURIComponent(text),
    ]);
    const parameters = Object.fromEntries(
      [...inPath, ...request.url.searchParams].map(([name, text]) => {
        const schema = declared.find((one) => one.name === name)?.schema;
        if (!schema) throw new Error(`GitHub describes no parameter "${name}"`);
        const value = schema.type === 'integer' ? Number(text) : text;
        demand(schema, value, name);
        return [name, value];
      }),
    );

    const body = jsonOf(request);
    const schema = inlined(operation.requestBody?.content['application/json'].schema ?? {});
    if (body || operation.requestBody?.required) demand(schema, body, 'The body');
    const unknown = Object.keys(body ?? {}).find((key) => !keysOf(schema).includes(key));
    if (unknown) throw new Error(`GitHub describes no field "${unknown}"`);
    return {
      operation: operation.operationId as string,
      input: { ...parameters, ...body },
      fit: (reply: Reply) => described(operation, inlined, reply),
    };
  };
}
