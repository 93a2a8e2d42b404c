import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { lastAction, readTranscript } from '../../adapters/agents/transcript.js';
import { runGit } from '../../adapters/git/git.js';
import { PLAIN_DIFF } from '../../adapters/git/repository.js';
import { outputLines, outputTail, readEnd } from '../../adapters/processes/output.js';
import { runFile } from '../../adapters/processes/run-folder.js';
import type { Project } from '../../adapters/project/project.js';
import { type RowCommand, rowCommands } from '../../adapters/worktrees/make/row-commands.js';
import { placeOf } from '../../adapters/worktrees/place/place.js';
import { UsageError } from '../../domain/base/errors.js';
import { oneLine } from '../../domain/base/text.js';
import type { Run } from '../../domain/row/ledger.js';
import { dueStep } from '../../domain/row/steps.js';
import { readRow, readWave } from '../../history/journals/spine.js';
import { findRow, findWave } from '../../history/waves/registry.js';
import { hostId } from '../../worker/home/host-id.js';
import { withServer } from '../session/service.js';
import { readNamedRow } from './row.js';

interface CheckLog {
  command: string;
  dir: string;
  lines: string[];
}

export interface Transcript extends Pick<Run, 'key' | 'role' | 'iteration' | 'agent' | 'end'> {
  /** The folder that holds the run's raw output. */
  dir: string;
  lines: string[];
  /** The checks that ran after this run, each with the end of its output. */
  checks: CheckLog[];
}

type CommandLog = RowCommand & { lines: string[] };

/** All that has run for a row, in order: its agents, and the set-up commands and checks around them. */
export type RowLog = (Transcript | CommandLog)[];

const COMMAND_CHARACTERS = 20_000;

/** A log that is followed is read whole, so that it only ever grows. */
async function commandLog(command: RowCommand, isFollowed: boolean): Promise<CommandLog> {
  const { dir, hasEnded } = command;
  const read = async (run: string): Promise<string[]> =>
    isFollowed && !hasEnded
      ? outputLines(run)
      : (await (isFollowed ? readEnd(runFile(run, 'output')) : outputTail(run, COMMAND_CHARACTERS))).split('\n');
  return { ...command, lines: dir ? (await read(dir)).filter(Boolean) : [] };
}

export interface LogOptions<Log = Transcript[]> {
  /** If given, the logs are read again until the row is at rest, and `follow` is called with each reading. */
  follow?: (log: Log) => void;
  signal?: AbortSignal;
}

export function readRowLog(
  project: Project,
  name: string | undefined,
  id: string,
  { follow, signal }: LogOptions<RowLog> = {},
): Promise<RowLog> {
  return withServer(project, async (client) => {
    let wave = await findWave(client, project, name, id);
    const { spec } = findRow(wave, id);
    const { runs } = placeOf(project.root, { wave: wave.wave.name, run: wave.run, row: spec.id });
    const here = await hostId(project.root);
    for (;;) {
      const { record, terminated } = await readRow(client, wave, spec);
      const isElsewhere = record.host !== null && record.host !== here;
      const commands = await Promise.all((await rowCommands(runs)).map((each) => commandLog(each, Boolean(follow))));
      const before = (index: number): CommandLog[] => {
        const [from = 0, to = Infinity] = [record.runs[index - 1]?.startedAt, record.runs[index]?.startedAt];
        return commands.filter(({ at }) => at >= from && at < to);
      };
      const log: RowLog = before(0);
      for (const [index, { key, role, iteration, agent, end }] of record.runs.entries()) {
        const [dir, after] = [join(runs, key), before(index + 1)];
        const lines = isElsewhere
          ? [`Its log is on host ${record.host}. Run \`wave logs\` there.`]
          : await readTranscript(dir);
        const checks = after.flatMap(({ kind, command, dir: run, lines: output }) =>
          kind === 'check' && run ? { command, dir: run, lines: output } : [],
        );
        log.push({ key, role, iteration, agent, end, dir, lines, checks }, ...after);
      }
      follow?.(log);
      if (!follow || terminated || !dueStep(record) || signal?.aborted) return log;
      await sleep(500);
      // Only the wave's own history says that it has been terminated.
      wave = (await readWave(client, wave.wave.project, wave.wave.name)) ?? wave;
    }
  });
}

export const transcriptsIn = (log: RowLog): Transcript[] => log.filter((part) => 'role' in part);

/** What each of a row's agents did, in order. */
export async function rowLogs(
  project: Project,
  name: string | undefined,
  id: string,
  { follow, signal }: LogOptions = {},
): Promise<Transcript[]> {
  const options = { signal, follow: follow && ((log: RowLog) => follow(transcriptsIn(log))) };
  return transcriptsIn(await readRowLog(project, name, id, options));
}

/** What a row is doing at this moment: the command that runs, with its last line, or else its agent's last action. */
export async function currentAction(runs: string, agentKey: string | undefined): Promise<string | null> {
  const action = agentKey ? await lastAction(join(runs, agentKey)) : null;
  const last = action ? undefined : (await rowCommands(runs)).at(-1);
  if (!last || last.hasEnded) return action;
  const line = last.dir && (await outputTail(last.dir, 300)).split('\n').at(-1)?.trim();
  return [oneLine(last.command), line].filter(Boolean).join(': ');
}

export interface RowDiff {
  anchor: string;
  head: string;
  patch: string;
}

/** The row's own change: from its anchor to its inspected head or, before that, its branch. */
export async function rowDiff(project: Project, name: string | undefined, id: string): Promise<RowDiff> {
  const { record, spec } = (await readNamedRow(project, name, id)).row;
  const { checkout } = record;
  if (!checkout) throw new UsageError(`Row ${record.id} has not started, so it has no change yet.`);
  const { anchor, branch } = checkout;
  const head = record.saved ?? checkout.head ?? `refs/heads/${branch}`;
  return {
    anchor,
    head,
    patch: (await runGit(resolve(project.root, spec.repo ?? '.'), [...PLAIN_DIFF, anchor, head, '--'])).stdout,
  };
}
