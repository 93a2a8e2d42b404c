import { condition, continueAsNew, getExternalWorkflowHandle, workflowInfo } from '@temporalio/workflow';
import { requestIdOf } from '../../domain/row/signals.js';
import { type Carried, isCarriedRun } from '../../domain/wave/carry.js';
import {
  isOpen,
  Ticket,
  type TicketBook,
  type TicketEntry,
  ticketsIn,
} from '../../domain/wave/coordination/records.js';
import { readPast } from '../common/carry.js';
import { journal } from '../common/journal.js';
import { Mailbox } from '../common/mailbox.js';

/** The most closed tickets that are kept, so that all tickets fit in one payload. */
const MOST_CLOSED = 200;

/**
 * Keeps a project's dependencies between lanes. This workflow outlives every wave, and tells open waves of each change.
 */
export async function tickets(start: TicketBook | Carried): Promise<void> {
  const mailbox = new Mailbox('ticket', 'subscribe');
  const { input: book, entries, unhandled } = await readPast<TicketBook, TicketEntry>(start);
  book.tickets = ticketsIn(book, entries);
  if (isCarriedRun(start)) journal<TicketEntry>({ type: 'carried' });
  const changes: { ticket: Ticket; requestId: string | undefined }[] = [];
  let untold: string[] = [];
  const handlers = {
    ticket: (payload: unknown): void => {
      const ticket = Ticket.safeParse(payload).data;
      if (ticket) changes.push({ ticket, requestId: requestIdOf(payload) });
    },
    subscribe: (wave: unknown): void => {
      if (typeof wave === 'string') untold.push(wave);
    },
  };
  mailbox.open(handlers, unhandled);

  while (!workflowInfo().continueAsNewSuggested || changes.length + untold.length > 0) {
    await condition(() => changes.length + untold.length > 0);
    const batch = changes.splice(0);
    for (const { ticket } of batch) book.tickets = [...book.tickets.filter(({ id }) => id !== ticket.id), ticket];
    book.waves = [...new Set([...book.waves, ...untold])];
    const audience = batch.length > 0 ? book.waves : untold;
    untold = [];
    const open = book.tickets.filter(isOpen);
    const sent = await Promise.allSettled(audience.map((id) => getExternalWorkflowHandle(id).signal('tickets', open)));
    book.waves = book.waves.filter((id) => sent[audience.indexOf(id)]?.status !== 'rejected');
    // Changes are journalled last, so that whoever sees one here finds it in the waves' histories too.
    for (const change of batch) journal<TicketEntry>({ type: 'ticket', ...change });
  }
  const kept = book.tickets.filter((ticket) => !isOpen(ticket)).slice(-MOST_CLOSED);
  await continueAsNew<typeof tickets>({
    ...book,
    tickets: book.tickets.filter((ticket) => isOpen(ticket) || kept.includes(ticket)),
  });
}
