import { join } from 'node:path';
import { agentPolicy } from '../../../adapters/agents/agent-policy.js';
import { executorNamed } from '../../../adapters/agents/executors/index.js';
import { judgeStart } from '../../../adapters/agents/judge.js';
import { checkExecutor } from '../../../adapters/agents/preflight.js';
import type { AgentRequest } from '../../../adapters/agents/request.js';
import { startAgent } from '../../../adapters/agents/start-agent.js';
import { outputTail } from '../../../adapters/processes/output.js';
import { runDurably } from '../../../adapters/processes/runner.js';
import type { Policy } from '../../../adapters/processes/sandbox/policy.js';
import type { Project } from '../../../adapters/project/project.js';
import { redact } from '../../../adapters/system/secrets/secrets.js';
import { isSandboxed, worktreePolicy } from '../../../adapters/worktrees/make/worktree-policy.js';
import { oneLine, printable } from '../../../domain/base/text.js';
import { AGENT_CLIS, CLIS, type CliId, isCli, speaksAcp } from '../../../domain/config/descriptors/clis.js';
import type { CliDescriptor } from '../../../domain/config/descriptors/descriptor.js';
import { inEmptyFolder, missingPrograms, trySandbox } from '../../preflight/sandbox.js';
import { type Diagnosis, fault, ok, warning } from './finding.js';

const OFF = 'off: agents and checks run with your rights. Remove sandbox.enabled from wave.config.json to turn it on';

/** Why an agent could not work inside the sandbox, or null. No model is called. */
async function tryAgentInside(project: Project, executor: CliId): Promise<string | null> {
  const { title, secrets, sandbox, billing } = AGENT_CLIS[executor] as CliDescriptor;
  const command = [executorNamed(executor).program(project.config) ?? executor, '--version'];
  return inEmptyFolder(project, async (workspace, folder) => {
    const { dir, runs, home } = workspace.place;
    const base = (await worktreePolicy(workspace, folder)) as Policy;
    const { policy, env } = agentPolicy(base, {
      executor,
      config: project.config,
      command,
      env: {},
      home: join(dir, 'agent'),
      read: [],
      write: [],
    });
    const run = {
      dir: join(runs, 'agent'),
      command,
      cwd: folder.dir,
      checkout: home,
      env,
      minutes: 1,
      sandbox: policy,
    };
    const end = await runDurably(run, workspace.watch);
    if (end.kind !== 'exited' || end.exitCode !== 0)
      return `${title} does not start inside it: ${oneLine(await outputTail(run.dir, 300))}`;
    const hasKey = Object.keys(policy.env).some((name) => secrets.includes(name) || name.endsWith('_API_KEY'));
    const isInCloud = billing?.unless.some((name) => name in policy.env);
    return hasKey || isInCloud || policy.login || policy.helpers?.length
      ? null
      : `${title} would find no login inside it: neither ${secrets[0]} nor its ${sandbox.login}`;
  });
}

/** An agent that speaks ACP says whether it is logged in when a conversation is opened, which calls no model. */
async function tryAcpInside(project: Project, executor: string): Promise<string | null> {
  return inEmptyFolder(project, async (workspace, folder) => {
    const { dir, runs, home } = workspace.place;
    const request: AgentRequest = {
      dir: join(runs, executor),
      role: 'reviewer',
      choice: { executor, model: null },
      config: project.config,
      root: home,
      cwd: folder.dir,
      env: {},
      extraDirs: [],
      brief: '',
      task: { id: '', title: '', body: '', files: [], criteria: [], anchor: '', findings: [], answers: [] },
      sandbox: { policy: (await worktreePolicy(workspace, folder)) as Policy, home: join(dir, 'agents') },
    };
    const start = await startAgent(request, 1, { conversation: null, prompt: '' }, undefined, workspace.watch);
    const judgment = await judgeStart(request, start);
    return 'end' in judgment && 'cause' in judgment.end ? `Inside it, ${printable(redact(judgment.end.cause))}` : null;
  });
}

async function doubtsOn(project: Project, executor: string): Promise<Diagnosis[]> {
  // A missing executor is reported under Executors.
  if (await checkExecutor({ executor, model: null }, project.config, project.root)) return [];
  const doubt = speaksAcp(executor)
    ? await tryAcpInside(project, executor)
    : isCli(executor) && (await tryAgentInside(project, executor));
  return doubt ? [warning(doubt)] : [];
}

export async function checkSandbox(project: Project): Promise<Diagnosis[]> {
  if (!isSandboxed(project)) return [warning(OFF)];
  if (missingPrograms()?.isFetchable) return [ok('the first start installs what it needs, from conda-forge')];
  const trial = await trySandbox(project);
  if (trial.fault) return [fault(trial.fault)];
  const { default: usual = CLIS[0], reviewer = usual, fallbacks = [] } = project.config.executors;
  const doubts: Diagnosis[] = [];
  for (const executor of new Set([usual, reviewer, ...fallbacks])) doubts.push(...(await doubtsOn(project, executor)));
  return [
    trial.reachesServers
      ? warning("It hides and protects files, but lets programs reach this machine's own servers.")
      : ok('tried from inside: a planted file could not be read or written, nor a local server reached'),
    ...doubts,
  ];
}
