// The agent's pipes as the SDK's stream of messages. The SDK's own `ndJsonStream` reads as fast as the agent writes,
// however many messages are waiting, and closes the connection on one that is too long.

import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import type { AnyMessage, Stream } from '@agentclientprotocol/sdk';
import { attempt } from 'es-toolkit';

const LONGEST_LINE_MB = 8;
const LONGEST_LINE = LONGEST_LINE_MB * 2 ** 20;
const KEPT_ENDS = 1000;

export interface Line {
  /** Of a line that is too long, only the two ends. */
  text: string;
  isCut: boolean;
}

export interface WireListener {
  /** A line that is no message, such as the agent's own logging. */
  stray(text: string): void;
  note(text: string): void;
  pulse(): void;
}

/** Reads no further until the last line has been taken. */
export async function* linesOf(input: Readable, limit = LONGEST_LINE): AsyncGenerator<Line> {
  let text = '';
  let head: string | null = null;
  const take = (): Line => {
    const line = { text: head === null ? text : `${head} … ${text.slice(-KEPT_ENDS)}`, isCut: head !== null };
    [text, head] = ['', null];
    return line;
  };
  for await (const chunk of input.setEncoding('utf8') as AsyncIterable<string>) {
    for (const [index, piece] of chunk.split('\n').entries()) {
      if (index > 0) yield take();
      text += piece;
      if (head === null && text.length > limit) head = text.slice(0, KEPT_ENDS);
      if (head !== null) text = text.slice(-KEPT_ENDS);
    }
  }
  if (text) yield take();
}

async function* messagesOf(output: Readable, input: Writable, listener: WireListener): AsyncGenerator<AnyMessage> {
  for await (const { text, isCut } of linesOf(output)) {
    listener.pulse();
    if (isCut) {
      // The answer to a request or the end of a turn would be waited for in vain.
      if (text.includes('"jsonrpc"') && !/"method": ?"session\\?\/update"/.test(text))
        throw new RangeError(`it sent a message of more than ${LONGEST_LINE_MB} MB`);
      listener.note(`A line of more than ${LONGEST_LINE_MB} MB is left out.`);
      continue;
    }
    const [, message] = /^\s*\{/.test(text) ? attempt((): AnyMessage => JSON.parse(text)) : [];
    if (message?.jsonrpc === '2.0') yield message;
    else listener.stray(text);
    // An agent that asks without reading the answers would fill the memory with them.
    if (input.writableLength > LONGEST_LINE) await once(input, 'drain');
  }
}

export function wireOf(output: Readable, input: Writable, listener: WireListener): Stream {
  const messages = messagesOf(output, input, listener);
  // A write fails once the agent has gone, which its exit reports.
  input.on('error', () => {});
  return {
    readable: new ReadableStream<AnyMessage>(
      {
        async pull(controller) {
          const { done, value } = await messages.next();
          if (done) controller.close();
          else controller.enqueue(value);
        },
      },
      { highWaterMark: 0 },
    ),
    writable: new WritableStream({ write: (message) => void input.write(`${JSON.stringify(message)}\n`) }),
  };
}
