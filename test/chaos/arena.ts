import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { startGitHub } from '../support/hosted/github.js';
import { createSandbox } from '../support/sandbox.js';
import { PUBLIC, planOf, type ScriptedRow } from '../support/waves.js';
import { fileIssues } from './forge.js';
import { ledgerAt } from './ledger.js';

export interface Scenario {
  /** With `github`, the rows are issues on the stand-in. */
  host: 'local' | 'git' | 'github';
  rows: Record<string, ScriptedRow>;
  /** The rows land together once all are delivered, and not each as it is approved. */
  together?: boolean;
  /** Agents, checks and git run in the sandbox, in worktrees from the pool. */
  sandbox?: boolean;
  /** The operator also tells rows, and adds some. Its rows must include `TOLD_ROW`. */
  steered?: boolean;
}

export const nameOf = ({ host, together, sandbox, steered }: Scenario) =>
  [host, together && 'together', sandbox && 'sandbox', steered && 'tell and add'].filter(Boolean).join(', ');

/** Which activities are failed once, just after their side effect. In the queue, their process is killed instead. */
export type Failing = 'none' | 'each type' | 'every call' | 'the queue';
export type Arena = Awaited<ReturnType<typeof createArena>>;

/** agent.mjs takes its part from the title. */
export const ROWS = {
  A: { title: 'It asks' },
  B: { title: 'It is sent back' },
  C: { title: 'It builds on both', waitsOn: 'A, B' },
  D: { title: 'It needs an approval', lines: PUBLIC },
};

/** A conflicts with B, and D fails the check with E. Each waits for the operator, and so is the one that adapts. */
export const CLASHING_ROWS = {
  A: { title: 'It asks, and joins the list', owns: '`A.txt`, `list`' },
  B: { title: 'It joins the list', owns: '`B.txt`, `list`' },
  C: ROWS.C,
  D: { title: 'It needs an approval, and breaks with another', owns: '`D.txt`, `quarrel`', lines: PUBLIC },
  E: { title: 'It is plain' },
};

/** Its first Worker never ends by itself. */
export const TOLD_ROW = { F: { title: 'It waits to be told' } };

/** A hook for origin. The record has then reached it, and not yet the checkout. */
const killAtFirstRecord = (stage: string) => `#!/bin/sh
git log -1 --format=%s | grep -q ^Mark && cd '${stage}' && mkdir pushed || exit 0
echo '{"event":"failed","type":"push"}' >> activities.jsonl
kill -9 "$(cat worker.pid)"
`;

/** A project with an embedded server of its own, and everything that is known of what happens in it. */
export async function createArena({ host, rows, together, sandbox, steered }: Scenario, failing: Failing) {
  const github = host === 'github' ? await startGitHub() : null;
  const issues = github ? await fileIssues(github, rows) : [];
  const box = await createSandbox({ embedded: true, files: { 'PLAN.md': planOf(rows) } });
  const scratch = dirname(box.root);
  const [stage, origin] = [join(scratch, 'stage'), join(scratch, 'origin')];
  mkdirSync(stage);
  const command = [process.execPath, fileURLToPath(new URL('agent.mjs', import.meta.url)), stage];
  const config = {
    host: { kind: host, ...github?.host, ci: 'none', ciSettleSeconds: 2, pollSeconds: 1 },
    store: github?.store,
    executors: { default: 'custom', custom: { command } },
    sandbox: { enabled: Boolean(sandbox), write: [stage] },
    worktree: { setup: ['touch set-up'], reuse: sandbox === true },
    verify: { profiles: [{ commands: ['sleep 0.1; test -e set-up && test ! -e quarrel -o ! -e E.txt'] }] },
  };
  await box.write('wave.config.json', JSON.stringify(config));
  await box.commit('Configure Wave');
  if (host === 'git') {
    await box.git('clone', '--quiet', '--bare', '.', origin);
    await box.git('remote', 'add', 'origin', origin);
    if (failing === 'the queue')
      writeFileSync(join(origin, 'hooks/post-receive'), killAtFirstRecord(stage), { mode: 0o755 });
  }
  if (github) {
    await box.git('push', '--quiet', github.pushUrl, 'trunk');
    await box.git('remote', 'add', 'origin', github.cloneUrl);
  }
  Object.assign(box.env, {
    ...github?.env,
    NODE_OPTIONS: `--import=${new URL('intercept.mjs', import.meta.url)}`,
    CHAOS_STAGE: stage,
    CHAOS_FAIL: failing,
  });

  const ledgers = {
    agents: ledgerAt(join(stage, 'agents.jsonl')),
    activities: ledgerAt(join(stage, 'activities.jsonl')),
  };
  const ledger = (name: keyof typeof ledgers) => ledgers[name]();
  const began = Date.now();
  const diary: string[] = [];
  return {
    ...box,
    host,
    together,
    sandbox,
    steered,
    scratch,
    stage,
    origin,
    github,
    issues,
    /** The id that the wave knows a row of the scenario by. */
    idOf: (row: string) => issues[Object.keys(rows).indexOf(row)] ?? row,
    /** Runs git where the rows land. */
    atHost: async (...args: string[]) => github?.git(...args) ?? box.git('-C', host === 'git' ? origin : '.', ...args),
    async dispose() {
      await box.dispose();
      github?.stop();
    },
    ledger,
    /** How many activities have begun, not counting their retries. */
    progress: () => new Set(ledger('activities').map(({ call }) => call)).size,
    kills: [] as { target: string; pids: number[]; lives: string[]; during?: string }[],
    /** The `wave` command that runs now. */
    command: undefined as number | undefined,
    /** Commands that gave up because the server was killed under them. */
    commandsFailed: 0,
    diary,
    note: (text: string) => diary.push(`${((Date.now() - began) / 1000).toFixed(1)} s: ${text}`),
  };
}
