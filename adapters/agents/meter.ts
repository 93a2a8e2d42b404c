// Works out what one start of an agent's CLI has cost, both while it runs and after its end.

import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isKnown, type Meter, type Metering, type ModelReply, sumMeters } from '../../domain/agents/spending.js';
import { outputLines } from '../processes/output.js';
import { runFile } from '../processes/run-folder.js';
import { modifiedAt } from '../system/files.js';
import { writeOnce } from '../system/records.js';
import type { EventStream, ParsedOutput, SessionSearch } from './executors/executor.js';
import { executorNamed } from './executors/index.js';
import { costOfReply, isFree, type Pricing, usersPrice } from './prices.js';
import { agentFile } from './request.js';

/** All that is needed to follow a start's cost. The wrapper gets it as JSON. */
export interface MeterSpec extends Pricing, Pick<SessionSearch, 'home' | 'boundary'> {
  cli: string;
  /** The start is ended once it has cost this much. */
  allowanceUsd?: number;
}

const POLL_MS = 100;
/** The pause between two readings is at least this many times as long as a reading took. */
const REST_RATIO = 10;
const FILE_CLOCK_LAG_MS = 50;
const CHARACTERS_A_TOKEN = 4;

/** Reads a start's output, with the usage in its session's files. */
export async function readStart(dir: string, { cli, home, boundary }: MeterSpec): Promise<ParsedOutput> {
  const search = {
    home,
    boundary,
    from: modifiedAt(runFile(dir, 'spec')) ?? 0,
    to: (modifiedAt(runFile(dir, 'status')) ?? Number.POSITIVE_INFINITY) + FILE_CLOCK_LAG_MS,
  };
  const [{ read }, lines] = [executorNamed(cli).stream as EventStream, await outputLines(dir)];
  try {
    return read(lines, search);
  } catch {
    // A session file that an agent has spoilt or removed must not lose the agent's result.
    return read(lines);
  }
}

async function costOfAll(pricing: Pricing, replies: ModelReply[]): Promise<Meter> {
  const costOf = async (reply: ModelReply): Promise<number | null> => {
    if (reply.unread) return isFree(pricing) ? 0 : null;
    if (reply.billed) return reply.costUsd;
    return reply.summed ? costOfTotal(pricing, reply, reply) : costOfReply(pricing, reply);
  };
  const priced = async (reply: ModelReply): Promise<Meter> => ({ ...reply, costUsd: await costOf(reply) });
  return sumMeters(await Promise.all(replies.map(priced)));
}

/** What an ended start has spent. The total has a cost only if the CLI's own figure is the one to take. */
export async function meteringOf(pricing: Pricing, output: ParsedOutput, prompt: string): Promise<Metering> {
  const { own, total, replies } = output;
  if (total) {
    const costUsd = usersPrice(pricing, replies[0]?.model) ? null : total.costUsd;
    return { own: own ?? sumMeters([]), total: { ...total, costUsd } };
  }
  // With no replies, the start was cut off in its first, by when the model had at least read the prompt.
  const begun = { input: Math.ceil(prompt.length / CHARACTERS_A_TOKEN), cached: 0, output: 0, costUsd: null };
  return { own: own ?? (await costOfAll(pricing, replies.length > 0 ? replies : [{ ...begun, model: output.model }])) };
}

/** The cost of many replies' tokens. A price's higher tier is for one long request, so the lowest is taken. */
export async function costOfTotal(
  pricing: Pricing,
  { model }: { model?: string },
  tokens: Meter,
): Promise<number | null> {
  const parts = Math.max(1, tokens.input / 1000);
  const [input, cached, output] = [tokens.input / parts, tokens.cached / parts, tokens.output / parts];
  const cost = await costOfReply(pricing, { model, input, cached, output, costUsd: null });
  return cost === null ? null : cost * parts;
}

/** Resolves, and marks the run as interrupted, once a start has spent its allowance or something with no price. */
export async function untilSpent(dir: string, meter: MeterSpec, over: AbortSignal): Promise<void> {
  for (let pause = POLL_MS; ; ) {
    await sleep(pause, null, { signal: over });
    const began = performance.now();
    const replies = (await readStart(dir, meter)).replies.filter(({ estimated }) => !estimated);
    pause = Math.max(POLL_MS, REST_RATIO * (performance.now() - began));
    if (replies.length === 0) continue;
    const spent = await costOfAll(meter, replies);
    if (!isKnown(spent) || (spent.costUsd ?? 0) >= (meter.allowanceUsd ?? 0)) break;
  }
  writeOnce(agentFile(dirname(dir), 'interrupt'), '{}');
}
