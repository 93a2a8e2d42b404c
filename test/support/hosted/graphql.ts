import { createRequire } from 'node:module';
import { join } from 'node:path';
import { npmTool } from '../tools.js';

/** Gives a function that validates a query and its variables against the schema, and runs it. */
export async function graphqlRunner(schemaText: string) {
  const tool = await npmTool('graphql-16.11.0', 'graphql@16.11.0');
  const { buildSchema, graphql } = createRequire(join(tool, 'package.json'))('graphql');
  const schema = buildSchema(schemaText, { assumeValid: true });
  return (source: string, variableValues: object, rootValue: object) =>
    graphql({ schema, source, variableValues, rootValue });
}
