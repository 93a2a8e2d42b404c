import { sendToOutbox } from '../../../adapters/agents/outbox.js';
import { UsageError } from '../../../domain/base/errors.js';
import { parseSignal } from '../../../domain/row/signals.js';
import {
  describeRecord,
  type Inbox,
  inboxOf,
  renderBoard,
  renderInbox,
} from '../../../domain/views/documents/coordination.js';
import { Post } from '../../../domain/wave/coordination/records.js';
import { type CommandOutcome, defineCommand } from '../command.js';
import { flag, listFlag, MESSAGE_FLAGS, required, subcommand, WAVE_FILE_FLAGS, waveNumber } from '../flags.js';
import { projectWithWaves } from '../terminal.js';

const inboxOutcome = (inbox: Inbox): CommandOutcome => ({
  json: inbox,
  text: renderInbox(inbox) || 'The inbox is empty.',
});

/** An agent cannot reach Temporal, so its request goes through its outbox to the activity that watches it. */
async function asAgent(outbox: string, post: object | undefined): Promise<CommandOutcome> {
  const { refusal, id, inbox } = await sendToOutbox(outbox, { post });
  if (refusal) throw new UsageError(refusal);
  return post ? { json: { id }, text: `Posted as ${id}.` } : inboxOutcome(inbox);
}

function rehearse(post: object | undefined): CommandOutcome {
  if (!post) return { json: { records: [] }, text: 'A dry run has no records.' };
  const parsed = parseSignal(Post, { requestId: 'dry-run', agent: 'operator', ...post });
  if ('refusal' in parsed) throw new UsageError(parsed.refusal);
  return { json: parsed.value, text: 'The post is well formed. Nothing was sent.' };
}

export const coordCommand = defineCommand({
  usage: 'coord <show|inbox|render|post> [name]',
  flags: [
    ...WAVE_FILE_FLAGS,
    flag('--agent <id>', 'whose inbox, or who posts'),
    flag('--kind <kind>', 'request, clarification-request, decision, …'),
    ...MESSAGE_FLAGS,
    flag('--id <id>', 'the record to change'),
    flag('--status <status>', 'open, acknowledged, resolved, …'),
    listFlag('--depends-on <list>', 'the records that it answers or cites'),
    flag('--dry-run', 'send nothing'),
  ],
  async run([word, name], flags) {
    const action = subcommand('coord', word, ['show', 'inbox', 'render', 'post']);
    const { id, kind, status, summary, detail, dependsOn, agent, lane } = flags;
    const targets = flags.target?.map((target) => (target.includes(':') ? target : `agent:${target}`));
    // The kind and the status are checked where the post is parsed.
    const post =
      action === 'post' ? ({ id, kind, status, summary, detail, targets, dependsOn } as Partial<Post>) : undefined;
    if (flags.dryRun) return rehearse(post);
    if (process.env.WAVE_OUTBOX) return asAgent(process.env.WAVE_OUTBOX, post);

    // Imported here, because agents call this command often and never need Temporal's client.
    const library = await import('../../act/coordinate.js');
    const [project, choice] = [await projectWithWaves(), { name, lane, wave: waveNumber(flags.wave) }];
    if (post) {
      const record = await library.postRecord(project, choice, { ...post, agent });
      return { json: record, text: describeRecord(record) };
    }
    if (action === 'render') {
      const paths = await library.renderCoordination(project, choice);
      return { json: { paths }, text: paths.join('\n') || 'Nothing has been posted.' };
    }
    const { wave, view } = await library.coordinationOf(project, choice);
    if (action === 'inbox') return inboxOutcome(inboxOf(view, required(agent, 'coord inbox', '--agent')));
    return {
      json: { wave: wave.name, records: view.records, tickets: view.tickets },
      text: renderBoard(wave.name, view),
    };
  },
});
