// Agents of one wave can post records to each other: requests, questions, decisions. The wave journals each record
// (posting.ts), and gives an open one to the row that can act on it, or else to a person (triage.ts). A ticket is the
// same between lanes.

import { z } from 'zod';

const Kind = z.enum([
  'request',
  'ack',
  'claim',
  'evidence',
  'decision',
  'blocker',
  'handoff',
  'clarification-request',
  'orchestrator-guidance',
  'resolved-by-policy',
  'human-escalation',
  'human-feedback',
]);
const Status = z.enum(['open', 'acknowledged', 'in_progress', 'resolved', 'closed', 'superseded', 'cancelled']);

const id = z.string().regex(/^\w[\w.:-]{0,99}$/, 'must be up to 100 letters, digits, ".", ":", "-" and "_"');
const name = z.string().trim().min(1).max(100);
const targets = z
  .array(z.string().regex(/^(agent|capability):\S{1,100}$/, 'must be agent:<id> or capability:<name>'))
  .max(20);

/** The signal `coordinate`: a new record, or a change to the one with its id. */
export const Post = z.object({
  requestId: z.string().min(1).max(200),
  agent: name,
  id: id.optional(),
  kind: Kind.optional(),
  status: Status.optional(),
  summary: z.string().trim().min(1).max(500).optional(),
  detail: z.string().max(4000).optional(),
  targets: targets.optional(),
  /** The records that this one answers or cites. */
  dependsOn: z.array(id).max(20).optional(),
  /** A person's answer to a question. */
  response: z.string().trim().min(1).max(4000).optional(),
});
export type Post = z.infer<typeof Post>;

export interface CoordinationRecord extends Required<Omit<Post, 'requestId' | 'response'>> {
  /** The row that must act on the record. */
  assignee: string | null;
  /** Every row that a clarification has been put to. */
  routes: string[];
  /** Only a person can settle the record now. */
  escalated: boolean;
  response: string | null;
  createdAt: number;
  routedAt: number | null;
  acknowledgedAt: number | null;
  resolvedAt: number | null;
}

/** What one lane's wave needs from another's. */
export const Ticket = z.object({
  id,
  ownerLane: name,
  ownerWave: z.int().min(0).nullable(),
  requesterLane: name,
  requesterWave: z.int().min(0).nullable(),
  agent: name,
  summary: z.string().trim().min(1).max(500),
  detail: z.string().max(2000),
  targets,
  required: z.boolean(),
  status: Status,
});
export type Ticket = z.infer<typeof Ticket>;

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

/** The input of the workflow that keeps a project's tickets. */
export interface TicketBook {
  tickets: Ticket[];
  /** The workflow ids of the waves that are told of each change. */
  waves: string[];
}

export type TicketEntry = { type: 'ticket'; ticket: Ticket; requestId: string | undefined } | { type: 'carried' };

/** Each ticket as it was last changed. */
export function ticketsIn(book: TicketBook, entries: readonly TicketEntry[]): Ticket[] {
  const all = [...book.tickets, ...entries.flatMap((entry) => (entry.type === 'ticket' ? entry.ticket : []))];
  return [...new Map(all.map((ticket) => [ticket.id, ticket])).values()];
}
