/** What a person can say yes to. A yes to one says nothing of another. */
export type ConsentQuestion =
  | 'land'
  /** To land over what people have written on its PR until then. */
  | 'comments'
  | 'public-api'
  | 'review-unreliable'
  /** To land over the checks that the forge does not require. */
  | 'ci-failed'
  | 'protected-change'
  | 'unusual-file'
  | 'possible-secret'
  | 'default-branch-moved';

/** A person's yes: who gave it, to which question, and for what. */
export interface Consent {
  question: ConsentQuestion;
  /** A commit, or the key of one thing that was found in it. */
  content: string;
  by: string | null;
  at: number;
  /** For `land`: it does not reach what an adaptation makes of that commit. */
  exact?: true;
}

interface Consenting {
  consents: Consent[];
  sameAs: Record<string, string>;
}

const OF_FINDINGS: ConsentQuestion[] = ['protected-change', 'unusual-file', 'possible-secret', 'default-branch-moved'];

/** The reviewed commit that this one stands for. A restack or a remake gives the same change a new commit. */
export const contentOf = ({ sameAs }: Consenting, commit: string): string => sameAs[commit] ?? commit;

export const isApiApproved = (row: Consenting, commit: string): boolean =>
  row.consents.some(({ question, content }) => question === 'public-api' && content === contentOf(row, commit));

/** The keys of the findings that a person has let through. */
export const admittedKeys = ({ consents }: Consenting): string[] =>
  consents.flatMap(({ question, content }) => (OF_FINDINGS.includes(question) ? content : []));
