import { setTimeout as sleep } from 'node:timers/promises';
import {
  type ClientContext,
  client,
  RequestError,
  type SessionNotification,
  type Stream,
} from '@agentclientprotocol/sdk';
import { findJson, readResult, reminderOf } from '../../../domain/agents/roles.js';
import { Accounts, GOOSE_UPDATE } from './accounts.js';
import type { BridgeEvent, BridgeJob } from './contract.js';
import { faultOfStop, faultOfText } from './faults.js';
import { Messages } from './messages.js';
import { abridged, type Printer } from './printer.js';
import { NotOpened, openSession } from './session.js';
import { ToolCalls } from './tool-calls.js';

export type Ending = Omit<Extract<BridgeEvent, { type: 'end' }>, 'type'>;

const MOST_REFUSALS = 5;
const LIMITS = ['max_tokens', 'max_turn_requests'];
const METHOD_NOT_FOUND = -32601;

/** One conversation with the agent, from the handshake to its result. */
export class Dialogue {
  /** Set once the session is open. What the agent sends before that is the replay of an earlier run. */
  private sessionId: string | null = null;
  private isCancelled = false;
  private tellToStop = (): void => {};
  private readonly messages: Messages;
  private readonly calls: ToolCalls;
  private readonly accounts: Accounts;

  constructor(
    private readonly job: BridgeJob,
    private readonly printer: Printer,
  ) {
    this.messages = new Messages(printer);
    this.calls = new ToolCalls(job, printer);
    this.accounts = new Accounts(printer, job.tally);
  }

  hold(wire: Stream): Promise<Ending> {
    return client({ name: 'wave' })
      .onNotification('session/update', ({ params }) => this.hear(params))
      .onNotification(
        GOOSE_UPDATE,
        (params: unknown) => params,
        ({ params }) => void (this.sessionId && this.accounts.addGooseTotal(params)),
      )
      .onRequest('session/request_permission', ({ params }) => {
        this.messages.close();
        return this.isCancelled ? { outcome: { outcome: 'cancelled' } } : this.calls.permit(params);
      })
      .onRequest('*', ({ method }) => {
        const { answers = {} } = this.job.quirks;
        if (Object.hasOwn(answers, method)) return answers[method];
        throw new RequestError(METHOD_NOT_FOUND, 'Method not found');
      })
      .connectWith(wire, (agent) => this.converse(agent))
      .finally(() => this.messages.close());
  }

  /** Many agents say what a turn has cost only as it ends, so a turn is cancelled before the agent is ended. */
  cancel(): void {
    this.isCancelled = true;
    this.tellToStop();
  }

  private async converse(agent: ClientContext): Promise<Ending> {
    const { prompt, patienceSeconds, role, criteria } = this.job;
    const silence = `The agent opened no conversation in ${patienceSeconds} s. Check that its command starts it in ACP mode, and that it is logged in.`;
    const tooLong = sleep(patienceSeconds * 1000).then(() => Promise.reject(new NotOpened(silence)));
    const session = await Promise.race([openSession(agent, this.job), tooLong]);
    this.sessionId = session.id;
    this.printer.print({ type: 'session', ...session });
    if (prompt === null || this.isCancelled) return {};
    this.tellToStop = () => void agent.notify('session/cancel', { sessionId: session.id }).catch(() => {});

    // The reminder is given here, since an agent need not be able to continue a conversation in a new process.
    let [next, refusals, isReminded] = [prompt, 0, false];
    for (;;) {
      const ending = await this.turn(agent, session.id, next).catch((error): Ending | Promise<never> =>
        this.isCancelled ? {} : Promise.reject(error),
      );
      if (this.isCancelled) return { answer: ending.answer };
      const read = readResult(role, ending.answer, criteria, this.messages.said);
      if ('result' in read) return ending;
      // Some agents end their turn when they are refused a permission.
      if (this.calls.refusal && ++refusals <= MOST_REFUSALS)
        next = `Your last tool call was refused, since ${this.calls.refusal}. Go on without it, and give your result.`;
      else if (ending.fault || isReminded) return ending;
      else [next, isReminded] = [reminderOf(read.fault), true];
      this.printer.note(next);
    }
  }

  private async turn(agent: ClientContext, sessionId: string, prompt: string): Promise<Ending> {
    this.messages.beginTurn();
    this.calls.refusal = null;
    // An agent takes a prompt that begins with one of these signs for a command of its own.
    const text = prompt.replace(/^(?=\s*[/$!])/, 'Your instructions:\n\n');
    const response = await agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text }] });
    const isLastWord = this.messages.isOpen;
    this.messages.close();
    this.accounts.addTurn((response as { usage?: unknown } | null)?.usage);

    const { last, lastChunk } = this.messages;
    const { errorMessage } = this.job.quirks;
    if (errorMessage && new RegExp(errorMessage).test(lastChunk)) {
      this.calls.refusal = null;
      return { fault: faultOfText(lastChunk) };
    }
    this.printer.print({ type: 'turn' });
    const result = findJson(last);
    const answer = result ? JSON.stringify(result) : abridged(last, 1000) || undefined;
    if (response?.stopReason === 'end_turn') return { answer };
    // A whole result that met a limit only as it ended is paid for.
    return {
      fault: faultOfStop(response?.stopReason),
      ...(isLastWord && LIMITS.includes(response?.stopReason) && { answer }),
    };
  }

  private hear({ sessionId, update }: SessionNotification): void {
    if (this.sessionId === null) return;
    switch (update.sessionUpdate) {
      case 'agent_message_chunk':
        this.accounts.addReply(update._meta?.usage);
        // A sub-agent's words are not the result.
        if (update.content.type === 'text' && sessionId === this.sessionId) this.messages.add(update.content.text);
        break;
      case 'tool_call':
        this.messages.close();
        this.calls.update(update);
        break;
      case 'tool_call_update':
        this.calls.update(update);
        break;
      case 'usage_update':
        if (update.cost && sessionId === this.sessionId) this.accounts.addCost(update.cost);
        break;
      case 'notice':
        this.printer.show('output', abridged([update.title, update.description].filter(Boolean).join(': '), 2000));
    }
  }
}
