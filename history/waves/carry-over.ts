// How open work survives an upgrade. Each build polls task queues of its own, so none ever replays another's history.
// In place of that, the host that started a workflow replaces its run with one on the new queue, which goes on from the
// journal.

import type { Client } from '@temporalio/client';
import { ownQueue, thisBuild } from '../../adapters/system/build.js';
import { type Build, isNewer, isSameBuild } from '../../domain/base/build.js';
import { WaveError } from '../../domain/base/errors.js';
import { waveId } from '../../domain/base/ids.js';
import type { CampaignInput } from '../../domain/series/campaign.js';
import { SERIES_KINDS } from '../../domain/series/state.js';
import { summaryLine } from '../../domain/views/documents/web-ui.js';
import { planWith } from '../../domain/wave/additions.js';
import type { Carried, CarryReason } from '../../domain/wave/carry.js';
import { projectAttribute, taskTimeout, type WaveInput } from '../../domain/wave/input.js';
import { type WaveEntry, waveViewOf } from '../../domain/wave/view.js';
import { isArchived } from '../archive/archive.js';
import {
  buildOf,
  CARRY_REASON,
  fetchEvents,
  type HistoryEvent,
  runIdOf,
  unlessNotFound,
  wasInterrupted,
} from '../events/events.js';
import { journalAt } from '../journals/journal.js';
import { keepJournals, orKept } from '../journals/kept-journals.js';
import { listRuns } from './registry.js';

/** Parents first: a series would take the end of its wave's run for the end of the wave. */
const IN_ORDER = [['tickets', ...SERIES_KINDS], ['wave']];

export interface Outdated {
  type: string;
  workflowId: string;
  runId: string;
  /** The name of a wave or a series. Null for the book of tickets. */
  name: string | null;
  build: Build;
  rows: number;
  searchable: boolean;
}

type AnyInput = Partial<WaveInput & CampaignInput>;

/** Null unless the workflow is this host's, and its latest run must be replaced. */
async function examine(
  { client, root, host }: Carrier,
  { type, workflowId }: Pick<Outdated, 'type' | 'workflowId'>,
  mustGo: (events: readonly HistoryEvent[]) => boolean,
): Promise<Outdated | null> {
  const events = await fetchEvents(client, workflowId);
  const runId = events && runIdOf(events);
  if (!events || !runId) return null;
  const build = buildOf(events);
  if (!mustGo(events) || isNewer(build, thisBuild())) return null;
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

const isOfAnotherBuild = (events: readonly HistoryEvent[]): boolean => !isSameBuild(buildOf(events), thisBuild());

/** The open workflows of this host that an earlier build runs. */
export async function findOutdated(carrier: Carrier, types = IN_ORDER.flat()): Promise<Outdated[]> {
  const runs = await listRuns(carrier.client, carrier.project, types, 'open');
  const others = runs.filter(({ taskQueue }) => taskQueue !== ownQueue(carrier.project));
  // A run that cannot be read must not keep the others back. Reading it with any command says why.
  const found = await Promise.all(others.map((run) => examine(carrier, run, isOfAnotherBuild).catch(() => null)));
  return found.filter((run) => run !== null);
}

/** One call to the server ends the old run and starts the new, so the id is never free and no signal is refused. */
async function replace({ client, root, project, host }: Carrier, run: Outdated, why: CarryReason): Promise<void> {
  const { type, workflowId, runId, name, rows, searchable } = run;
  await keepJournals(client, root, workflowId);
  await client.workflow.start(type, {
    workflowId,
    taskQueue: ownQueue(project),
    workflowIdConflictPolicy: 'TERMINATE_EXISTING',
    workflowTaskTimeout: taskTimeout(rows),
    args: [{ carriedFrom: runId, why, home: host } satisfies Carried],
    staticSummary: summaryLine(
      `${name ?? 'Tickets'}, carried over ${why === 'upgrade' ? `from Wave ${run.build.version}` : 'after an interruption'}`,
    ),
    typedSearchAttributes: projectAttribute({ searchable, project }),
  });
}

/** Replaces every outdated run. Safe to kill and run again. Only the host's one Temporal worker calls it. */
export async function carryOver(carrier: Carrier): Promise<Outdated[]> {
  const carried: Outdated[] = [];
  for (const types of IN_ORDER) {
    for (const run of await findOutdated(carrier, types)) {
      await replace(carrier, run, 'upgrade');
      carried.push(run);
    }
  }
  return carried;
}

/** A wave's lock and merge queues end with its run, unless someone has reset that. The next run needs their ids. */
async function endLockAndQueues(client: Client, { workflowId, runId }: Outdated): Promise<void> {
  const children = ((await fetchEvents(client, workflowId, runId)) ?? []).flatMap(
    ({ childWorkflowExecutionStartedEventAttributes: child }) =>
      ['lock', 'queue'].includes(child?.workflowType?.name ?? '') ? (child?.workflowExecution ?? []) : [],
  );
  for (const [id, run] of new Map(children.map((child) => [child.workflowId ?? '', child.runId ?? ''])))
    await unlessNotFound(client.workflow.getHandle(id, run).terminate(CARRY_REASON));
}

/**
 * Replaces the runs that someone other than their owner has ended. A wave does that for its own rows.
 * With `open`, every open history is read too, which ends those that someone has written to.
 */
export async function carryOverInterrupted(
  carrier: Carrier,
  { closedAfter, open }: { closedAfter: Date; open: boolean },
): Promise<Outdated[]> {
  const { client, root, project } = carrier;
  const types = IN_ORDER.flat();
  for (const { workflowId } of open ? await listRuns(client, project, [...types, 'row', 'queue'], 'open') : [])
    await fetchEvents(client, workflowId);
  const closed = await listRuns(client, project, types, { closedAfter });
  const carried: Outdated[] = [];
  for (const run of new Map(closed.map((one) => [one.workflowId, one])).values()) {
    if (isArchived(root, run.workflowId.slice(waveId(project, '').length))) continue;
    // A run that can never be read must not keep the others back.
    const found = await examine(carrier, run, wasInterrupted).catch((error) =>
      error instanceof WaveError ? null : Promise.reject(error),
    );
    if (!found) continue;
    await endLockAndQueues(client, found);
    await replace(carrier, found, 'terminated');
    carried.push(found);
  }
  return carried;
}
