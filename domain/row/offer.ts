// A row's reviewed change is "on offer" until a person or an agent opens it again. A yes to land belongs to one offer,
// so it survives Wave's own restacks and adaptations, and ends with any revision.

import { allPassed } from '../task/evidence.js';
import { type Consent, contentOf } from './consent.js';
import { hasOwnWork } from './ledger.js';
import type { Offer, RowRecord } from './record.js';
import type { StepName } from './routes.js';
import { ruleOf } from './stops.js';

/** The steps that leave the reviewed change as it is. */
const OF_DELIVERY: readonly (StepName | null)[] = [null, 'publish', 'restack', 'return', 'land', 'finish'];

/** Whether the row's step, or the step that led to its stop, comes after the review. */
export const isPastReview = ({ phase }: RowRecord): boolean =>
  OF_DELIVERY.includes('step' in phase ? phase.step : null);

function isOnOffer(row: RowRecord): boolean {
  const { phase, round } = row;
  if (row.taking || 'ending' in phase || (phase.is === 'stopped' && ruleOf(phase.stop.reason)?.endsOffer)) return false;
  const isOnlyFitted = round.kind === 'adaptation' || (phase.is === 'due' && phase.remake === true);
  return isPastReview(row) || (isOnlyFitted && !round.isRevision);
}

/** The row's offer, after an entry that was written at that time. */
export function offerAfter(row: RowRecord, at: number): Offer | null {
  if (!isOnOffer(row)) return null;
  const { offer, phase, checkout } = row;
  const head = checkout?.head;
  const isGiven = phase.is === 'due' ? phase.step === 'publish' : isPastReview(row);
  if (!head || !isGiven || offer?.commits.at(-1) === head) return offer;
  return { since: offer?.since ?? at, commits: [...(offer?.commits.filter((known) => known !== head) ?? []), head] };
}

/** An offer with all that speaks for landing it, as the row reports it to its wave. */
export interface OfferEvidence extends Offer {
  /** The offer's commits that hold the same change as the last, with no agent's work in between. */
  same: string[];
  isReviewed: boolean;
  isChecked: boolean;
  isPlaceholder: boolean;
  /** The consents in the row's own journal that are for these commits. */
  consents: Consent[];
}

export function evidenceOf(row: RowRecord): OfferEvidence | null {
  const { offer, checkout, reviews } = row;
  if (!offer) return null;
  const content = contentOf(row, offer.commits.at(-1) ?? '');
  const review = reviews.findLast(({ head }) => head === content);
  return {
    ...offer,
    same: offer.commits.filter((commit) => contentOf(row, commit) === content),
    isReviewed: review ? review.verdict.verdict === 'approve' : !hasOwnWork(row),
    isChecked: checkout?.checks ? allPassed(checkout.checks) : false,
    isPlaceholder: checkout?.inspection?.placeholder === true,
    consents: row.consents.filter((consent) => offer.commits.includes(consent.content)),
  };
}
