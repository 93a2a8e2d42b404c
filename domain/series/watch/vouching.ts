// A label is a person's word that an agent may act on a text. Anyone can write an issue, so the label covers
// only the text that the issue had when it was labelled.

import { clip, keyOf, oneLine } from '../../base/text.js';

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
  author: Actor;
  events: IssueEvent[];
  /** Someone without write access can edit the issue. */
  isOpenToOutsiders: boolean;
  /** Such a person may have made edits that are not among the events. */
  hidesTheirEdits: boolean;
  /** What to do, if the tracker may have hidden that someone has write access. */
  doubt?: string;
}

/** `at` is when the issue was last asked for: labelled, or reopened with its label. */
export type Vouching = { at: number; refusal: string | null };

const nameOf = ({ by }: Actor): string => clip(oneLine(by), 60);

const outsidersEdit = ({ events }: Provenance): IssueEvent | undefined =>
  events.find(({ did, canWrite }) => did === 'edit' && !canWrite);

/** Only people with write access have had a hand in the issue's text. */
export const isWritersOwn = (provenance: Provenance): boolean =>
  provenance.author.canWrite && !provenance.hidesTheirEdits && !outsidersEdit(provenance);

/** Whether someone with write access has edited or labelled the issue since then. */
export const explainsChange = ({ events }: Provenance, since: number): boolean =>
  events.some(({ did, canWrite, at }) => did !== 'reopen' && canWrite && at > since);

function whyItNeedsALabel(provenance: Provenance): string {
  const outsider = provenance.author.canWrite ? outsidersEdit(provenance) : provenance.author;
  if (!outsider) return 'people without write access can edit it unseen';
  return `${nameOf(outsider)}, who has no write access, ${outsider === provenance.author ? 'wrote' : 'edited'} it`;
}

/** `labels` are the watched labels that the issue has now. Its text has not changed since `unchangedSince`. */
export function vouch(provenance: Provenance, labels: readonly string[], unchangedSince: number): Vouching {
  if (labels.length === 0) return { at: 0, refusal: whyItNeedsALabel(provenance) };
  const { author, events, hidesTheirEdits } = provenance;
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
  if (!hidesTheirEdits || unchangedSince <= labelled.at) return { at, refusal: null };
  const who = author.canWrite ? 'someone who has no write access' : 'its author has no write access, and';
  return { at, refusal: `${who} may have edited it after it was labelled` };
}
