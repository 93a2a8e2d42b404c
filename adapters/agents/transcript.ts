import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { AgentChoice } from '../../domain/agents/outcome.js';
import { clip, oneLine, printable } from '../../domain/base/text.js';
import { outputLines } from '../processes/output.js';
import { readRecord } from '../system/records.js';
import { executorNamed } from './executors/index.js';
import { agentFile } from './request.js';

const LATEST_BYTES = 2 ** 16;
const LONGEST_LINE = 2000;
const LONGEST_ACTION = 120;

/** An agent's run as lines for a person. A later call returns the same lines, and then any new ones. */
export async function readTranscript(dir: string): Promise<string[]> {
  // The starts are listed before any is read, so all but the last are complete.
  const starts = await Promise.all(startsOf(dir).map((start) => outputLines(start)));
  return starts.flatMap((lines, index) => [...(index > 0 ? ['--- started again ---'] : []), ...narrate(dir, lines)]);
}

/** The last thing that the agent did or said, in one line. */
export async function lastAction(dir: string): Promise<string | null> {
  for (const start of startsOf(dir).reverse()) {
    const lines = narrate(dir, await outputLines(start, LATEST_BYTES), 'events only');
    // Indented lines are a tool's output.
    const action = lines.findLast((line) => /^\S/.test(line));
    if (action) return clip(oneLine(action), LONGEST_ACTION);
  }
  return null;
}

function startsOf(dir: string): string[] {
  const starts: string[] = [];
  for (let number = 1; existsSync(join(dir, String(number))); number++) starts.push(join(dir, String(number)));
  return starts;
}

export function narrate(dir: string, lines: string[], filter?: 'events only'): string[] {
  const choice = readRecord<AgentChoice>(agentFile(dir, 'agent'));
  const stream = choice && executorNamed(choice.executor).stream;
  const told = stream
    ? lines.flatMap((line) => (filter || line.startsWith('{') ? stream.describe(line) : [line]))
    : lines;
  return told.flatMap((text) => printable(text).split('\n')).map((line) => clip(line, LONGEST_LINE));
}
