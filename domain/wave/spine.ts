// The spine is all that is known of a wave: its own view and each row's record. history/ computes it from Temporal's
// histories, so reading a wave needs no Temporal worker.

import type { Build } from '../base/build.js';
import { sum } from '../base/numbers.js';
import { costOf } from '../row/ledger.js';
import { endingOf, isDropped, landedOf, type RowRecord } from '../row/record.js';
import type { RowSpec } from '../task/plan-row.js';
import type { Plan, Settings } from '../task/settings.js';
import { isCarried } from '../task/stages.js';
import type { WaveIdentity } from './input.js';
import { Candidates, landingConsentOf } from './landing/candidates.js';
import type { Board } from './row-update.js';
import { updateOf } from './row-update.js';
import type { WaveView } from './view.js';

/** What a history says of its workflow, apart from the journal. */
export interface Health {
  /** The history holds a signal that no workflow task has handled yet. */
  unhandledSignals: boolean;
  /** Someone ended the workflow from outside Wave. */
  terminated: boolean;
  /** The error of a workflow task that keeps failing. */
  failingTask: string | null;
}

export interface SpineRow extends Health {
  spec: RowSpec;
  record: RowRecord;
}

/** A wave's whole record, computed from its history and its rows'. */
export interface Spine extends Health {
  wave: WaveIdentity;
  title: string;
  run: string;
  createdAt: number;
  plan: Plan;
  settings: Settings | null;
  view: WaveView;
  /** The build of Wave that runs the wave. */
  build: Build;
  /** The wave and its rows were read from the archive. */
  archived: boolean;
  rows: SpineRow[];
}

export const isOver = ({ view, terminated }: Pick<Spine, 'view' | 'terminated'>): boolean =>
  terminated || view.status === 'closed';

/** Whether a row has neither landed nor been dropped. */
export const isLive = ({ record }: SpineRow): boolean => !landedOf(record) && !isDropped(record);

/**
 * Whether nothing can move without a person. The wave's own word counts only if no history holds later news, since
 * there are moments between two rows when nothing runs.
 */
export function isSettled({ view, rows, unhandledSignals, terminated }: Spine): boolean {
  if (isOver({ view, terminated })) return true;
  if (!view.settled || unhandledSignals) return false;
  const seen = new Map(Object.entries(view.settled.seen));
  return rows.every(
    (row) => row.terminated || (!row.unhandledSignals && row.record.revision === (seen.get(row.spec.id) ?? 0)),
  );
}

/** Why the wave cannot go on. */
export function faultOf({ terminated, failingTask, rows }: Health & Pick<Spine, 'rows'>): string | null {
  if (terminated) return 'Its workflow was terminated. Its branches are kept, and a new wave can take its rows.';
  const failing = failingTask ?? rows.find((row) => row.failingTask)?.failingTask;
  return failing ? `A workflow task keeps failing: ${failing}` : null;
}

export const spentOf = ({ rows }: Spine): number => sum(rows.map((row) => costOf(row.record)));

/** The command line's choices, with the budget that the wave has now or is about to be given. */
export const flagsNow = ({ settings, view }: Spine, budgetUsd?: number): Settings['flags'] => ({
  ...settings?.flags,
  budgetUsd: budgetUsd ?? view.budgetUsd ?? undefined,
});

export function boardOf({ rows, view: { records, tickets } }: Spine): Board {
  return {
    records,
    tickets,
    rows: rows.map(({ spec }) => spec),
    updates: new Map(rows.map(({ spec, record }) => [spec.id, updateOf(record)])),
  };
}

export const candidatesOf = (spine: Spine, board = boardOf(spine)): Candidates =>
  new Candidates(board, landingConsentOf(spine.view, spine.settings));

/** The rows that were to land, and that the wave has come to rest without. */
export function passedOver({ view, rows, settings }: Spine): string[] {
  const wereToLand = rows.filter(
    ({ spec }) => !isCarried(spec) && (settings?.flags.land || view.lastLanding.includes(spec.id)),
  );
  if (!view.settled) return [];
  return wereToLand.flatMap(({ spec, record }) => (landedOf(record) || endingOf(record) ? [] : spec.id));
}

/**
 * Whether this is a wave file that `--executor local` has delivered. Such a wave holds only placeholders, and so is in
 * no real wave's way.
 */
export function isSmokeTest({ wave, settings, rows }: Spine): boolean {
  return (
    wave.source.kind === 'wave-file' &&
    settings?.flags.executor === 'local' &&
    Boolean(rows.at(-1)?.record.delivery?.pr)
  );
}
