import type { Client, Connection } from '@temporalio/client';
import { msToTs } from '@temporalio/common';

// The values of Temporal's IndexedValueType.
const KEYWORD = 2;
const BOOL = 5;
const SEARCH_ATTRIBUTES = { WaveProject: KEYWORD, WaveNeedsPerson: BOOL };

/** The same attributes, as flags of `temporal server start-dev`. */
export const ATTRIBUTE_FLAGS = Object.entries(SEARCH_ATTRIBUTES).map(
  ([name, type]) => `--search-attribute=${name}=${type === BOOL ? 'Bool' : 'Keyword'}`,
);

const operatorOf = (client: Client): Connection['operatorService'] => (client.connection as Connection).operatorService;

/** False too where the user may not ask, as on Temporal Cloud. */
export async function hasSearchAttributes(client: Client): Promise<boolean> {
  const known = await operatorOf(client)
    .listSearchAttributes({ namespace: client.options.namespace })
    .catch(() => null);
  return Object.entries(SEARCH_ATTRIBUTES).every(([name, type]) => known?.customAttributes[name] === type);
}

/** How long the server keeps the history of a closed wave. */
export async function retentionDays(client: Client): Promise<number> {
  const { config } = await client.workflowService.describeNamespace({ namespace: client.options.namespace });
  return Number(config?.workflowExecutionRetentionTtl?.seconds ?? 0) / 86_400;
}

/** For the embedded server only. Safe to repeat. */
export async function prepareNamespace(client: Client): Promise<void> {
  const { namespace } = client.options;
  // History is the only record, and by default it is deleted a day after its workflow closes.
  const config = { workflowExecutionRetentionTtl: msToTs('36500 days') };
  await client.workflowService.updateNamespace({ namespace, config });
  if (await hasSearchAttributes(client)) return;
  await operatorOf(client).addSearchAttributes({ namespace, searchAttributes: SEARCH_ATTRIBUTES });
}
