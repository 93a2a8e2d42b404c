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
import type { Debt } from './heard.js';
import type { Look } from './look.js';

// Each command gets one final answer where it was written. The forge itself shows which have been given.

/** The first wait is always told, and a later one only if it needs a person. */
const MOST_WAITS_TOLD = 3;

type CommandDebt = Extract<Debt, { to: 'command' }>;

const rowIn = (rows: SpineRow[], id: string): SpineRow | undefined => rows.find(({ spec }) => spec.id === id);

/** One history, where the wave already had that row when the watching began. */
async function recordOf(look: Look, id: string): Promise<RowRecord> {
  const early = rowIn(look.wave.rows, id);
  const row = early ? await readRow(look.context.client, look.wave, early.spec) : rowIn((await look.spine()).rows, id);
  return (row as SpineRow).record;
}

async function say({ venue }: Look, on: string, name: string, excerpts: string[], text: string): Promise<void> {
  // The issue may have been deleted.
  await venue.conversations.say(on, receiptComment(name, excerpts, text)).catch(nullOn(404, 410));
}

async function answerNow(look: Look, requestId: string, { row, outcome }: CommandDebt): Promise<OwedAnswer> {
  switch (outcome.is) {
    case 'telling':
      return answerToTell(await recordOf(look, row), requestId);
    case 'landing': {
      const spine = await look.spine();
      return answerToLand(spine, (rowIn(spine.rows, row) as SpineRow).record, Date.now());
    }
    default:
      return outcome;
  }
}

/** True once the answer is final. */
async function answerCommand(look: Look, requestId: string, debt: CommandDebt): Promise<boolean> {
  const { on, remark, excerpt } = debt;
  const answer = await answerNow(look, requestId, debt);
  if (answer.is === 'waiting') {
    const wait = `wait-${shortDigest(requestId)}`;
    const [name, told] = [`${wait}-${shortDigest(answer.text)}`, look.timesSaid(on, wait)];
    // An issue already gets a comment for each stop.
    const isNews = answer.needsPerson && look.venue.root && told < MOST_WAITS_TOLD && !look.timesSaid(on, name);
    if (!told || isNews) await say(look, on, name, [excerpt], answer.text);
    return false;
  }
  // A revision's comment may have answered it since this look began.
  if (debt.outcome.is === 'telling') {
    look.outdate();
    await look.reread();
  }
  if (look.timesSaid(on, requestId)) return true;
  const reply =
    answer.text === DONE.text && look.isInConversation(remark) && look.replies.find(({ id }) => id === remark);
  await (reply
    ? look.venue.conversations.acknowledge(reply, marker(requestId))
    : say(look, on, requestId, [excerpt], answer.text));
  return true;
}

/** True once the row has ended. Until then, each revision's comment answers those that it dealt with. */
async function answerLines(look: Look, name: string, { row, on }: Debt): Promise<boolean> {
  const record = await recordOf(look, row);
  const fate = fateOf(record);
  if (!fate) return false;
  const left = unansweredLines(
    record,
    look.replies.filter((reply) => reply.on === on),
  ).map((line) => excerptOf({ ...line, body: redactKnown(line.body) }));
  if (left.length && !look.timesSaid(on, name))
    await say(
      look,
      on,
      name,
      left,
      `Not done: the row ${fate} with no revision for ${left.length > 1 ? 'these' : 'this'}.`,
    );
  return true;
}

export async function answerAll(look: Look): Promise<void> {
  for (const [name, debt] of Object.entries(look.heard.debts)) {
    if (!(await (debt.to === 'command' ? answerCommand(look, name, debt) : answerLines(look, name, debt)))) continue;
    delete look.heard.debts[name];
    await look.save();
  }
}
