// A label is a person's word that an agent may act on a text. Anyone can write an issue, so it covers that text alone.

import { keyOf } from '../plan/values.js';
import { clip, oneLine } from '../text.js';

export interface Actor {
  by: string;
  /** A person who may push to the repository. On Linear: a member of the team. */
  canWrite: boolean;
}

/** `at` is in epoch milliseconds, by the tracker's clock. */
export type IssueEvent = Actor & { at: number } & ({ did: 'label'; label: string } | { did: 'edit' | 'reopen' });

/** Who has done what to an issue. */
export interface Provenance {
  url: string;
  isOutsiders: boolean;
  events: IssueEvent[];
  /** False if its author may have made edits that are not among the events. */
  listsEveryEdit: boolean;
  /** Outsiders can edit it even if they did not write it. */
  guestsCanEdit?: true;
}

/** `at` is when it was last asked for: labelled, or reopened with its label. */
export type Vouching = { at: number; refusal: string | null };

const nameOf = ({ by }: Actor): string => clip(oneLine(by), 60);

/** `labels` are the watched ones that the issue has now. It has had its present text since `unchangedSince` at the latest. */
export function vouch(
  { events, isOutsiders, listsEveryEdit }: Provenance,
  labels: readonly string[],
  unchangedSince: number,
): Vouching {
  const inOrder = events.toSorted((a, b) => a.at - b.at);
  const labellings = labels.flatMap(
    (label) => inOrder.findLast((event) => event.did === 'label' && keyOf(event.label) === keyOf(label)) ?? [],
  );
  const labelled = labellings.sort((a, b) => Number(a.canWrite) - Number(b.canWrite) || a.at - b.at).at(-1);
  if (!labelled) return { at: 0, refusal: 'the tracker does not show who labelled it' };

  const later = inOrder.filter(({ at }) => at > labelled.at);
  const at = later.findLast(({ did, canWrite }) => did === 'reopen' && canWrite)?.at ?? labelled.at;
  if (!labelled.canWrite) return { at, refusal: `${nameOf(labelled)} labelled it, and is no person with write access` };
  const meddling = later.find(({ did, canWrite }) => did !== 'label' && !canWrite);
  if (meddling) {
    const did = meddling.did === 'edit' ? 'edited' : 'reopened';
    return { at, refusal: `${nameOf(meddling)}, who has no write access, ${did} it after it was labelled` };
  }
  const mayBeEdited = isOutsiders && !listsEveryEdit && unchangedSince > labelled.at;
  return {
    at,
    refusal: mayBeEdited ? 'its author has no write access, and may have edited it after it was labelled' : null,
  };
}
