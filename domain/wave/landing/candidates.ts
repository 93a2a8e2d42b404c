import { partition, pick } from 'es-toolkit';
import { clip, oneLine } from '../../base/text.js';
import type { Consent } from '../../row/consent.js';
import type { Base, NothingToDo } from '../../row/delivery.js';
import type { RowSpec } from '../../task/plan-row.js';
import type { Settings } from '../../task/settings.js';
import type { Board, RowUpdate } from '../row-update.js';
import { isLanding } from '../row-update.js';
import type { WaveView } from '../view.js';
import { agreedAt, type Candidate, type Clearance, clearanceOf, isAgreed, restsOn } from './clearance.js';

/** What people have said of landing, to a wave as a whole. */
export type LandingConsent = Pick<WaveView, 'consents' | 'suspendedAt' | 'cancelledAt'> & { landsAll: boolean };

export function landingConsentOf(
  { consents, suspendedAt, cancelledAt }: WaveView,
  settings: Settings | null,
): LandingConsent {
  return { consents, suspendedAt, cancelledAt, landsAll: settings?.flags.land === true };
}

export const awaitsLanding = ({ phase, delivery }: RowUpdate): boolean =>
  phase === 'delivered' && !delivery?.landed && Boolean(delivery?.pr);

/** Whether the row has nothing to do, and its task is still open. */
export const awaitsClosing = ({ nothingToDo, delivery, phase }: RowUpdate): boolean =>
  phase === 'delivered' && nothingToDo !== undefined && !delivery?.landed;

/** The rows whose commits this row holds. */
export const contentsOf = ({ builtOn, adaptations }: RowUpdate): Base[] => [...builtOn, ...adaptations.flat()];

/** The rows whose commits this row holds and, for a duplicate, its originals. */
export const reliedOn = (update: RowUpdate): Base[] => [...(update.nothingToDo?.rows ?? []), ...contentsOf(update)];

/** How a row that another was built on has changed since, if it has. */
export function changeOf({ row, edition }: Base, { updates }: Board): string | null {
  const blocker = updates.get(row);
  if (blocker?.phase === 'dropped') return `${row} is ${blocker.state}`;
  if (!blocker?.delivery || blocker.delivery.edition === edition) return null;
  return `${row} ${blocker.nothingToDo ? 'turned out to need no change' : 'was revised'}`;
}

/** By repository: why nothing may land there until a person has looked. */
export function haltsOf({ rows, updates }: Board): Map<string, string> {
  const halts = rows.flatMap(({ id, repo = '' }): [string, string][] => {
    const stop = updates.get(id)?.stop;
    return stop?.reason === 'default-branch-moved' ? [[repo, `${id}: ${stop.question}`]] : [];
  });
  return new Map(halts);
}

const unchangedOf = ({ pr, opposition }: Pick<NothingToDo, 'pr' | 'opposition'>): Candidate['unchanged'] => ({
  awaitedPr: pr?.isMerged ? undefined : pr?.url,
  opposition,
});

/** Whether a row that had nothing to do is being worked on after all, and has no PR yet. */
const isReopened = ({ delivery, nothingToDo, phase }: RowUpdate): boolean =>
  delivery?.pr === null && !delivery.landed && !nothingToDo && phase !== 'dropped';

/** A wave's rows as `clearanceOf` judges them. Answers are cached, so make a new instance after any change. */
export class Candidates {
  private readonly known = new Map<string, Candidate>();
  private readonly consents = new Map<string, Consent[]>();
  private readonly specs: Map<string, RowSpec>;
  private readonly haltOf: Map<string, string | undefined>;

  constructor(
    private readonly board: Board,
    private readonly ofWave: LandingConsent,
  ) {
    for (const { row, ...consent } of ofWave.consents)
      this.consents.set(row, [...(this.consents.get(row) ?? []), consent]);
    this.specs = new Map(board.rows.map((spec) => [spec.id, spec]));
    const halts = haltsOf(board);
    this.haltOf = new Map(board.rows.map(({ id, repo = '' }) => [id, halts.get(repo)]));
  }

