// Runs an agent in a role until it gives a result or fails. One run may start the agent's program several times: after
// the program was killed, after it clashed with another copy, or to remind it of the result's schema. Each start is a
// durable process in a numbered folder (start-agent.ts), and judge.ts says what its end means. All state is in those
// folders, so a retried activity attaches to the run and pays for nothing twice.

import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { AgentEnd, AgentRun } from '../../domain/agents/outcome.js';
import type { RoleName, RoleResults } from '../../domain/agents/results.js';
import { ROLES, reminderOf, resultJsonSchema } from '../../domain/agents/roles.js';
import { shortenResult } from '../../domain/agents/shorten.js';
import {
  addedBy,
  type Counted,
  countedAfter,
  isKnown,
  type Meter,
  NOTHING_COUNTED,
  usageOf,
} from '../../domain/agents/spending.js';
import { secretsOfSetting } from '../../domain/base/secrets/values.js';
import { clip, printable } from '../../domain/base/text.js';
import { speaksAcp } from '../../domain/config/descriptors/clis.js';
import type { Denial } from '../../domain/config/sandbox/denials.js';
import { blockedIn } from '../processes/run-folder.js';
import type { Watch } from '../processes/runner.js';
import { readRecord, writeOnce } from '../system/records.js';
import { rememberLent } from '../system/secrets/login-secrets.js';
import { loadSecrets, redact, redactedJson, redactKnown } from '../system/secrets/secrets.js';
import type { Invocation } from './executors/executor.js';
import { executorNamed } from './executors/index.js';
import { type Judgment, judgeStart } from './judge.js';
import { costOfTotal, meteringOf } from './meter.js';
import { whyUnlimited } from './preflight.js';
import { type AgentRequest, agentFile, launchOf, type StartPrompt } from './request.js';
import { type EndedStart, pricingOf, startAgent } from './start-agent.js';

/** Where a run stands between starts. */
interface RunState {
  spent: Meter[];
  conversation: string | null;
  counted: Counted;
  blocked: Denial[];
  interrupted?: true;
}

interface Outcome<Result> {
  run: AgentRun<Result>;
  counted: Counted;
}

const MOST_DEATHS = 5;
const MOST_CLASHES = 5;
const CAUSE_CHARACTERS = 2000;
const AFTER_DEATH =
  'You were interrupted, and the commands that you had running were ended. Look at the state of your files, finish the task, and give your result.';

/** Runs an agent to its end. A second call for the same folder attaches to the run, or reads its outcome. */
export async function runAgent<Role extends RoleName>(
  request: AgentRequest<Role>,
  watch: Watch,
): Promise<AgentRun<RoleResults[Role]>> {
  const { dir, choice } = request;
  const earlier = readRecord<Outcome<RoleResults[Role]>>(agentFile(dir, 'outcome'));
  if (earlier) return earlier.run;

  const executor = choice.executor;
  await prepareFolder(request);
  const state: RunState = { ...initialState(request), blocked: [] };
  const end = await startUntilDone(request, state, watch);
  const run = {
    end: fitForHistory(end, request),
    usage: usageOf(state.spent),
    conversation: state.conversation ? { executor, id: state.conversation, runDir: dir } : null,
    ...(state.interrupted && { interrupted: true as const }),
    ...(state.blocked.length > 0 && { blocked: state.blocked }),
  };
  writeOnce(agentFile(dir, 'outcome'), JSON.stringify({ run, counted: state.counted }));
  return run;
}

/** The command that a fresh run would start. Nothing is written. */
export function previewAgent(request: AgentRequest): Omit<Invocation, 'stdin'> & { cwd: string } {
  const launch = launchOf(request, { conversation: null, prompt: request.brief });
  const { command, env, files } = executorNamed(request.choice.executor).invoke(launch);
  return { command: command.map(redact), env, files, cwd: request.cwd };
}

/** Each step follows from the files of earlier starts, so a second call retraces the first and repeats no start. */
async function startUntilDone<Role extends RoleName>(
  request: AgentRequest<Role>,
  state: RunState,
  watch: Watch,
): Promise<AgentEnd<RoleResults[Role]>> {
  const name = request.choice.executor;
  const afresh: StartPrompt = { conversation: null, prompt: request.brief };
  const say = (prompt: string): StartPrompt =>
    state.conversation ? { conversation: state.conversation, tally: state.counted.tally, prompt } : afresh;
  let opening = request.resume ? say(request.resume.message) : afresh;
  let deaths = 0;
  let clashes = 0;
  let reminded: AgentEnd<never> | null = null;

  const refusal = await refusalOf(request);
  if (refusal) return { kind: 'unavailable', cause: refusal };

  for (let number = 1; ; number++) {
    const start = await startAgent(request, number, opening, allowanceLeft(request, state), watch);
    await record(request, state, opening, start);
    const judgment = await judgeStart(request, start);
    if (isInterrupted(request, state, start, judgment)) {
      state.interrupted = true;
      return { kind: 'failed', cause: `${name} was ended before it finished` };
    }
    switch (judgment.kind) {
      case 'final':
        return judgment.end;
      case 'died':
        if (++deaths === MOST_DEATHS) return { kind: 'failed', cause: `${name} was killed ${deaths} times` };
        // A model that never answered may never have got the prompt, so the same one is sent again.
        if (start.progressed) opening = say(AFTER_DEATH);
        break;
      case 'clashed':
        if (++clashes === MOST_CLASHES) return judgment.end;
        break;
      case 'not-begun':
        if (reminded || !opening.conversation) return reminded ?? judgment.end;
        opening = afresh;
        break;
      case 'no-result': {
        const failed = { kind: 'failed', cause: `${name} gave no valid result: ${judgment.fault}` } as const;
        // The bridge has given the reminder already.
        if (reminded || !state.conversation || speaksAcp(name)) return failed;
        reminded = failed;
        opening = say(reminderOf(judgment.fault));
      }
    }
  }
}

