// A reviewed change is on offer until a person or an agent opens it again. A yes to land belongs to one offer.

import { allPassed } from '../task/evidence.js';
import { type Consent, contentOf } from './consent.js';
import { hasOwnWork } from './ledger.js';
import type { Offer, RowRecord } from './record.js';
import type { StepName } from './routes.js';

/** These steps leave the reviewed change as it is. */
const OF_DELIVERY: readonly (StepName | null)[] = [null, 'publish', 'restack', 'return', 'land', 'finish'];

/** At these stops a person has said no to the PR as it was. */
const REFUSALS = ['taken', 'pr-closed', 'pr-retargeted'];

/** Its step, or the one that led to its stop, comes after the review. */
export const isPastReview = ({ phase }: RowRecord): boolean =>
  OF_DELIVERY.includes('step' in phase ? phase.step : null);

function isOnOffer(row: RowRecord): boolean {
  const { phase, round } = row;
  if (row.taking || 'ending' in phase || (phase.is === 'stopped' && REFUSALS.includes(phase.stop.reason))) return false;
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

/** An offer with all that speaks for it, as the wave hears of it. */
export interface OfferEvidence extends Offer {
  /** Those of its commits that differ from the last by no agent's work. */
  same: string[];
  isReviewed: boolean;
  isChecked: boolean;
  isPlaceholder: boolean;
  /** Those that the row itself has been given for it. */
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
