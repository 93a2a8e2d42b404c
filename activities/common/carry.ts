import { Context } from '@temporalio/activity';
import pMap from 'p-map';
import { rowId, waveId } from '../../domain/base/ids.js';
import type { RowEntry } from '../../domain/row/entries.js';
import { recordOf } from '../../domain/row/transition.js';
import { type Carried, isCarriedRun, type Past, type PastPage, TERMINATED } from '../../domain/wave/carry.js';
import { type RowUpdate, updateOf } from '../../domain/wave/row-update.js';
import {
  CARRY_REASON,
  describeRun,
  fetchEvents,
  type HistoryEvent,
  inputOf,
  unlessNotFound,
  workflowTypeOf,
} from '../../history/events/events.js';
import { ErasedError, earlierJournal, fetchJournal } from '../../history/journals/journal.js';
import { keepJournals, keptJournal, orKept } from '../../history/journals/kept-journals.js';
import type { HostContext } from './context.js';
import { guarded } from './guard.js';

/** A page of this size stays under Temporal's limit of 2 MB, even after being escaped once more as JSON. */
const PAGE_CHARACTERS = 300_000;

export interface EndedRow {
  runId: string;
  update: RowUpdate;
}

/** The activities with which a new run of a workflow takes over from the run that it replaces. */
export function carryActivities({ client, root, project }: HostContext) {
  const ownEvents = async (workflowId: string): Promise<HistoryEvent[]> =>
    (await fetchEvents(client, workflowId, Context.current().info.workflowExecution?.runId)) ?? [];

  /** If the server has erased a row's earlier run, its decisions cannot be known, so the row is withdrawn. */
  async function erasedRow(workflowId: string, own: HistoryEvent[]): Promise<Past<unknown, unknown> | null> {
    const input = inputOf<Carried>(own) as Carried;
    if (workflowTypeOf(own) !== 'row' || (await describeRun(client, workflowId, input.carriedFrom))) return null;
    const kept = await keptJournal(root, workflowId);
    if (kept?.runId === input.carriedFrom) return null;
    const unhandled = [{ name: TERMINATED, payload: null }];
    return { input, entries: kept?.entries ?? [], unhandled, createdAt: kept?.createdAt ?? Date.now() };
  }

  async function pastOf(workflowId: string): Promise<string> {
    const own = await ownEvents(workflowId);
    const past =
      (await erasedRow(workflowId, own)) ??
      (await orKept(root, workflowId, earlierJournal<unknown, unknown>(client, workflowId, own)));
    const { input, entries, unhandled, createdAt } = past;
    return JSON.stringify({ input, entries, unhandled, createdAt } satisfies Past<unknown, unknown>);
  }

  /** The run of a row that its wave started last, in this run or an earlier one. */
  async function lastStarted(wave: string, workflowId: string): Promise<string | undefined> {
    for (let events = await ownEvents(wave); events.length; ) {
      const children = events.map((event) => event.childWorkflowExecutionStartedEventAttributes?.workflowExecution);
      const [runId, input] = [children.findLast((child) => child?.workflowId === workflowId)?.runId, inputOf(events)];
      if (runId || !isCarriedRun(input)) return runId ?? undefined;
      events = (await fetchEvents(client, wave, input.carriedFrom)) ?? [];
    }
    return undefined;
  }

  async function endRow(wave: string, id: string): Promise<EndedRow | []> {
    const workflowId = rowId(project, wave, id);
    const run = await describeRun(client, workflowId);
    if (run?.status.name === 'RUNNING') {
      await unlessNotFound(client.workflow.getHandle(workflowId, run.runId).terminate(CARRY_REASON));
    }
    const runId =
      run?.runId ??
      (await lastStarted(waveId(project, wave), workflowId)) ??
      (await keptJournal(root, workflowId))?.runId;
    if (!runId) return [];
    const reading = fetchJournal<unknown, RowEntry>(client, workflowId).then(
      (journal) => journal ?? Promise.reject(new ErasedError(workflowId, [])),
    );
    const { entries } = await orKept(root, workflowId, reading).catch((error) =>
      error instanceof ErasedError && !run ? { entries: [] } : Promise.reject(error),
    );
    return { runId, update: updateOf(recordOf(id, entries)) };
  }

  return {
    readPast: guarded(async ({ workflowId, page }: { workflowId: string; page: number }): Promise<PastPage> => {
      const text = await pastOf(workflowId);
      const end = (page + 1) * PAGE_CHARACTERS;
      return { text: text.slice(end - PAGE_CHARACTERS, end), more: text.length > end };
    }),
    /** Ends the rows' earlier runs, and returns each row's last update. A row that never had a run is left out. */
    endRows: guarded(
      async (wave: string, ids: string[]): Promise<EndedRow[]> =>
        (await pMap(ids, (id) => endRow(wave, id), { concurrency: 8 })).flat(),
    ),
    keepJournals: guarded((wave: string) => keepJournals(client, root, waveId(project, wave))),
  };
}
