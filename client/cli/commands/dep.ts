import { oneLine } from '../../../domain/base/text.js';
import { describeTicket } from '../../../domain/views/documents/coordination.js';
import type { Ticket } from '../../../domain/wave/coordination/records.js';
import { listTickets, postTicket, renderTickets } from '../../act/tickets.js';
import { listOf, required, subcommand, waveNumber } from '../choices.js';
import type { Call, Outcome } from '../command.js';
import { currentProject } from '../terminal.js';

type Side = 'ownerLane' | 'ownerWave' | 'requesterLane' | 'requesterWave';
type Flags = Partial<Record<Side | 'lane' | 'wave' | 'id' | 'agent' | 'summary' | 'detail' | 'target', string>> & {
  required?: boolean;
};

const describe = (ticket: Ticket): string => oneLine(describeTicket(ticket));

function ticketOf({ id, ownerLane, requesterLane, agent, summary, detail, ...flags }: Flags): Partial<Ticket> {
  return {
    ...{ id, ownerLane, requesterLane, agent, summary, detail },
    ownerWave: waveNumber(flags.ownerWave, '--owner-wave'),
    requesterWave: waveNumber(flags.requesterWave, '--requester-wave'),
    targets: listOf(flags.target),
    required: flags.required,
  };
}

export async function run({ args: [word], options }: Call<Flags>): Promise<Outcome> {
  const action = subcommand('dep', word, ['post', 'show', 'resolve', 'render']);
  const project = await currentProject();
  if (action === 'post' || action === 'resolve') {
    const ticket = await postTicket(
      project,
      action === 'post' ? ticketOf(options) : { id: required(options.id, 'dep resolve', '--id'), status: 'resolved' },
    );
    return { json: ticket, text: describe(ticket) };
  }
  const choice = { id: options.id, lane: options.lane, wave: waveNumber(options.wave) };
  if (action === 'render') {
    const rendered = await renderTickets(project, choice);
    return { json: rendered, text: rendered.path };
  }
  const tickets = await listTickets(project, choice);
  return { json: tickets, text: tickets.map(describe).join('\n') || 'There are no tickets.' };
}
