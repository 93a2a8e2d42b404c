import type { Ticket } from './records.js';

/** The input of the workflow that keeps a project's tickets. */
export interface TicketBook {
  tickets: Ticket[];
  /** The workflow ids of the waves that it tells. */
  waves: string[];
}

export type TicketEntry = { type: 'ticket'; ticket: Ticket; requestId: string | undefined } | { type: 'carried' };

/** Each ticket as it was last changed. */
export function ticketsIn(book: TicketBook, entries: readonly TicketEntry[]): Ticket[] {
  const all = [...book.tickets, ...entries.flatMap((entry) => (entry.type === 'ticket' ? entry.ticket : []))];
  return [...new Map(all.map((ticket) => [ticket.id, ticket])).values()];
}
