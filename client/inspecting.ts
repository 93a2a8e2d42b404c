import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readTranscript } from '../adapters/agents/transcript.js';
import { runGit } from '../adapters/git/git.js';
import { PLAIN_DIFF } from '../adapters/git/repository.js';
import type { Project } from '../adapters/project/project.js';
import { placeOf } from '../adapters/workspace/place.js';
import { UsageError } from '../domain/errors.js';
import type { Run } from '../domain/row/ledger.js';
import { dueStep } from '../domain/wave/row-view.js';
import { findRow, findWave } from '../history/registry.js';
import { readRow } from '../history/spine.js';
import { hostId } from '../worker/host-id.js';
import { withSession } from './service.js';

export interface Transcript extends Pick<Run, 'key' | 'role' | 'iteration' | 'agent' | 'end'> {
  /** Holds the run's raw output. */
  dir: string;
  lines: string[];
}

export interface LogOptions {
  /** Reads again until the row is at rest, calling this each time. */
  follow?: (transcripts: Transcript[]) => void;
  signal?: AbortSignal;
}

/** What each of a row's agents did, in order. */
export function rowLogs(
  project: Project,
  name: string,
  id: string,
  { follow, signal }: LogOptions = {},
): Promise<Transcript[]> {
  return withSession(project, { need: 'server' }, async ({ client }) => {
    const wave = await findWave(client, project, name, id);
    const { spec } = findRow(wave, id);
    const { runs } = placeOf(project.root, { wave: wave.wave.name, run: wave.run, row: spec.id });
    const here = await hostId(project.root);
    for (;;) {
      const { view, terminated } = await readRow(client, wave, spec);
      const isElsewhere = view.host !== null && view.host !== here;
      const transcripts = await Promise.all(
        view.runs.map(async ({ key, role, iteration, agent, end }) => {
          const dir = join(runs, key);
          const lines = isElsewhere
            ? [`Its log is on host ${view.host}. Run \`wave logs\` there.`]
            : await readTranscript(dir);
          return { key, role, iteration, agent, end, dir, lines };
        }),
      );
      follow?.(transcripts);
      if (!follow || terminated || !dueStep(view) || signal?.aborted) return transcripts;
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
export async function rowDiff(project: Project, name: string, id: string): Promise<RowDiff> {
  const { view, spec } = await withSession(project, { need: 'server' }, async ({ client }) => {
    const wave = await findWave(client, project, name, id);
    return readRow(client, wave, findRow(wave, id).spec);
  });
  const { anchor, branch } = view;
  if (!anchor || !branch) throw new UsageError(`Row ${view.id} has not started, so it has no change yet.`);
  const head = view.saved ?? view.head ?? `refs/heads/${branch}`;
  return {
    anchor,
    head,
    patch: (await runGit(resolve(project.root, spec.repo ?? '.'), [...PLAIN_DIFF, anchor, head, '--'])).stdout,
  };
}
