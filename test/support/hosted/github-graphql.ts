import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { graphqlRunner } from './graphql.js';
import { packedFiles } from './packed.js';

/** A refusal that GitHub itself would give. Any other error is a fault of the query or of the stand-in. */
export class Declined extends Error {}

const load = async () =>
  graphqlRunner(
    await readFile(
      join(await packedFiles('@octokit/graphql-schema', '15.26.1', ['schema.graphql']), 'schema.graphql'),
      'utf8',
    ),
  );

let loading: ReturnType<typeof load> | undefined;

/** Validates a query and its variables against GitHub's published schema, and runs it. */
export async function runGitHubQuery({ query, variables }, root: object) {
  loading ??= load();
  const body = await (await loading)(query, variables, root);
  const fault = body.errors?.find(({ originalError }) => !(originalError instanceof Declined));
  if (fault) throw fault;
  return { status: 200, body };
}
