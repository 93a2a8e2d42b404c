import type { CoordinationRecord, Ticket } from './records.js';

export const isOpen = ({ status }: Pick<Ticket, 'status'>): boolean =>
  ['open', 'acknowledged', 'in_progress'].includes(status);

/** A ticket that names no wave concerns every wave of its lane. */
export function concerns(ticket: Ticket, lane: string, wave: number): boolean {
  return (
    (ticket.ownerLane === lane && (ticket.ownerWave ?? wave) === wave) ||
    (ticket.requesterLane === lane && (ticket.requesterWave ?? wave) === wave)
  );
}

export const humanQuestions = (records: readonly CoordinationRecord[]): CoordinationRecord[] =>
  records.filter((record) => record.escalated && isOpen(record));

export const respondCommand = (wave: string, id: string): string =>
  `wave feedback respond ${wave} --id ${id} --response "…"`;
