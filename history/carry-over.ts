import { SERIES_KINDS } from '../domain/series/state.js';
// An upgrade. Each build polls task queues of its own, so none ever replays another's history. In place of that, the
// host that started a workflow replaces its run with one on the new queue, which goes on from the journal.

import type { Client } from '@temporalio/client';
import { ownQueue, thisBuild } from '../adapters/system/build.js';
import type { Build } from '../domain/build.js';
import { isNewer, isSameBuild } from '../domain/build.js';
import type { Carried } from '../domain/carry.js';
import { summaryLine } from '../domain/documents/web-ui.js';
import type { CampaignInput } from '../domain/series/campaign.js';
import { planWith } from '../domain/wave/additions.js';
import type { WaveInput } from '../domain/wave/input.js';
import { projectAttribute, taskTimeout } from '../domain/wave/input.js';
import { type WaveEntry, waveViewOf } from '../domain/wave/view.js';
import { buildOf, fetchEvents } from './events.js';
import { journalAt } from './journal.js';
import { keepJournals, orKept } from './kept-journals.js';
import { listRuns } from './registry.js';

/** Parents first: a series would take the end of its wave's run for the end of the wave. */
const IN_ORDER = [['tickets', ...SERIES_KINDS], ['wave']];

export interface Outdated {
  type: string;
  workflowId: string;
  runId: string;
  /** Of a wave or a series. */
  name: string | null;
  build: Build;
  rows: number;
  searchable: boolean;
}

type AnyInput = Partial<WaveInput & CampaignInput>;

async function examine({ client, root, host }: Carrier, type: string, workflowId: string): Promise<Outdated | null> {
  const events = await fetchEvents(client, workflowId);
  const runId = events?.[0]?.workflowExecutionStartedEventAttributes?.originalExecutionRunId;
  if (!events || !runId) return null;
  const build = buildOf(events);
  if (isSameBuild(build, thisBuild()) || isNewer(build, thisBuild())) return null;
  const { input, entries } = await orKept(root, workflowId, journalAt<AnyInput, WaveEntry>(client, workflowId, events));
  const rows = input.plan ? planWith(input.plan, waveViewOf(entries)).rows.length : 0;
  const { home = host, name = null, searchable = false } = input.wave ?? input.identity ?? {};
  return home === host ? { type, workflowId, runId, name, build, searchable, rows } : null;
}

export interface Carrier {
  client: Client;
  root: string;
  project: string;
  host: string;
}

/** The open workflows of this host that an earlier build runs. */
export async function findOutdated(carrier: Carrier, types = IN_ORDER.flat()): Promise<Outdated[]> {
  const runs = await listRuns(carrier.client, carrier.project, types, 'open');
  const others = runs.filter(({ taskQueue }) => taskQueue !== ownQueue(carrier.project));
  // One that cannot be read must not keep the others back. Reading it with any command says why.
  const found = await Promise.all(
    others.map(({ type, workflowId }) => examine(carrier, type, workflowId).catch(() => null)),
  );
  return found.filter((run) => run !== null);
}

/** One call to the server ends the old run and starts the new, so the id is never free and no signal is refused. */
async function replace({ client, root, project, host }: Carrier, run: Outdated): Promise<void> {
  const { type, workflowId, runId, name, rows, searchable } = run;
  await keepJournals(client, root, workflowId);
  await client.workflow.start(type, {
    workflowId,
    taskQueue: ownQueue(project),
    workflowIdConflictPolicy: 'TERMINATE_EXISTING',
    workflowTaskTimeout: taskTimeout(rows),
    args: [{ carriedFrom: runId, why: 'upgrade', home: host } satisfies Carried],
    staticSummary: summaryLine(`${name ?? 'Tickets'}, carried over from Wave ${run.build.version}`),
    typedSearchAttributes: projectAttribute({ searchable, project }),
  });
}

/** It can be killed at any point, and run again. Only the host's one Temporal worker calls it. */
export async function carryOver(carrier: Carrier): Promise<Outdated[]> {
  const carried: Outdated[] = [];
  for (const types of IN_ORDER) {
    for (const run of await findOutdated(carrier, types)) {
      await replace(carrier, run);
      carried.push(run);
    }
  }
  return carried;
}
