// Where a row's things are on this host. Each row has one folder under Wave's home, which holds its worktree, its
// probe, a scratch folder and its runs, and one prefix of refs in the user's repository. All follow from the wave's
// name, its first run and the row's id, so any process can find them. record.ts keeps each worktree's state, and
// remote.ts reaches origin.

import { join, resolve } from 'node:path';
import type { Config } from '../../../domain/config/config.js';
import type { RowSpec } from '../../../domain/task/plan-row.js';
import type { Watch } from '../../processes/runner.js';
import { checkoutHome } from '../../system/checkout-identity.js';

export interface RowRef {
  wave: string;
  /** Tells apart two waves of the same name. */
  run: string;
  row: string;
}

/** What every activity of a row is told. */
export interface Job {
  ref: RowRef;
  spec: RowSpec;
  config: Config;
}

/** Where a row's things lie on this host. */
export interface RowPaths {
  /** The user's checkout of the repository that the row edits. */
  root: string;
  /** The user's checkout of the wave's own repository. */
  home: string;
  dir: string;
  worktree: string;
  probe: string;
  scratch: string;
  runs: string;
  /** The prefix of the row's own refs. */
  refs: string;
}

export function placeOf(home: string, { wave, run, row }: RowRef, repo = '.'): RowPaths {
  const dir = join(checkoutHome(home), 'waves', `${wave}-${run}`, row);
  return {
    root: resolve(home, repo),
    home,
    dir,
    worktree: join(dir, 'worktree'),
    probe: join(dir, 'probe'),
    scratch: join(dir, 'scratch'),
    runs: join(dir, 'runs'),
    refs: `refs/wave/${wave}-${run}/${row}`,
  };
}

/** What is needed to run things for a row. */
export interface Workspace {
  ref: RowRef;
  place: RowPaths;
  config: Config;
  watch: Watch & {
    /** Whether the workflow asked for the abort. A shutdown or a time-out must leave an agent alone. */
    withdrawn?(): boolean;
  };
}

/** As much of a workspace as git needs. */
export type GitWorkspace = Pick<Workspace, 'place' | 'config'>;

/** As much of a workspace as is needed to work in the user's repository alone. */
export type RepositoryWorkspace = { place: Pick<RowPaths, 'root'>; config: Config };
