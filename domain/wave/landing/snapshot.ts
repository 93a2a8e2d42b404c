import { pick } from 'es-toolkit';
import { commitSubject } from '../../agents/commit-subject.js';
import type { Base } from '../../row/delivery.js';
import type { RowSpec } from '../../task/plan-row.js';
import type { Settings } from '../../task/settings.js';
import { isCarried } from '../../task/stages.js';
import type { Board, RowUpdate } from '../row-update.js';
import { isLanding } from '../row-update.js';
import type { WaveView } from '../view.js';
import { awaitsLanding, type Candidates, contentsOf, haltsOf } from './candidates.js';
import { agreedAt } from './clearance.js';
import type { QueueSnapshot, QueueTerms } from './messages.js';
import type { QueueEntry } from './train.js';

// Builds the snapshot that a wave sends to its merge queue: the rows that could land, and the terms for landing them.

const hasLanded = ({ row }: Base, { updates }: Board): boolean => Boolean(updates.get(row)?.delivery?.landed);

function isOutOfDate({ builtOn, delivery }: RowUpdate, board: Board): boolean {
  const isSquashed = ({ row, head }: Base): boolean => {
    const landed = board.updates.get(row)?.delivery?.landed;
    return landed?.squashed === true && landed.commit !== head;
  };
  return !delivery?.restacked && builtOn.every((base) => hasLanded(base, board)) && builtOn.some(isSquashed);
}

function entryOf(spec: RowSpec, own: RowUpdate, board: Board, candidates: Candidates): QueueEntry | null {
  const { delivery, upstream } = own;
  const locked = isLanding(own);
  if (!delivery?.pr || delivery.landed || !(awaitsLanding(own) || locked)) return null;
  const { pr, gated, held } = delivery;
  const unlanded = (bases: Base[]): string[] => [
    ...new Set(bases.filter((base) => !hasLanded(base, board)).map(({ row }) => row)),
  ];
  const candidate = candidates.of(spec.id);
  const wanted = candidates.clearance(spec.id).is === 'clear';
  return {
    ...pick(delivery, ['branch', 'anchor', 'head', 'edition', 'checks', 'observed']),
    row: spec.id,
    subject: commitSubject(spec, delivery.title),
    ...(spec.part && { gathers: true }),
    pr,
    upstream,
    deliveredAt: delivery.at,
    blockers: unlanded(own.builtOn),
    after: unlanded(contentsOf(own)),
    free: wanted || !(gated || held),
    candidate,
    agreed: agreedAt(candidate) !== null,
    wanted,
    locked,
    outOfDate: isOutOfDate(own, board),
  };
}

export interface WaveNow {
  board: Board;
  settings: Settings;
  view: Pick<WaveView, 'resumed' | 'pending' | 'landRequests' | 'consents' | 'suspendedAt' | 'cancelledAt'>;
  candidates: Candidates;
  quiet: boolean;
  hasTracker: boolean;
}

export function snapshotOf(
  repo: string,
  { board, settings, view, candidates, quiet, hasTracker }: WaveNow,
): QueueSnapshot {
  const specs = board.rows.filter((spec) => (spec.repo ?? '') === repo && !isCarried(spec));
  const updates = specs.flatMap(({ id }) => board.updates.get(id) ?? []);
  const repository = settings.repos?.[repo] ?? settings;
  const configs = [
    { value: repository.config, at: view.resumed?.at ?? 0 },
    ...updates.flatMap((own) => own.config ?? []),
  ];
  const latest = configs.reduce((a, b) => (b.at >= a.at ? b : a));
  const landed = updates.flatMap(({ delivery }) => (delivery?.landed ? [delivery] : []));
  const active = updates.filter(({ phase }) => phase === 'due' || phase === 'working');
  const terms: QueueTerms = {
    config: latest.value,
    base: repository.defaultBranch,
    start: settings.after ? null : repository.anchor,
    forge: repository.forge,
    replies: repository.forge || hasTracker ? settings.config : null,
    batch: latest.value.verify.batch ?? settings.flags.pinned?.config.verify?.batch ?? null,
    landedChecks: [...new Set(landed.flatMap(({ checks }) => checks))],
    landedCount: landed.length,
    mending: active.flatMap(({ adapting }) => adapting?.files ?? []),
    quiet: quiet && view.suspendedAt === null,
    held: haltsOf(board).get(repo) ?? null,
    calledOff: view.pending.cancel && !view.consents.some(({ at }) => at > (view.cancelledAt ?? 0)),
    attempt: `${view.landRequests}-${latest.at}`,
  };
  const entries = specs.flatMap((spec) => {
    const own = board.updates.get(spec.id);
    return (own && entryOf(spec, own, board, candidates)) ?? [];
  });
  return { terms, entries };
}
