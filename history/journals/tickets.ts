import type { Client } from '@temporalio/client';
import { ownQueue } from '../../adapters/system/build.js';
import { ticketsId } from '../../domain/base/ids.js';
import { type Ticket, type TicketBook, type TicketEntry, ticketsIn } from '../../domain/wave/coordination/records.js';
import { fetchJournal } from './journal.js';

/** Signals the project's book of tickets, which is started on first use. */
export async function signalTickets(
  client: Client,
  project: string,
  signal: 'ticket' | 'subscribe',
  payload: unknown,
): Promise<void> {
  await client.workflow.signalWithStart('tickets', {
    workflowId: ticketsId(project),
    taskQueue: ownQueue(project),
    args: [{ tickets: [], waves: [] } satisfies TicketBook],
    staticSummary: 'Dependencies between lanes',
    signal,
    signalArgs: [payload],
  });
}

export async function readTickets(
  client: Client,
  project: string,
): Promise<{ tickets: Ticket[]; requestIds: unknown[] }> {
  const journal = await fetchJournal<TicketBook, TicketEntry>(client, ticketsId(project));
  const entries = journal?.entries ?? [];
  return {
    tickets: journal ? ticketsIn(journal.input, entries) : [],
    requestIds: entries.map((entry) => entry.type === 'ticket' && entry.requestId),
  };
}
