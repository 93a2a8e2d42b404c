import type { Client } from '@temporalio/client';
import type { Ticket } from '../domain/coordination/records.js';
import type { TicketBook, TicketEntry } from '../domain/coordination/tickets.js';
import { projectQueue, ticketsId } from '../domain/ids.js';
import { entriesOf, fetchEvents, inputOf } from './events.js';

/** Signals the project's book of tickets, which is started on first use. */
export async function signalTickets(
  client: Client,
  project: string,
  signal: 'ticket' | 'subscribe',
  payload: unknown,
): Promise<void> {
  await client.workflow.signalWithStart('tickets', {
    workflowId: ticketsId(project),
    taskQueue: projectQueue(project),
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
  const events = (await fetchEvents(client, ticketsId(project))) ?? [];
  const book = inputOf<TicketBook>(events);
  const entries = entriesOf<TicketEntry>(events);
  const all = [...(book?.tickets ?? []), ...entries.map(({ ticket }) => ticket)];
  return {
    tickets: [...new Map(all.map((ticket) => [ticket.id, ticket])).values()],
    requestIds: entries.map(({ requestId }) => requestId),
  };
}
