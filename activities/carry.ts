import { Context } from '@temporalio/activity';
import { WorkflowNotFoundError } from '@temporalio/client';
import pMap from 'p-map';
import type { Past, PastPage } from '../domain/carry.js';
import { rowId, waveId } from '../domain/ids.js';
import type { RowEntry } from '../domain/row/entries.js';
import { recordOf } from '../domain/row/transition.js';
import type { RowUpdate } from '../domain/wave/row-update.js';
import { updateOf } from '../domain/wave/row-update.js';
import { CARRY_REASON, fetchEvents } from '../history/events.js';
import { ErasedError, earlierJournal, fetchJournal } from '../history/journal.js';
import { keepJournals, keptJournal, orKept } from '../history/kept-journals.js';
import { describeRun } from '../history/lanes.js';
import type { HostContext } from './context.js';
import { guarded } from './guard.js';

/** Escaped once more as JSON, a page is still under Temporal's 2 MB. */
const PAGE_CHARACTERS = 300_000;

export interface EndedRow {
  runId: string;
  update: RowUpdate;
}

/** What a run that replaces another calls first. */
export function carryActivities({ client, root, project }: HostContext) {
  async function pastOf(workflowId: string): Promise<string> {
    const own = (await fetchEvents(client, workflowId, Context.current().info.workflowExecution?.runId)) ?? [];
    const past = await orKept(root, workflowId, earlierJournal<unknown, unknown>(client, workflowId, own));
    const { input, entries, unhandled, createdAt } = past;
    return JSON.stringify({ input, entries, unhandled, createdAt } satisfies Past<unknown, unknown>);
  }

  async function endRow(workflowId: string, id: string): Promise<EndedRow | []> {
    const run = await describeRun(client, workflowId);
    if (run?.status.name === 'RUNNING') {
      await client.workflow
        .getHandle(workflowId, run.runId)
        .terminate(CARRY_REASON)
        .catch((error) => {
          if (!(error instanceof WorkflowNotFoundError)) throw error;
        });
    }
    const runId = run?.runId ?? (await keptJournal(root, workflowId))?.runId;
    if (!runId) return [];
    const reading = fetchJournal<unknown, RowEntry>(client, workflowId).then(
      (journal) => journal ?? Promise.reject(new ErasedError(workflowId, [])),
    );
    return { runId, update: updateOf(recordOf(id, (await orKept(root, workflowId, reading)).entries)) };
  }

  return {
    readPast: guarded(async ({ workflowId, page }: { workflowId: string; page: number }): Promise<PastPage> => {
      const text = await pastOf(workflowId);
      const end = (page + 1) * PAGE_CHARACTERS;
      return { text: text.slice(end - PAGE_CHARACTERS, end), more: text.length > end };
    }),
    /** A row that never had a run is left out. */
    endRows: guarded(
      async (wave: string, ids: string[]): Promise<EndedRow[]> =>
        (await pMap(ids, (id) => endRow(rowId(project, wave, id), id), { concurrency: 8 })).flat(),
    ),
    keepJournals: guarded((wave: string) => keepJournals(client, root, waveId(project, wave))),
  };
}
