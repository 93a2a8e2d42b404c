// An executor for any agent of the Agent Client Protocol. The bridge (../../bridge/) talks to the agent. This file
// starts the bridge, and reads what it has printed.

import { createRequire } from 'node:module';
import { askingForResult } from '../../../../domain/agents/roles.js';
import { type ModelReply, UNREAD_REPLIES } from '../../../../domain/agents/spending.js';
import { clip, oneLine } from '../../../../domain/base/text.js';
import type { Config } from '../../../../domain/config/config.js';
import type { CliId } from '../../../../domain/config/descriptors/clis.js';
import type { BridgeEvent, BridgeJob } from '../../bridge/contract.js';
import { type Executor, installedCli, type ParsedOutput, parseEvents, type SessionSearch } from '../executor.js';
import { narrateOutput } from '../narration.js';
import type { AcpAgent } from './agent.js';

const PATIENCE_SECONDS = 120;
const LONGEST_CALL = 200;

/** The small heap makes Node collect a long stream's garbage early. */
const bridgeCommand = (): string[] => [
  process.execPath,
  '--max-old-space-size=112',
  '--max-semi-space-size=2',
  createRequire(import.meta.url).resolve('#acp-bridge'),
];

export function acpExecutor(
  agent: AcpAgent,
  commandOf: (config: Config, args: string[]) => string[],
  remedy: string,
): Executor {
  return {
    program: (config) => commandOf(config, [])[0],
    remedy,
    home: agent.home,
    invoke(launch) {
      const { role, criteria, cwd, extraDirs, conversation, tally } = launch;
      const { args, ...rest } = agent.start(launch);
      const job: BridgeJob = {
        ...{ role, criteria, cwd, extraDirs, conversation, tally },
        model: agent.namesModel ? null : launch.model,
        prompt: launch.prompt ? askingForResult(launch.prompt, launch.schema) : null,
        patienceSeconds: PATIENCE_SECONDS,
        quirks: agent.quirks ?? {},
      };
      return { ...rest, via: bridgeCommand(), command: commandOf(launch.config, args), stdin: JSON.stringify(job) };
    },
    stream: {
      read: (lines, search) => read(agent, lines, search),
      describe: (line) => parseEvents<BridgeEvent>([line]).flatMap(describe),
    },
  };
}

export function builtInAcp(cli: CliId, agent: AcpAgent): Executor {
  const { program, remedy } = installedCli(cli);
  return acpExecutor(
    agent,
    (config, args) => [program(config), ...args, ...(config.executors[cli]?.args ?? [])],
    remedy,
  );
}

function read(agent: AcpAgent, lines: string[], search?: SessionSearch): ParsedOutput {
  const events = parseEvents<BridgeEvent>(lines);
  const [session, end] = [
    events.find((event) => event.type === 'session'),
    events.findLast((event) => event.type === 'end'),
  ];
  const reports = events.filter((event) => event.type === 'reply');
  // An agent may wrap the model's name, as in `runtime|openai|gpt-5(openai)` or `gpt-5[high]`.
  const model = session?.model?.replace(/^.*\||[([].*$/g, '');
  const saved = session && search && agent.replies?.(session.id, search);
  const replies = saved?.length ? saved : reports.map(({ reply }) => ({ model, ...reply }));
  const has = (type: BridgeEvent['type']): boolean => events.some((event) => event.type === type);
  // Before a fault, a message may be the program's own words on it.
  const progressed = replies.length > 0 || has('call') || has('turn') || (has('text') && !end?.fault);
  return {
    conversation: session?.id ?? null,
    progressed,
    answer: end?.answer,
    fault: end?.fault ?? null,
    replies: progressed ? [...replies, ...uncounted(agent, events, replies)] : [],
    tally: reports.findLast(({ tally }) => tally)?.tally,
  };
}

/** What the model has done since the agent last said what it spent. */
function uncounted({ countsLate }: AcpAgent, events: BridgeEvent[], replies: ModelReply[]): ModelReply[] {
  const last = events.findLast(({ type }) => type === 'call' || type === 'reply' || type === 'turn');
  const previous = replies.at(-1);
  if (countsLate && last?.type === 'call') return previous ? [{ ...previous, estimated: true }] : [];
  const isInTurn = previous?.summed && last?.type === 'call';
  return !previous || isInTurn ? [{ ...UNREAD_REPLIES, estimated: true }] : [];
}

function describe(event: BridgeEvent): string[] {
  switch (event.type) {
    case 'text':
      return [event.text];
    case 'call':
      return [clip(oneLine(event.text), LONGEST_CALL)];
    case 'output':
      return narrateOutput(event.text);
    case 'note':
      return [`Wave: ${oneLine(event.text)}`];
    case 'end':
      return event.fault ? [`Error: ${event.fault.message}`] : [];
    default:
      return [];
  }
}
