import { nullOn } from '../../adapters/hosted/http/refusal.js';
import { shortDigest } from '../../adapters/system/digest.js';
import { redactKnown } from '../../adapters/system/secrets/secrets.js';
import type { RowRecord } from '../../domain/row/record.js';
import { marker } from '../../domain/row/remarks.js';
import {
  answerToLand,
  answerToTell,
  DONE,
  fateOf,
  type OwedAnswer,
  unansweredLines,
} from '../../domain/views/answers.js';
import { excerptOf, receiptComment } from '../../domain/views/documents/receipts.js';
import type { SpineRow } from '../../domain/wave/spine.js';
import { readRow } from '../../history/journals/spine.js';
import type { PendingAnswer } from './progress.js';
import type { ChannelReading } from './reading.js';

// Each command gets one final answer where it was written. The forge itself shows which have been given.

/** The first wait is always told, and a later one only if it needs a person. */
const MOST_WAITS_TOLD = 3;

type PendingCommand = Extract<PendingAnswer, { to: 'command' }>;

const rowIn = (rows: SpineRow[], id: string): SpineRow | undefined => rows.find(({ spec }) => spec.id === id);

/** Reads only the row's own history, unless the row was added after the polling began. */
async function recordOf(reading: ChannelReading, id: string): Promise<RowRecord> {
  const early = rowIn(reading.wave.rows, id);
  const row = early
    ? await readRow(reading.context.client, reading.wave, early.spec)
    : rowIn((await reading.spine()).rows, id);
  return (row as SpineRow).record;
}

async function say(
  { channel }: ChannelReading,
  on: string,
  name: string,
  excerpts: string[],
  text: string,
): Promise<void> {
  // The issue may have been deleted.
  await channel.conversations.say(on, receiptComment(name, excerpts, text)).catch(nullOn(404, 410));
}

async function answerNow(
  reading: ChannelReading,
  requestId: string,
  { row, outcome }: PendingCommand,
): Promise<OwedAnswer> {
  switch (outcome.is) {
    case 'telling':
      return answerToTell(await recordOf(reading, row), requestId);
    case 'landing': {
      const spine = await reading.spine();
      return answerToLand(spine, (rowIn(spine.rows, row) as SpineRow).record, Date.now());
    }
    default:
      return outcome;
  }
}

/** True once the answer is final. */
async function answerCommand(reading: ChannelReading, requestId: string, pending: PendingCommand): Promise<boolean> {
  const { on, remark, excerpt } = pending;
  const answer = await answerNow(reading, requestId, pending);
  if (answer.is === 'waiting') {
    const wait = `wait-${shortDigest(requestId)}`;
    const [name, told] = [`${wait}-${shortDigest(answer.text)}`, reading.timesSaid(on, wait)];
    // An issue already gets a comment for each stop.
    const isNews = answer.needsPerson && reading.channel.root && told < MOST_WAITS_TOLD && !reading.timesSaid(on, name);
    if (!told || isNews) await say(reading, on, name, [excerpt], answer.text);
    return false;
  }
  // A revision's comment may have answered it since this reading began.
  if (pending.outcome.is === 'telling') {
    reading.outdate();
    await reading.reread();
  }
  if (reading.timesSaid(on, requestId)) return true;
  const reply =
    answer.text === DONE.text && reading.isInConversation(remark) && reading.replies.find(({ id }) => id === remark);
  await (reply
    ? reading.channel.conversations.acknowledge(reply, marker(requestId))
    : say(reading, on, requestId, [excerpt], answer.text));
  return true;
}

/** Answers the line comments that a row leaves undone when it ends, and returns true once it has ended. */
async function answerLines(reading: ChannelReading, name: string, { row, on }: PendingAnswer): Promise<boolean> {
  const record = await recordOf(reading, row);
  const fate = fateOf(record);
  if (!fate) return false;
  const left = unansweredLines(
    record,
    reading.replies.filter((reply) => reply.on === on),
  ).map((line) => excerptOf({ ...line, body: redactKnown(line.body) }));
  if (left.length && !reading.timesSaid(on, name))
    await say(
      reading,
      on,
      name,
      left,
      `Not done: the row ${fate} with no revision for ${left.length > 1 ? 'these' : 'this'}.`,
    );
  return true;
}

export async function answerAll(reading: ChannelReading): Promise<void> {
  for (const [name, pending] of Object.entries(reading.progress.debts)) {
    if (
      !(await (pending.to === 'command' ? answerCommand(reading, name, pending) : answerLines(reading, name, pending)))
    )
      continue;
    delete reading.progress.debts[name];
    await reading.save();
  }
}
