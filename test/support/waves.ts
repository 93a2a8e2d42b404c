import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import { isAlive, processIdentity } from '../../adapters/processes/processes.js';
import { statusOf } from '../../domain/views/status.js';
import { readSpine } from '../../history/journals/spine.js';
import { createSandbox, type SandboxOptions, temporalClient, UNCONTAINED, until } from './sandbox.js';
import { settledSpine } from './settling.js';

/** One run of the scripted agent. By default a Worker edits its first file and is done, and a Reviewer approves. */
export interface Turn {
  edit?: false;
  sh?: string;
  exit?: number;
  /** Merged into the usual result. Null writes none. */
  result?: object | null;
}

export interface ScriptedRow {
  title?: string;
  waitsOn?: string;
  /** Null leaves the line out. The Worker then edits ID.txt. */
  owns?: string | null;
  /** More lines for its section. */
  lines?: string[];
  worker?: Turn[];
  reviewer?: Turn[];
  planner?: Turn[];
}

export const CHANGES: Turn = {
  result: { verdict: 'changes-requested', findings: [{ severity: 'blocking', file: null, text: 'Handle zero.' }] },
};
export const PUBLIC = ['Risk: public-API-change'];
export const HUMAN = ['Worker: HITL-required', 'Needs: create the key'];
/** Holds an agent until the test calls `open` with that name. */
export const gate = (name: string) => `until [ -e "$STAGE/${name}" ]; do echo waiting; sleep 0.2; done`;

export function planOf(rows: Record<string, ScriptedRow>) {
  const table = Object.entries(rows).map(([id, row]) => `| ${id} | ${row.waitsOn ?? '-'} | not started | |`);
  const sections = Object.entries(rows).map(([id, { title = `Task ${id}`, owns = `\`${id}.txt\``, lines = [] }]) =>
    [
      `## ${id}: ${title}`,
      '',
      ...(owns === null ? [] : [`Owns: ${owns}`]),
      ...lines,
      '',
      `- [ ] ${id} is there`,
      '',
    ].join('\n'),
  );
  return ['# Test', '', '| id | Waits on | state | proof |', '|---|---|---|---|', ...table, '', ...sections].join('\n');
}

export async function kill(pid: number) {
  const identity = await processIdentity(pid);
  process.kill(pid, 'SIGKILL');
  await until(async () => !identity || !(await isAlive({ pid, identity })));
}

/** Each row of a status, by its state or by why it has stopped. */
export const statesOf = ({ rows }) =>
  Object.fromEntries(rows.map(({ id, state, stop }) => [id, stop?.reason ?? state]));

export type WaveBox = Awaited<ReturnType<typeof createWaveBox>>;

/** A sandbox with a plan and scripted agents. Its wave is called `w`. */
export async function createWaveBox(
  rows: Record<string, ScriptedRow>,
  options: SandboxOptions = {},
  create = createSandbox,
) {
  const box = await create({ ...options, files: { 'PLAN.md': planOf(rows), ...options.files } });
  const stage = join(box.root, '..', 'stage');
  mkdirSync(stage);
  writeFileSync(join(stage, 'script.json'), JSON.stringify(rows));
  const command = [process.execPath, fileURLToPath(new URL('scripted-agent.mjs', import.meta.url)), stage];
  const configure = (config: { executors?: object; [key: string]: unknown } = {}) =>
    box.write(
      'wave.config.json',
      JSON.stringify({
        ...UNCONTAINED,
        ...config,
        executors: { default: 'custom', custom: { command }, ...config.executors },
      }),
    );
  await configure({ ...options.config });
  await box.commit('Configure Wave');

  const calls = (row: string, role = 'worker') => {
    const log = join(stage, `${row}-${role}.jsonl`);
    const lines = existsSync(log) ? readFileSync(log, 'utf8').split('\n').slice(0, -1) : [];
    return lines.map((line) => JSON.parse(line));
  };
  /** Straight from history, which is quicker than the CLI. */
  const spine = async (name = 'w') => {
    const found = await readSpine(await temporalClient(), box.project, name);
    if (!found) throw new Error(`There is no wave ${name}.`);
    return found;
  };
  const status = async (name = 'w') => statusOf(await spine(name), Date.now());
  const row = async (id: string, name = 'w') => {
    const found = (await status(name)).rows.find((other) => other.id === id);
    if (!found) throw new Error(`There is no row ${id}.`);
    return found;
  };

  try {
    // Most failures are explained by a stop that the test did not expect.
    onTestFinished(async ({ task }) => {
      const [error] = task.result?.errors ?? [];
      const stops =
        error &&
        (await status().catch(() => null))?.rows.flatMap(({ id, stop }) => (stop ? `${id}: ${stop.question}` : []));
      if (stops) error.stack = [...stops, error.stack].join('\n');
    });
  } catch {
    // No test is running.
  }

  return {
    ...box,
    stage,
    configure,
    calls,
    spine,
    status,
    row,
    runs: (id: string) => [calls(id).length, calls(id, 'reviewer').length],
    open: (name: string) => writeFileSync(join(stage, name), ''),
    start: (...flags: string[]) => box.json('start', 'PLAN.md', '--name', 'w', '--yes', ...flags),
    settle: async (name = 'w') => settledSpine(await temporalClient(), box.project, name),
    /** Runs a command that must succeed. */
    must: async (...args: string[]) => {
      const { exitCode, stdout, stderr } = await box.wave(...args);
      expect(exitCode, stderr).toBe(0);
      return stdout;
    },
    /** The workflow of `w` or of `w/ROW`. */
    handle: async (path: string) => (await temporalClient()).workflow.getHandle(`${box.project}/${path}`),
    contains: (commit: string | null, ancestor: string | null) =>
      box.git('merge-base', '--is-ancestor', `${ancestor}`, `${commit}`).then(
        () => true,
        () => false,
      ),
  };
}