/** Refuses an agent that the budget cannot limit. The commands do too, but a signal or a new setting gets past them. */
async function refusalOf({ dir, choice, config, env }: AgentRequest): Promise<string | null> {
  if (choice.allowanceUsd === undefined || existsSync(join(dir, '1'))) return null;
  return whyUnlimited(choice, config, { ...process.env, ...env });
}

/** Undefined where there is no budget. An unknown cost counts as the whole allowance. */
function allowanceLeft({ choice: { allowanceUsd } }: AgentRequest, { spent }: RunState): number | undefined {
  if (allowanceUsd === undefined) return undefined;
  const usage = usageOf(spent);
  return isKnown(usage) ? Math.max(0, allowanceUsd - (usage.costUsd ?? 0)) : 0;
}

/** Whether the start was ended by its allowance or by the workflow, or leaves no allowance for another. */
function isInterrupted(
  request: AgentRequest,
  state: RunState,
  start: EndedStart,
  judgment: Judgment<unknown>,
): boolean {
  if (judgment.kind === 'final' && judgment.end.kind === 'result') return false;
  if (start.end.kind === 'ended') return existsSync(agentFile(request.dir, 'interrupt'));
  if (judgment.kind === 'final') return start.capped === true;
  return (judgment.kind === 'died' || state.conversation !== null) && allowanceLeft(request, state) === 0;
}

function initialState({ resume, choice }: AgentRequest): Omit<RunState, 'blocked'> {
  if (resume?.conversation.executor !== choice.executor || !executorNamed(choice.executor).stream) {
    return { spent: [], conversation: null, counted: NOTHING_COUNTED };
  }
  const earlier = readRecord<Outcome<unknown>>(agentFile(resume.conversation.runDir, 'outcome'));
  return { spent: [], conversation: resume.conversation.id, counted: earlier?.counted ?? NOTHING_COUNTED };
}

async function record(request: AgentRequest, state: RunState, opening: StartPrompt, start: EndedStart): Promise<void> {
  if (!opening.conversation) Object.assign(state, { conversation: null, counted: NOTHING_COUNTED });
  state.blocked = blockedIn(start.dir);
  // Before the model's first answer nothing is spent, and a new conversation may not have been saved.
  if (!start.progressed) return;
  const pricing = pricingOf(request);
  const metering = await meteringOf(pricing, start, opening.prompt);
  const spent = { ...addedBy(state.counted, metering) };
  if (metering.total) spent.costUsd ??= await costOfTotal(pricing, start, spent);
  state.spent.push(spent);
  state.counted = { ...countedAfter(state.counted, metering, spent), ...(start.tally && { tally: start.tally }) };
  state.conversation = start.conversation ?? state.conversation;
}

async function prepareFolder({ dir, role, choice, config, task }: AgentRequest): Promise<void> {
  await loadSecrets();
  // Only the configuration says that these variables are an agent's keys.
  const keys = config.executors.acp?.[choice.executor]?.env ?? [];
  rememberLent(keys.flatMap((name) => secretsOfSetting(name, process.env[name] ?? '', true)).map(({ value }) => value));
  const schema = resultJsonSchema(role);
  const { adaptSchema } = executorNamed(choice.executor);
  await mkdir(dir, { recursive: true, mode: 0o700 });
  writeOnce(agentFile(dir, 'agent'), JSON.stringify(choice));
  writeOnce(agentFile(dir, 'task'), redactKnown(JSON.stringify(task, null, 2)));
  writeOnce(agentFile(dir, 'schema'), JSON.stringify(adaptSchema?.(schema) ?? schema, null, 2));
}

function fitForHistory<Result extends { summary: string }>(
  end: AgentEnd<Result>,
  { dir, role }: AgentRequest,
): AgentEnd<Result> {
  if (end.kind !== 'result') return { ...end, cause: clip(printable(redact(end.cause)), CAUSE_CHARACTERS) };
  const whole = redactedJson(end.result);
  writeOnce(agentFile(dir, 'result'), whole);
  const result = JSON.parse(whole) as Result;
  // The path may be quoted in a PR, which need not show the user's home folder.
  const file = agentFile(dir, 'result').replace(join(homedir(), '/'), (home, at) => (at === 0 ? '~/' : home));
  return { kind: 'result', result: ROLES[role].outsideHistory ? result : shortenResult(result, file) };
}
