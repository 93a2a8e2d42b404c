import { existsSync, mkdirSync } from 'node:fs';
import { lstat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { executorSettings } from '../../domain/agents/choice.js';
import { findJson, publicName } from '../../domain/agents/roles.js';
import { NOTHING_METERED } from '../../domain/agents/spending.js';
import { WHOLE_HOME } from '../../domain/config/descriptors/acp.js';
import { converses, descriptorOf } from '../../domain/config/descriptors/clis.js';
import { endRuns } from '../processes/end-runs.js';
import { outputLines, readEnd } from '../processes/output.js';
import type { RunEnd } from '../processes/run-folder.js';
import { runFile } from '../processes/run-folder.js';
import { runDurably, type Watch } from '../processes/runner.js';
import { saveJson } from '../system/files.js';
import { cliHome } from '../system/home.js';
import { redact } from '../system/secrets/secrets.js';
import { replaceFile } from '../system/untrusted-files.js';
import { agentPolicy } from './agent-policy.js';
import type { Executor, ParsedOutput } from './executors/executor.js';
import { executorNamed } from './executors/index.js';
import { type MeterSpec, readStart } from './meter.js';
import { type Pricing, usersPrice } from './prices.js';
import { type AgentRequest, agentFile, launchOf, limitsOf, type StartPrompt } from './request.js';

/** One start of an agent's program, after its end. */
export interface EndedStart extends ParsedOutput {
  dir: string;
  end: RunEnd;
}

const LATEST_BYTES = 8192;
const LARGEST_RESULT_MB = 16;
const NO_RESULT = {
  conversation: null,
  progressed: true,
  answer: undefined,
  fault: null,
  replies: [],
  own: NOTHING_METERED,
};

/** Starts the agent's program for the `number`th time, or attaches to that start. */
export async function startAgent(
  request: AgentRequest,
  number: number,
  opening: StartPrompt,
  allowanceUsd: number | undefined,
  watch: Watch,
): Promise<EndedStart> {
  const executor = executorNamed(request.choice.executor);
  const dir = join(request.dir, String(number));
  // A sandboxed agent may write only out/. The rest of the folder records the start's processes and its end.
  const resultFile = agentFile(request.sandbox ? join(dir, 'out') : dir, 'result');
  // A CLI counts in its own prices, so it gets no cap where the user has set others.
  const capUsd = usersPrice(pricingOf(request)) ? undefined : allowanceUsd;
  const { command, via = [], stdin, env: own, files = {} } = executor.invoke(launchOf(request, { ...opening, capUsd }));
  for (const [path, value] of Object.entries(files)) await saveJson(path, value);
  const { minutes, stallMinutes } = limitsOf(request);
  const env = {
    ...request.env,
    ...own,
    WAVE_ROLE: publicName(request.role),
    WAVE_TASK: agentFile(request.dir, 'task'),
    WAVE_SCHEMA: agentFile(request.dir, 'schema'),
    WAVE_RESULT: resultFile,
    ...(allowanceUsd !== undefined && { WAVE_BUDGET_USD: String(allowanceUsd) }),
  };
  const meter = meterSpecOf(request);
  // A start that is under way has its sandbox already, and its home must not be filled again.
  const sandboxed =
    request.sandbox && !existsSync(runFile(dir, 'wrapper'))
      ? sandboxOf(request, request.sandbox, command, env)
      : undefined;
  const tick = (): void => {
    // If ending it fails, the CLI gives up by itself later.
    endIfRefused(executor, dir).catch(() => {});
    if (existsSync(agentFile(request.dir, 'interrupt'))) endRuns(dir).catch(() => {});
  };
  const end = await runDurably(
    {
      dir,
      command: [...via, ...command],
      cwd: request.cwd,
      checkout: request.root,
      env: { ...env, ...sandboxed?.env },
      stdin,
      minutes,
      stallMinutes,
      takesNotice: via.length > 0,
      sandbox: sandboxed?.policy ?? request.sandbox?.policy,
      ...(meter && allowanceUsd !== undefined && { meter: { ...meter, allowanceUsd } }),
    },
    { ...watch, tick },
  );
  const output = await (meter ? readStart(dir, meter) : readResultFile(resultFile));
  // A cap from the user's own arguments is no budget of Wave's, but a limit like that on turns.
  return { dir, end, ...output, capped: output.capped && command.includes(String(capUsd)) };
}

export function pricingOf({ config, choice }: AgentRequest): Pricing {
  return { model: choice.model, prices: executorSettings(config, choice.executor).prices };
}

function meterSpecOf(request: AgentRequest): MeterSpec | null {
  const cli = request.choice.executor;
  if (!converses(cli)) return null;
  const { sandbox, env } = request;
  const home = sandbox
    ? join(sandbox.home, cli)
    : cliHome(descriptorOf(cli) ?? { sandbox: WHOLE_HOME }, { ...process.env, ...env });
  // With no sandbox, the home is the user's own, and its links may be followed.
  return { ...pricingOf(request), cli, home, boundary: sandbox ? home : '/' };
}

function sandboxOf(
  { dir, choice: { executor }, config, extraDirs }: AgentRequest,
  { policy, home }: NonNullable<AgentRequest['sandbox']>,
  command: string[],
  env: Record<string, string>,
): ReturnType<typeof agentPolicy> {
  const out = dirname(env.WAVE_RESULT ?? '');
  mkdirSync(out, { recursive: true, mode: 0o700 });
  const paths = { home: join(home, executor), read: [dir], write: [out, ...extraDirs] };
  return agentPolicy(policy, { executor, config, command, env, ...paths });
}

async function endIfRefused({ stream }: Executor, dir: string): Promise<void> {
  if (stream?.isRefused?.(await outputLines(dir, LATEST_BYTES))) await endRuns(dir);
}

async function readResultFile(path: string): Promise<ParsedOutput> {
  // A link is not followed, or Wave would read for the agent what the sandbox hides.
  const found = await lstat(path).catch(() => null);
  const megabytes = (found?.size ?? 0) / 2 ** 20;
  if (megabytes > LARGEST_RESULT_MB) {
    const oversize = `its result, ${path}, has ${Math.ceil(megabytes)} MB, and the limit is ${LARGEST_RESULT_MB} MB`;
    return { ...NO_RESULT, oversize };
  }
  if (!found?.isFile()) return NO_RESULT;
  const written = await readEnd(path);
  const text = redact(written);
  if (text !== written) replaceFile(path, text);
  const cost = (findJson(text) as { costUsd?: unknown } | undefined)?.costUsd;
  const costUsd = typeof cost === 'number' && Number.isFinite(cost) && cost >= 0 ? cost : null;
  return { ...NO_RESULT, answer: text, own: { ...NOTHING_METERED, costUsd } };
}
