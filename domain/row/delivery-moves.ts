import { listed } from '../base/text.js';
import { someFiles } from '../task/evidence.js';
import { contentOf } from './consent.js';
import type { Base } from './delivery.js';
import type { EntryOf } from './entries.js';
import { currentStep, enter, followRoute, goTo, nextRound, rest, withCheckout, withLanding } from './moves.js';
import { prOf } from './nothing-to-do.js';
import { type Delivery, type Round, type RowRecord, returnsTo } from './record.js';
import { stopAt } from './routes.js';

// What the entries from a row's first PR onwards do to its record.

const MOST_UPSTREAM = 20;
const MOST_REMAKES = 3;

export const withUpstream = (known: readonly string[] = [], added: readonly string[] = []): string[] =>
  [...new Set([...known, ...added])].slice(-MOST_UPSTREAM);

/** The rows that this row was adapted on without depending on them, each as it was last merged in. */
export const adaptedOn = ({ adaptations }: RowRecord): Base[] => [
  ...new Map(adaptations.flatMap(({ on }) => on.map((base) => [base.row, base] as const))).values(),
];

/** Makes the adaptations permanent, once there is no earlier commit to return to. The row then stands on those rows. */
function keepAdaptations(row: RowRecord): RowRecord {
  const builtOn = row.checkout?.builtOn ?? [];
  const added = adaptedOn(row).filter((base) => !builtOn.some((known) => known.row === base.row));
  return {
    ...withCheckout(row, { builtOn: [...builtOn, ...added.map((base): Base => ({ ...base, dispensable: true }))] }),
    adaptations: [],
  };
}

export function delivered(row: RowRecord, given: Omit<Delivery, 'anchor' | 'edition'>): RowRecord {
  const { delivery: last, round, checkout } = row;
  const { head, pr } = given;
  const isOnlyAdapted = round.kind === 'adaptation' && !round.isRevision && !round.isShedding;
  // For a row that hands its work in, a new report is a new delivery even if the commit is the same.
  const isRevised = last !== null && (last.head !== head || !pr) && !isOnlyAdapted && !row.claim?.byTrain;
  const isNew = isRevised || (last !== null && Boolean(last.pr) !== Boolean(pr));
  const delivery = {
    ...given,
    // An adapted row keeps its place in the train. Otherwise the rows behind it would overtake it and force another
    // adaptation.
    at: last && !isNew ? last.at : given.at,
    anchor: checkout?.anchor ?? head,
    edition: (last?.edition ?? 0) + Number(isNew),
  };
  const next: RowRecord = {
    ...(isRevised ? keepAdaptations(row) : row),
    closedPr: pr ? null : prOf(row),
    remarks: row.remarks.map((remark) => ({ ...remark, answered: remark.round !== null })),
    delivery,
    round: { number: round.number, findings: round.findings, kind: 'change' },
  };
  return rest(withLanding(next, { remakes: 0 }), pr ? 'pr-created' : 'approved');
}

/** Records that a new commit holds the same change, so that the row's review and approvals still count. */
const withSameChange = (row: RowRecord, head: string): RowRecord => ({
  ...row,
  sameAs: { ...row.sameAs, [head]: contentOf(row, row.checkout?.head ?? head) },
});

export function restacked(row: RowRecord, { anchor, head }: EntryOf<'restacked'>): RowRecord {
  const { delivery, checkout } = row;
  const moved = withCheckout(withSameChange(row, head), {
    anchor,
    head,
    upstream: withUpstream(checkout?.upstream, [anchor]),
  });
  return rest({
    ...withLanding(moved, { restacked: true }),
    delivery: delivery && { ...delivery, anchor, head, pr: delivery.pr && { ...delivery.pr, head } },
  });
}

export function tainted(row: RowRecord): RowRecord {
  const remakes = row.landing.remakes + 1;
  if (remakes > MOST_REMAKES) {
    const question = 'It still holds a commit that has left the default branch, by way of a row that it is built on.';
    return withLanding(followRoute(row, stopAt('step-failed', question)), { remakes: 0 });
  }
  // A revision that has not been published yet stays a revision.
  const kind = row.delivery?.head === row.checkout?.head ? 'adaptation' : row.round.kind;
  const next = enter(keepAdaptations(row), { is: 'due', step: 'rebuild', remake: true });
  return withLanding({ ...next, round: { ...row.round, kind } }, { remakes });
}

