import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { shortDigest } from '../../adapters/system/digest.js';
import { redactKnown } from '../../adapters/system/secrets/secrets.js';
import { openRemote } from '../../adapters/worktrees/place/remote.js';
import { rowId, waveId } from '../../domain/base/ids.js';
import { findReceipt } from '../../domain/base/journal.js';
import { clip } from '../../domain/base/text.js';
import { endingOf, landedOf, stopOf } from '../../domain/row/record.js';
import { isCommand, objectorsOf, type Reply } from '../../domain/row/remarks.js';
import { CHANGED, commandIn, commitSeen, type ReplyCommand, staleness } from '../../domain/row/reply-commands.js';
import { Decision, parseSignal } from '../../domain/row/signals.js';
import { tellingOf } from '../../domain/row/telling.js';
import { DONE, fateOf, refused, UNREAD } from '../../domain/views/answers.js';
import { excerptOf } from '../../domain/views/documents/receipts.js';
import { Control } from '../../domain/wave/signals.js';
import { candidatesOf, type SpineRow } from '../../domain/wave/spine.js';
import { readRow, readWave } from '../../history/journals/spine.js';
import { isPublishing } from './channels.js';
import { isFresh, type ReplyOutcome } from './progress.js';
import type { ChannelReading } from './reading.js';

// Turns each new `/wave` comment into a signal. The request's id is made from the comment's, so a comment counts once.

/** Why a command was refused. Null if it was taken, and undefined if it must wait for the next reading. */
type SendResult = string | null | undefined;

type Envelope = { by: string; via: 'forge'; requestId: string };

const TAKEN: Record<'tell' | 'land' | 'approve' | 'park', ReplyOutcome> = {
  tell: { is: 'telling' },
  land: { is: 'landing' },
  approve: DONE,
  park: DONE,
};

async function send(reading: ChannelReading, { spec }: SpineRow, request: Decision | Control): Promise<SendResult> {
  const { client, project } = reading.context;
  const { name } = reading.wave.wave;
  const isLanding = request.action === 'land';
  const parsed = isLanding ? parseSignal(Control, request) : parseSignal(Decision, request);
  if ('refusal' in parsed) return parsed.refusal;
  reading.outdate();
  await client.workflow
    .getHandle(isLanding ? waveId(project, name) : rowId(project, name, spec.id))
    .signal(isLanding ? 'control' : 'decide', parsed.value);
  for (let pause = 50; pause < 20_000; pause *= 2) {
    await sleep(pause, undefined, { signal: reading.signal });
    const state = isLanding
      ? (await readWave(client, project, name))?.view
      : (await readRow(client, reading.wave, spec)).record;
    const receipt = findReceipt(state?.receipts ?? [], request.requestId);
    if (receipt) return receipt.refusal;
  }
  return undefined;
}

/** A person who asks for the landing no longer stands by their own objections, but cannot speak for others. */
async function objectsAlone(
  { context, wave, config }: ChannelReading,
  { spec, record }: SpineRow,
  who: string,
): Promise<boolean> {
  const own = wave.settings?.repos?.[spec.repo ?? '']?.config ?? config;
  const forge = (await openRemote(resolve(context.root, spec.repo ?? ''), own))?.forge;
  const state = record.delivery?.pr && (await forge?.look(record.delivery.pr));
  const objections = state ? objectorsOf(state, own.host, record.observed) : [];
  return objections.length > 0 && objections.every(({ author }) => author === who);
}

async function land(reading: ChannelReading, row: SpineRow, reply: Reply, envelope: Envelope): Promise<SendResult> {
  const { id } = row.spec;
  const refusal = candidatesOf(await reading.spine())
    .agree([id])
    .refusals.get(id);
  if (refusal) return refusal;
  const commit = commitSeen(row.record, reply.at);
  if (!commit) return CHANGED;
  const overComments = await objectsAlone(reading, row, reply.author);
  return send(reading, row, { ...envelope, action: 'land', rows: [id], seen: { [id]: commit }, overComments });
}

