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
import { listOf, required, subcommand, waveNumber } from '../choices.js';
import type { Call, Outcome } from '../command.js';

type Flags = Pick<Post, 'id' | 'kind' | 'status' | 'summary' | 'detail'> &
  Partial<Record<'lane' | 'wave' | 'agent' | 'target' | 'dependsOn', string>> & { dryRun?: boolean };

const ACTIONS = ['show', 'inbox', 'render', 'post'] as const;

const inboxOutcome = (inbox: Inbox): Outcome => ({ json: inbox, text: renderInbox(inbox) || 'The inbox is empty.' });

/** An agent has no way to Temporal, so the activity that watches it carries its letters. */
async function asAgent(outbox: string, post: object | undefined): Promise<Outcome> {
  const { refusal, id, inbox } = await sendToOutbox(outbox, { post });
  if (refusal) throw new UsageError(refusal);
  return post ? { json: { id }, text: `Posted as ${id}.` } : inboxOutcome(inbox);
}

function rehearse(post: object | undefined): Outcome {
  if (!post) return { json: { records: [] }, text: 'A dry run has no records.' };
  const parsed = parseSignal(Post, { requestId: 'dry-run', agent: 'operator', ...post });
  if ('refusal' in parsed) throw new UsageError(parsed.refusal);
  return { json: parsed.value, text: 'The post is well formed. Nothing was sent.' };
}

export async function run({ args: [word, name], options }: Call<Flags>): Promise<Outcome> {
  const action = subcommand('coord', word, ACTIONS);
  const { id, kind, status, summary, detail, agent, lane } = options;
  const targets = listOf(options.target)?.map((target) => (target.includes(':') ? target : `agent:${target}`));
  const post =
    action === 'post'
      ? { id, kind, status, summary, detail, targets, dependsOn: listOf(options.dependsOn) }
      : undefined;
  if (options.dryRun) return rehearse(post);
  if (process.env.WAVE_OUTBOX) return asAgent(process.env.WAVE_OUTBOX, post);

  // Loaded late: an agent calls this command often, and needs none of it.
  const [{ currentProject }, library] = await Promise.all([
    import('../terminal.js'),
    import('../../act/coordinate.js'),
  ]);
  const [project, choice] = [await currentProject(), { name, lane, wave: waveNumber(options.wave) }];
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
}