/**
 * Begins undoing adaptations. The record's checkout changes only once the branch has moved, since a person may have
 * committed there.
 */
export function returning(row: RowRecord, keep: number): RowRecord {
  const round: Round = { number: row.round.number, kind: 'adaptation', findings: [], keep };
  return row.adaptations[keep] ? { ...goTo(row, 'return'), round, claim: null } : row;
}

export function returned(row: RowRecord): RowRecord {
  const [before, next] = [returnsTo(row), goTo(row, 'publish')];
  if (!before) return next;
  const { keep, ...round } = row.round;
  const adaptations = row.adaptations.slice(0, keep);
  return withLanding({ ...next, checkout: before.checkout, round, adaptations }, { restacked: before.restacked });
}

/** The row's commit, if the row is in an adaptation in which no person has had a say. */
export const ownAdaptationAt = ({ round, checkout }: RowRecord): string | undefined =>
  round.kind === 'adaptation' && !round.isRevision ? (checkout?.head ?? undefined) : undefined;

export function shedding(row: RowRecord, change: string): RowRecord {
  const finding = `It was adapted to work that has changed: ${change}. Keep its own change, with all that people have asked for, and bring back nothing of that work.`;
  const next = nextRound(row, 'rebuild', [finding], 'adaptation');
  const round: Round = { ...next.round, fit: undefined, isShedding: true };
  return withLanding({ ...next, round }, { freeRounds: row.landing.freeRounds + 1 });
}

function remade(row: RowRecord, { head, conflicts }: EntryOf<'rebased'>): RowRecord {
  if (!conflicts.length) return goTo(withSameChange(row, head), 'publish');
  const findings = [
    'A commit that it was made on has been removed from the default branch. Keep its own change, and bring back nothing of that commit.',
    markersFinding(conflicts),
  ];
  return withLanding(nextRound(withCheckout(row, { checks: null }), 'work', findings), {
    freeRounds: row.landing.freeRounds + 1,
  });
}

const markersFinding = (conflicts: string[]): string => `Resolve the conflict markers in ${someFiles(conflicts)}.`;

export function rebased(row: RowRecord, entry: EntryOf<'rebased'>): RowRecord {
  const { anchor, head, builtOn, conflicts, onRows = [] } = entry;
  const { round, phase } = row;
  const adapts = currentStep(row) === 'adapt';
  const upstream = withUpstream(adapts ? row.checkout?.upstream : [], entry.upstream);
  const moved = (next: RowRecord): RowRecord => ({
    ...withLanding(withCheckout(next, { anchor, head, builtOn, upstream }), { restacked: adapts && !onRows.length }),
    adaptations: adapts ? row.adaptations : [],
  });
  if (phase.is === 'due' && phase.remake) return moved(remade(row, entry));

  const merged = listed(['the default branch', ...onRows]);
  const findings = [
    ...round.findings,
    ...(adapts ? [`Wave has merged ${merged} into this worktree. Adapt the change to it.`] : []),
    ...(conflicts.length ? [markersFinding(conflicts)] : []),
  ];
  const next = goTo(row, adapts || round.kind === 'rerun' || conflicts.length ? 'work' : 'inspect');
  return {
    ...moved(withCheckout(next, { checks: null })),
    round: { ...round, findings, kind: round.kind === 'rerun' ? 'change' : round.kind },
  };
}

/** For the Reviewer: why a change that was approved is back, and the commit that was approved. */
export function adaptationOf({ round, delivery }: RowRecord): { why: string[]; reviewed: string } | undefined {
  return round.kind === 'adaptation' && delivery ? { why: round.findings, reviewed: delivery.head } : undefined;
}

/** Records remarks from the PR. With `standing`, a Worker is about to be given all those that are still unresolved. */
export function heard(row: RowRecord, { remarks, standing }: EntryOf<'heard'>): RowRecord {
  const all = [...row.remarks, ...remarks.filter(({ id }) => !row.observed.includes(`remark:${id}`))];
  const kept = standing ? all.filter(({ id, answered }) => answered || standing.includes(id)) : all;
  const keys = [...all.map(({ id }) => `remark:${id}`), ...(standing ? kept.map(({ id }) => `given:${id}`) : [])];
  return {
    ...row,
    remarks: standing ? kept.map((remark) => ({ ...remark, round: remark.round ?? row.round.number })) : kept,
    observed: [...new Set([...row.observed, ...keys])],
  };
}
