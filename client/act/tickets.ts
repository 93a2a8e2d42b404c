import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { Project } from '../../adapters/project/project.js';
import { scribe } from '../../adapters/project/scribe.js';
import { UsageError, WaveError } from '../../domain/base/errors.js';
import { blocks, bullets, inline } from '../../domain/base/markdown.js';
import { parseSignal } from '../../domain/row/signals.js';
import { describeTicket } from '../../domain/views/documents/coordination.js';
import { PROJECTIONS } from '../../domain/views/documents/paths.js';
import { concerns, Ticket } from '../../domain/wave/coordination/records.js';
import { readTickets, signalTickets } from '../../history/journals/tickets.js';
import { operatorName, refuseInsideRun } from '../session/operator.js';
import { poll } from '../session/poll.js';
import { RECEIPT_SECONDS, redacted, valid } from '../session/requests.js';
import { withServer, withSession } from '../session/service.js';

/** A lane and a wave match either side of a ticket. */
export interface TicketChoice {
  id?: string;
  lane?: string;
  wave?: number;
}

function isChosen(ticket: Ticket, { id = ticket.id, lane, wave }: TicketChoice): boolean {
  const lanes = [ticket.ownerLane, ticket.requesterLane].filter((name) => (lane ?? name) === name);
  return id === ticket.id && lanes.some((name) => wave === undefined || concerns(ticket, name, wave));
}

export function listTickets(project: Project, choice: TicketChoice = {}): Promise<Ticket[]> {
  return withServer(project, async (client) =>
    (await readTickets(client, project.name)).tickets.filter((ticket) => isChosen(ticket, choice)),
  );
}

/** Writes the tickets as a Markdown file under `.wave/`. */
export async function renderTickets(
  project: Project,
  choice: TicketChoice = {},
): Promise<{ path: string; tickets: Ticket[] }> {
  const tickets = await listTickets(project, choice);
  const path = `${PROJECTIONS}/dependencies.md`;
  const list = bullets(tickets.map((ticket) => inline(describeTicket(ticket)))) || 'None.';
  await scribe(project.root, { path, text: `${blocks('# Dependencies between lanes', list)}\n` });
  return { path, tickets };
}

/** Opens a ticket between two lanes, or changes the one with its id. Returns once every open wave has been told. */
export async function postTicket(project: Project, request: Partial<Ticket>): Promise<Ticket> {
  refuseInsideRun();
  const [known] = request.id === undefined ? [] : await listTickets(project, { id: request.id });
  if (!known && request.status)
    throw new UsageError(`There is no ticket "${request.id}". \`wave dep show\` lists them.`);
  if (!known && !(request.ownerLane && request.requesterLane && request.summary))
    throw new UsageError('A ticket needs --owner-lane, --requester-lane and --summary.');
  const blank = {
    id: `dep-${randomUUID().slice(0, 8)}`,
    agent: operatorName() ?? 'operator',
    ownerWave: null,
    requesterWave: null,
    detail: '',
    targets: [],
    required: false,
  };
  const ticket = valid(parseSignal(Ticket, { ...blank, ...known, status: 'open', ...(await redacted(request)) }));
  const requestId = randomUUID();
  return withSession(project, { need: 'worker' }, async ({ client }) => {
    await signalTickets(client, project.name, 'ticket', { ...ticket, requestId });
    const isRead = await poll(RECEIPT_SECONDS, async () => {
      const { requestIds, tickets } = await readTickets(client, project.name);
      // The book forgets its requests when it continues as new.
      return requestIds.includes(requestId) || tickets.some((other) => isDeepStrictEqual(other, ticket));
    });
    if (isRead) return ticket;
    throw new WaveError('It is stored, but no Temporal worker has read it yet.');
  });
}