  of(id: string): Candidate {
    const known = this.known.get(id);
    if (known) return known;
    const own = this.board.updates.get(id) as RowUpdate;
    const { offer, stop, delivery, nothingToDo } = own;
    const question = stop?.question ?? this.haltOf.get(id);
    const candidate: Candidate = {
      offer: offer && { ...offer, consents: [...offer.consents, ...(this.consents.get(id) ?? [])] },
      isResting: awaitsLanding(own) || awaitsClosing(own) || isLanding(own),
      ...(nothingToDo && { unchanged: unchangedOf(nothingToDo) }),
      question: question === undefined ? null : `It needs a decision: ${clip(oneLine(question), 200)}`,
      held: delivery?.held ?? null,
      awaited: [],
      ...pick(this.ofWave, ['landsAll', 'suspendedAt', 'cancelledAt']),
    };
    this.known.set(id, candidate);
    candidate.awaited = this.beneath(id).flatMap(({ row, isOptional, isOutdated }) => {
      const { is } = this.clearance(row);
      return is === 'clear' && !isOutdated ? [] : { row, isOptional, isBarred: isOutdated || this.isStuck(row) };
    });
    return candidate;
  }

  clearance(id: string): Clearance {
    return clearanceOf(this.of(id));
  }

  isAgreed(id: string): boolean {
    return isAgreed(this.of(id));
  }

  private isStuck(id: string): boolean {
    return (
      this.clearance(id).is === 'barred' ||
      this.of(id).awaited.some(({ isBarred, isOptional }) => isBarred && !isOptional)
    );
  }

  /** The unlanded rows whose commits a row holds. Wave takes an optional one out again if that one does not land. */
  private beneath(id: string): { row: string; isOptional: boolean; isOutdated: boolean }[] {
    const own = this.board.updates.get(id) as RowUpdate;
    const bases = new Map(
      reliedOn(own)
        .toReversed()
        .map((base) => [base.row, base]),
    );
    const { part, waitsOn = [] } = this.specs.get(id) ?? {};
    // A row began without a blocker's work because there was none, and must now see what that work is.
    const reopened = (part ? [] : waitsOn).flatMap((row) => {
      const other = this.board.updates.get(row);
      return other && isReopened(other) ? { row, isOptional: false, isOutdated: true } : [];
    });
    const held = [...bases.values()].toReversed().flatMap((base) => {
      const other = this.board.updates.get(base.row);
      const isOriginal = own.nothingToDo?.rows.includes(base);
      if (!other || other.delivery?.landed || (other.delivery && !other.delivery.pr && !isOriginal)) return [];
      const isOutdated = changeOf(base, this.board) !== null;
      return {
        row: base.row,
        isOutdated,
        isOptional: !isOriginal && (!own.builtOn.includes(base) || (isOutdated && base.dispensable === true)),
      };
    });
    return [...held, ...reopened];
  }

  /** The rows that must land too, for a row's present commit to land. */
  companions(id: string): string[] {
    const reached = new Set([id]);
    for (const row of reached) for (const base of this.beneath(row)) if (!base.isOutdated) reached.add(base.row);
    return [...reached].slice(1).toReversed();
  }

  /**
   * Works out a `land` of these rows: for each, the commit that the yes is for, or why the row is passed over. A yes is
   * refused if another decision must come first, so that no yes lies in wait for later.
   */
  agree(ids: readonly string[]): { seen: Record<string, string>; refusals: Map<string, string> } {
    const commitOf = (row: string): string => this.board.updates.get(row)?.offer?.commits.at(-1) ?? '';
    const at = Number.MAX_SAFE_INTEGER;
    const given = ids.map((row) => ({ row, question: 'land' as const, content: commitOf(row), by: null, at }));
    const then = new Candidates(this.board, { ...this.ofWave, consents: [...this.ofWave.consents, ...given] });
    const judged = new Map<string, string | null>();
    const refusalOf = (row: string): string | null => {
      if (judged.has(row)) return judged.get(row) ?? null;
      judged.set(row, null);
      const { is, why } = then.clearance(row);
      const lacking = then
        .beneath(row)
        .filter(
          (base) =>
            !base.isOptional && (base.isOutdated || agreedAt(then.of(base.row)) === null || refusalOf(base.row)),
        );
      const behind = lacking.length ? `${restsOn(then.of(row), lacking)}, which must land first.` : null;
      judged.set(row, is === 'barred' ? why : behind);
      return judged.get(row) ?? null;
    };
    const [refused, agreed] = partition(ids, (row) => Boolean(refusalOf(row)));
    return {
      seen: Object.fromEntries(agreed.map((row) => [row, commitOf(row)])),
      refusals: new Map(refused.map((row) => [row, refusalOf(row) ?? ''])),
    };
  }
}
