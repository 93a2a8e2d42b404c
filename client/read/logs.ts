import { existsSync, statSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readTranscript } from '../../adapters/agents/transcript.js';
import { runGit } from '../../adapters/git/git.js';
import { PLAIN_DIFF } from '../../adapters/git/repository.js';
import { outputTail } from '../../adapters/processes/output.js';
import { runFile } from '../../adapters/processes/run-folder.js';
import type { Project } from '../../adapters/project/project.js';
import { readRecord } from '../../adapters/system/records.js';
import { placeOf } from '../../adapters/worktrees/place/place.js';
import { UsageError } from '../../domain/base/errors.js';
import type { Run } from '../../domain/row/ledger.js';
import { dueStep } from '../../domain/row/steps.js';
import { readRow } from '../../history/journals/spine.js';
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

const CHECK_CHARACTERS = 20_000;

/** The logs of the checks that have ended, oldest first. */
async function checkLogs(runs: string): Promise<(CheckLog & { at: number })[]> {
  const dirs = (await readdir(runs).catch(() => []))
    .filter((name) => /^(check|pre-push)-/.test(name))
    .map((name) => join(runs, name));
  const read = async (dir: string): Promise<CheckLog & { at: number }> => ({
    dir,
    at: statSync(runFile(dir, 'spec')).mtimeMs,
    command: readRecord<{ command: string[] }>(runFile(dir, 'spec'))?.command.at(-1) ?? '',
    lines: (await outputTail(dir, CHECK_CHARACTERS)).split('\n').filter(Boolean),
  });
  const ended = dirs.filter((dir) => existsSync(runFile(dir, 'status')));
  return (await Promise.all(ended.map(read))).sort((a, b) => a.at - b.at);
}

export interface LogOptions {
  /** If given, the logs are read again until the row is at rest, and `follow` is called with each reading. */
  follow?: (transcripts: Transcript[]) => void;
  signal?: AbortSignal;
}

/** What each of a row's agents did, in order. */
export function rowLogs(
  project: Project,
  name: string | undefined,
  id: string,
  { follow, signal }: LogOptions = {},
): Promise<Transcript[]> {
  return withServer(project, async (client) => {
    const wave = await findWave(client, project, name, id);
    const { spec } = findRow(wave, id);
    const { runs } = placeOf(project.root, { wave: wave.wave.name, run: wave.run, row: spec.id });
    const here = await hostId(project.root);
    for (;;) {
      const { record, terminated } = await readRow(client, wave, spec);
      const isElsewhere = record.host !== null && record.host !== here;
      const allChecks = await checkLogs(runs);
      const transcripts = await Promise.all(
        record.runs.map(async ({ key, role, iteration, agent, end, startedAt }, index) => {
          const checks = allChecks.filter(
            ({ at }) => at >= startedAt && at < (record.runs[index + 1]?.startedAt ?? Infinity),
          );
          const dir = join(runs, key);
          const lines = isElsewhere
            ? [`Its log is on host ${record.host}. Run \`wave logs\` there.`]
            : await readTranscript(dir);
          return { key, role, iteration, agent, end, dir, lines, checks };
        }),
      );
      follow?.(transcripts);
      if (!follow || terminated || !dueStep(record) || signal?.aborted) return transcripts;
      await sleep(500);
    }
  });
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
