// Whether a row may land now. The merge queue asks just before each merge, and `status` and the page show the answer.

import { rowName } from '../../base/ids.js';
import { clip, listed, oneLine } from '../../base/text.js';
import type { Consent, ConsentQuestion } from '../../row/consent.js';
import type { Obstacle } from '../../row/delivery.js';
import type { ForgeHold, PullRequestState } from '../../row/forge-events.js';
import { EVENT_LIMIT, newChangeRequest, oppositionOf, upsetOf } from '../../row/forge-events.js';
import type { OfferEvidence } from '../../row/offer.js';
import type { Audience } from '../../row/remarks.js';

/** A row, with all that its wave knows for and against its landing. */
export interface Candidate {
  /** Null while the row has no reviewed change. Its consents include those in the wave's journal. */
  offer: OfferEvidence | null;
  /** The row is delivered, and is taking no step. */
  isResting: boolean;
  /** What a person must decide first, at the row's own stop or at one that holds the whole repository. */
  question: string | null;
  held: ForgeHold | null;
  /** The unlanded rows whose commits this row holds, and that are not being landed. */
  awaited: { row: string; isBarred: boolean; isOptional: boolean }[];
  /** Set for a row with nothing to do. `awaitedPr` is the unmerged PR that does its task. */
  unchanged?: { awaitedPr?: string; opposition?: string };
  /** The wave was started with `--land`. */
  landsAll: boolean;
  suspendedAt: number | null;
  cancelledAt: number | null;
}

/** A PR as it is at this moment. */
export interface ForgeState {
  pr: PullRequestState;
  /** The default branch. */
  base: string;
  /** The keys of the forge's events that the row has acted on. */
  observed: readonly string[];
  audience?: Audience;
  hasCi: boolean;
  /** The authors of `/wave` commands on the PR that have no answer yet. */
  unanswered: string[];
}

/** What hinders a row, for the merge queue to act on. The queue simply waits for `ci` and `words`. */
type Hindrance = Obstacle | { kind: 'held' } | { kind: 'ci'; hasReported: boolean } | { kind: 'words' };

export type Clearance =
  /** The row has its yes, and nothing is in its way. */
  | { is: 'clear'; why: null }
  /** Only a yes is missing. */
  | { is: 'ready'; why: string | null }
  /** A `waiting` row has its yes, and lands by itself once `why` is over. A yes would not land a `barred` row. */
  | { is: 'waiting' | 'barred'; why: string; by?: Hindrance };

const CLEAR: Clearance = { is: 'clear', why: null };
const waiting = (why: string, by?: Hindrance): Clearance => ({ is: 'waiting', why, ...(by && { by }) });
const barred = (why: string, by?: Hindrance): Clearance => ({ is: 'barred', why, ...(by && { by }) });

/** The latest yes to this question that was given for the change as it is, and has not been withdrawn. */
function consentTo(question: ConsentQuestion, { offer, cancelledAt }: Candidate): Consent | undefined {
  return offer?.consents.findLast(
    ({ question: answered, content, exact, at }) =>
      answered === question &&
      (exact ? offer.same : offer.commits).includes(content) &&
      at >= offer.since &&
      at > (cancelledAt ?? -1),
  );
}

/** When a person agreed that the row lands. Zero for `--land`, and null if nobody has agreed. */
export const agreedAt = (candidate: Candidate): number | null =>
  consentTo('land', candidate)?.at ?? (candidate.landsAll ? 0 : null);

/** Whether the row has a yes, and no pause has come after it. */
export function isAgreed(candidate: Candidate): boolean {
  const at = agreedAt(candidate);
  return at !== null && at > (candidate.suspendedAt ?? -1);
}

/** The forge's hold, unless a later yes asks for another try. A PR in the forge's merge queue needs none. */
export function standingHold(candidate: Candidate): ForgeHold | null {
  const [{ held }, at] = [candidate, agreedAt(candidate)];
  const isInQueue = held?.queued && held.under !== undefined;
  return held && (at === null || held.under === at || isInQueue) ? held : null;
}

