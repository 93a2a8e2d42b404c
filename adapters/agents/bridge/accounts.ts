// Turns what an agent says of its spending into replies. The protocol has a running total of the cost, and a draft
// field for a turn's tokens. `usage_update.used` is how full the context is, and is never counted.

import type { Cost } from '@agentclientprotocol/sdk';
import { z } from 'zod';
import { type Meter, type ModelReply, NOTHING_METERED } from '../../../domain/agents/spending.js';
import type { Printer } from './printer.js';

const amount = z.number().nonnegative();
const orNone = amount.catch(0);

const Usage = z.object({
  inputTokens: amount,
  outputTokens: amount,
  totalTokens: orNone,
  thoughtTokens: orNone,
  cachedReadTokens: orNone,
  cachedWriteTokens: orNone,
});

/** Goose's own notification. Its `usage` for a turn is that of the last reply alone. */
export const GOOSE_UPDATE = '_goose/unstable/session/update';
export const GOOSE_CAPABILITY = { goose: { customNotifications: true } };
const GooseTotal = z.object({
  update: z.object({ accumulatedInputTokens: amount, accumulatedOutputTokens: amount, accumulatedCost: orNone }),
});

/** Agents differ on whether the input holds the cached tokens, and the output the thoughts. The total tells. */
function tokensOf(usage: unknown): ModelReply | null {
  const { data } = Usage.safeParse(usage);
  // OpenCode answers a cancelled turn with zeros, whatever it has spent.
  if (!data || data.inputTokens + data.outputTokens + data.totalTokens === 0) return null;
  const { inputTokens, outputTokens, totalTokens, thoughtTokens, cachedReadTokens, cachedWriteTokens } = data;
  const apart = totalTokens - inputTokens - outputTokens;
  const cache = cachedReadTokens + cachedWriteTokens;
  const cacheApart = apart >= cache || cache > inputTokens ? cache : 0;
  const output = outputTokens + (apart - cacheApart >= thoughtTokens ? thoughtTokens : 0);
  return {
    input: inputTokens + cacheApart,
    cached: cachedReadTokens,
    written: cachedWriteTokens,
    output,
    costUsd: null,
  };
}

export class Accounts {
  private hasCost = false;
  private countsReplies = false;

  constructor(
    private readonly printer: Printer,
    private tally: Meter = NOTHING_METERED,
  ) {}

  addCost({ amount: costUsd, currency }: Cost): void {
    if (currency.toUpperCase() !== 'USD' || !(costUsd > 0)) return;
    this.hasCost = true;
    this.grow({ ...this.tally, costUsd }, { billed: true });
  }

  addGooseTotal(notification: unknown): void {
    const total = GooseTotal.safeParse(notification).data?.update;
    if (!total) return;
    this.countsReplies = true;
    const { accumulatedInputTokens: input, accumulatedOutputTokens: output, accumulatedCost } = total;
    this.grow({ input, cached: 0, output, costUsd: accumulatedCost || null }, {});
  }

  /** Qwen Code puts each reply's tokens in the `_meta` of a message. */
  addReply(usage: unknown): void {
    const reply = tokensOf(usage);
    if (!reply) return;
    this.countsReplies = true;
    this.addTokens(reply);
  }

  addTurn(usage: unknown): void {
    const reply = tokensOf(usage);
    if (reply && !this.countsReplies) this.addTokens({ ...reply, summed: true });
  }

  private addTokens(reply: ModelReply): void {
    this.printer.print({ type: 'reply', reply: this.hasCost ? { ...reply, costUsd: 0, billed: true } : reply });
  }

  private grow(total: Meter, marks: Pick<ModelReply, 'billed'>): void {
    // A total that falls shows an agent that counts from zero each time that it is started.
    const fell =
      total.input < this.tally.input || (total.costUsd ?? Number.POSITIVE_INFINITY) < (this.tally.costUsd ?? 0);
    const before = fell ? NOTHING_METERED : this.tally;
    const costUsd = total.costUsd === null ? null : total.costUsd - (before.costUsd ?? 0);
    const [input, output] = [total.input - before.input, total.output - before.output];
    this.tally = total;
    if (input + output > 0 || costUsd)
      this.printer.print({ type: 'reply', reply: { input, cached: 0, output, costUsd, ...marks }, tally: total });
  }
}