async function carryOut(
  reading: ChannelReading,
  row: SpineRow,
  reply: Reply,
  wish: Exclude<ReplyCommand, { refusal: string }>,
  envelope: Envelope,
): Promise<SendResult> {
  const { record } = row;
  const fate = fateOf(record);
  const isSo = wish.action === 'land' ? landedOf(record) : wish.action === 'park' && endingOf(record)?.as === 'parked';
  if (fate) return isSo ? null : `The row ${fate}, so nothing was done.`;
  // In a moment the row will be delivered, or have landed.
  if (record.phase.is === 'due' && !tellingOf(record)) return undefined;
  if (wish.action === 'land') return land(reading, row, reply, envelope);
  const stopId = stopOf(record)?.id;
  if (wish.action !== 'approve') return send(reading, row, { ...envelope, ...wish, stopId } as Decision);

  const head = record.checkout?.head ?? undefined;
  if (reading.channel.root && stopId && head !== record.delivery?.head)
    return 'The commit that waits for a decision is not on this PR yet. `wave show` has it.';
  return staleness(record, reply.at) ?? send(reading, row, { ...envelope, ...wish, stopId, head });
}

/** Undefined if the command must wait for the next reading. */
async function judge(
  reading: ChannelReading,
  row: SpineRow,
  reply: Reply,
  envelope: Envelope,
): Promise<ReplyOutcome | undefined> {
  const { sandbox, host } = reading.config;
  const receipt = findReceipt([...row.record.receipts, ...(await reading.spine()).view.receipts], envelope.requestId);
  if (!receipt && reply.isSelf && !sandbox.enabled && host.replies !== 'self')
    return refused(
      'This account is also Wave\'s, and an agent could write as it. Turn the sandbox on, or set host.replies to "self".',
    );
  const wish = commandIn(reply);
  if ('refusal' in wish) return refused(wish.refusal);
  const refusal = receipt ? receipt.refusal : await carryOut(reading, row, reply, wish, envelope);
  if (refusal === undefined) return undefined;
  return refusal === null ? TAKEN[wish.action] : refused(refusal);
}

/** False if the reply must wait for the next reading. */
async function actOn(reading: ChannelReading, row: SpineRow, given: Reply): Promise<boolean> {
  const { progress, channel } = reading;
  const reply = { ...given, body: redactKnown(given.body), edited: given.edited || given.id in progress.judged };
  const { id, on } = reply;
  // However often a comment is edited, its edits get one answer.
  const requestId = `reply-${shortDigest([channel.name, id, ...(reply.edited ? ['edited'] : [])])}`;
  const envelope = { by: clip(reply.author, 200), via: 'forge' as const, requestId };
  const about = { row: row.spec.id, on };
  if (isCommand(reply.body)) {
    if (reading.timesSaid(on, requestId)) return true;
    const outcome = await judge(reading, row, reply, envelope);
    const isOverdue = Date.now() - reply.at > Math.max(60, 2 * reading.config.host.pollSeconds) * 1000;
    if (outcome || isOverdue)
      progress.debts[requestId] = {
        ...about,
        to: 'command',
        remark: id,
        excerpt: excerptOf(reply),
        outcome: outcome ?? UNREAD,
      };
    return outcome !== undefined;
  }
  if (reply.place) progress.debts[`lines-${shortDigest([reading.wave.run, on])}`] = { ...about, to: 'lines' };
  const isAsked = stopOf(row.record)?.options.includes('answer') && !staleness(row.record, reply.at);
  if (isAsked && reading.isInConversation(id) && !reply.edited)
    await send(reading, row, { ...envelope, action: 'propose', text: clip(reply.body, 2000) });
  return true;
}

/** Acts on what is new, in the order in which it was written. False if a command for a row at rest must wait. */
export async function actOnNewReplies(reading: ChannelReading): Promise<boolean> {
  const waiting = new Set<string>();
  let isComplete = true;
  for (const reply of reading.replies.filter((one) => isFresh(reading.progress, one))) {
    const spine = await reading.spine();
    const row = reading.channel.rowOf(spine, reply.on);
    if (waiting.has(reply.on) || (!row && isPublishing(spine))) continue;
    if (row && !(await actOn(reading, row, reply))) {
      waiting.add(reply.on);
      isComplete &&= row.record.phase.is === 'due';
      continue;
    }
    reading.progress.judged[reply.id] = shortDigest(reply.body);
    await reading.save();
  }
  return isComplete;
}