function onForge(candidate: Candidate, { pr, base, observed, audience, hasCi, unanswered }: ForgeState): Clearance {
  const upset = upsetOf(pr, base);
  if (upset) return barred('Its PR is closed, or points at another branch.', { kind: 'objection', event: upset });
  if (pr.state === 'merged') return CLEAR;

  const overriddenAt = consentTo('comments', candidate)?.at ?? null;
  const request = overriddenAt === null && newChangeRequest(pr, observed);
  if (request) return barred('Changes were requested on its PR.', { kind: 'objection', event: request });
  const opposition = oppositionOf(pr, audience, observed, overriddenAt);
  if (opposition) return waiting(opposition, { kind: 'held' });

  const head = candidate.offer?.commits.at(-1);
  if (pr.head !== head) return waiting('Its PR does not show the reviewed commit.', { kind: 'ci', hasReported: true });
  const isWaived = candidate.offer?.consents.some(
    ({ question, content }) => question === 'ci-failed' && content === head,
  );
  const ci = (isWaived && pr.ciIfWaived) || pr.ci;
  if (ci === 'failed') return barred('CI has failed.', { kind: 'ci-failed', excerpt: clip(pr.ciFailure, EVENT_LIMIT) });
  if (ci === 'passed' || (ci === 'none' && !hasCi))
    return unanswered.length
      ? waiting(`A command by ${listed(unanswered)} on its PR has no answer yet.`, { kind: 'words' })
      : CLEAR;
  if (pr.ciHeld)
    return waiting(`Someone must approve the run of ${clip(oneLine(listed(pr.ciHeld)), 300)}.`, { kind: 'held' });
  return waiting('CI has not passed yet.', { kind: 'ci', hasReported: ci === 'pending' });
}

/** Says how a row depends on these others. */
export const restsOn = ({ unchanged }: Candidate, rows: { row: string }[], how = 'is built on'): string =>
  `It ${unchanged ? 'relies on the work of' : how} ${listed(rows.map(({ row }) => rowName(row)))}`;

/** Whether a row may land. Without `forge`, the answer goes by what the wave last heard of the PR. */
export function clearanceOf(candidate: Candidate, forge?: ForgeState): Clearance {
  const { offer, question, isResting, awaited } = candidate;
  if (question !== null) return barred(question);
  if (!offer) return barred('Its change has not passed the checks and the review yet.');
  if (offer.isPlaceholder) return barred('It holds a placeholder of the `local` executor, which never lands. Park it.');
  if (isResting && !(offer.isReviewed && offer.isChecked))
    return barred('Its commit has not passed both the checks and the review. A re-review runs them.');

  const [isGiven, hold] = [agreedAt(candidate) !== null, standingHold(candidate)];
  const stuck = awaited.filter(({ isBarred, isOptional }) => isBarred && !isOptional);
  const unready = stuck.length > 0 && `${restsOn(candidate, stuck)}, which cannot land yet.`;
  if (!isResting || unready) return (isGiven ? waiting : barred)(unready || 'Wave is bringing its branch up to date.');
  const opposition = !consentTo('comments', candidate) && candidate.unchanged?.opposition;
  if (opposition) return (isGiven ? waiting : barred)(opposition);
  if (!isGiven) {
    if (hold?.basis !== undefined) return barred(hold.why);
    const lapsed = offer.consents.some(({ question: answered }) => answered === 'land');
    return { is: 'ready', why: hold?.why ?? (lapsed ? 'An earlier `land` no longer holds for it.' : null) };
  }
  if (!isAgreed(candidate)) return waiting('It lands when the wave is resumed.');
  if (hold) return hold.basis === undefined && !hold.queued ? { is: 'ready', why: hold.why } : waiting(hold.why);
  if (awaited.length) return waiting(`${restsOn(candidate, awaited, 'holds the commits of')}, which must land first.`);
  if (candidate.unchanged?.awaitedPr) return waiting(`It is closed once ${candidate.unchanged.awaitedPr} is merged.`);
  return forge ? onForge(candidate, forge) : CLEAR;
}
