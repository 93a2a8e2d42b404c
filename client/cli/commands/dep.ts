import { oneLine } from '../../../domain/base/text.js';
import { describeTicket } from '../../../domain/views/documents/coordination.js';
import type { Ticket } from '../../../domain/wave/coordination/records.js';
import { listTickets, postTicket, renderTickets } from '../../act/tickets.js';
import { defineCommand } from '../command.js';
import { flag, MESSAGE_FLAGS, required, subcommand, WAVE_FILE_FLAGS, waveNumber } from '../flags.js';
import { currentProject } from '../terminal.js';

const describe = (ticket: Ticket): string => oneLine(describeTicket(ticket));

export const depCommand = defineCommand({
  usage: 'dep <post|show|resolve|render>',
  flags: [
    ...WAVE_FILE_FLAGS,
    flag('--owner-lane <lane>', 'the lane that must do it'),
    flag('--owner-wave <number>', 'and its wave'),
    flag('--requester-lane <lane>', 'the lane that needs it'),
    flag('--requester-wave <number>', 'and its wave'),
    flag('--agent <id>', 'who asks'),
    ...MESSAGE_FLAGS,
    flag('--required', 'it blocks closure on both sides'),
    flag('--id <id>', 'the ticket'),
  ],
  async run([word], { lane, wave, target, json, ...fields }) {
    const action = subcommand('dep', word, ['post', 'show', 'resolve', 'render']);
    const project = await currentProject();
    if (action === 'post') {
      const ticket = await postTicket(project, {
        ...fields,
        ownerWave: waveNumber(fields.ownerWave, '--owner-wave'),
        requesterWave: waveNumber(fields.requesterWave, '--requester-wave'),
        targets: target,
      });
      return { json: ticket, text: describe(ticket) };
    }
    if (action === 'resolve') {
      const ticket = await postTicket(project, { id: required(fields.id, 'dep resolve', '--id'), status: 'resolved' });
      return { json: ticket, text: describe(ticket) };
    }
    const choice = { id: fields.id, lane, wave: waveNumber(wave) };
    if (action === 'render') {
      const rendered = await renderTickets(project, choice);
      return { json: rendered, text: rendered.path };
    }
    const tickets = await listTickets(project, choice);
    return { json: tickets, text: tickets.map(describe).join('\n') || 'There are no tickets.' };
  },
});
