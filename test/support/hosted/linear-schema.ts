import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { graphqlRunner } from './graphql.js';
import { packedFiles } from './packed.js';

const TYPES = 'dist/index-BIx7r7sR.d.mts';

/** `Maybe<Array<Scalars["ID"]>>` becomes `[ID!]`. */
function typeOf(text: string): string {
  const [, wrapper, inner] = /^(Maybe|InputMaybe|Array)<(.*)>$/.exec(text) ?? [];
  if (wrapper) return wrapper === 'Array' ? `[${typeOf(inner)}]!` : typeOf(inner).slice(0, -1);
  return `${/^Scalars\["(\w+)"\]/.exec(text)?.[1] ?? text}!`;
}

/** Linear's SDK ships its schema as generated TypeScript, with a type for each field's arguments. This turns it back. */
function schemaText(typescript: string) {
  const source = typescript.replace(/\/\*\*.*?\*\//gs, '').replaceAll('$1', '');
  const shapes = new Map(
    [...source.matchAll(/^type (\w+) = [\w &]*\{\n(.*?)^\};/gms)].map(([, name, body]) => [name, body]),
  );
  const enums = new Map([...source.matchAll(/^declare enum (\w+) \{(.*?)\}/gms)].map(([, name, body]) => [name, body]));
  const needed = new Set(['Query', 'Mutation']);
  const fields = (name: string, argumentsOf = (_: string) => '') =>
    [...(shapes.get(name) ?? '').matchAll(/^ *([a-z]\w*)\??: (.*);$/gm)].map(([, field, text]) => {
      const type = typeOf(text);
      needed.add(type.replace(/\W/g, ''));
      return `${field}${argumentsOf(field)}: ${type}`;
    });
  const definitions: string[] = [];
  for (const name of needed) {
    const argumentsOf = (field: string) => {
      const list = fields(`${name}${field[0].toUpperCase()}${field.slice(1)}Args`);
      return list.length ? `(${list.join(', ')})` : '';
    };
    if (enums.has(name))
      definitions.push(
        `enum ${name} { ${enums
          .get(name)
          ?.match(/(?<=")\w+(?=")/g)
          ?.join(' ')} }`,
      );
    else if (shapes.get(name)?.includes('__typename'))
      definitions.push(`type ${name} { ${fields(name, argumentsOf).join('\n')} }`);
    else if (shapes.has(name)) definitions.push(`input ${name} { ${fields(name).join('\n')} }`);
    else if (!['String', 'Int', 'Float', 'Boolean', 'ID'].includes(name)) definitions.push(`scalar ${name}`);
  }
  return definitions.join('\n');
}

async function load() {
  const sdk = await packedFiles('@linear/sdk', '104.2.0', [TYPES]);
  return graphqlRunner(schemaText(await readFile(join(sdk, TYPES), 'utf8')));
}

let loading: ReturnType<typeof load> | undefined;

/** Gives a function that validates a query and its variables against Linear's schema, and runs it. */
export function linearSchema() {
  loading ??= load();
  return loading;
}
