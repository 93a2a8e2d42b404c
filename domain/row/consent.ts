/** The questions that a person can say yes to. A yes to one is no yes to another. */
export type ConsentQuestion =
  | 'land'
  /** Whether to land despite what people have written on the PR so far. */
  | 'comments'
  | 'public-api'
  | 'review-unreliable'
  /** Whether to land despite failed checks that the forge does not require. */
  | 'ci-failed'
  | 'protected-change'
  | 'unusual-file'
  | 'possible-secret'
  | 'default-branch-moved';

/** A person's yes: who gave it, to which question, and for what. */
export interface Consent {
  question: ConsentQuestion;
  /** The commit that the yes is for, or the key of one finding in that commit. */
  content: string;
  by: string | null;
  at: number;
  /** For `land`: the yes does not extend to an adaptation of that commit. */
  exact?: true;
}

interface Consenting {
  consents: Consent[];
  sameAs: Record<string, string>;
}

const OF_FINDINGS: ConsentQuestion[] = ['protected-change', 'unusual-file', 'possible-secret', 'default-branch-moved'];

/** The reviewed commit whose change this commit holds. A restack or a remake gives the same change a new commit. */
export const contentOf = ({ sameAs }: Consenting, commit: string): string => sameAs[commit] ?? commit;

export const isApiApproved = (row: Consenting, commit: string): boolean =>
  row.consents.some(({ question, content }) => question === 'public-api' && content === contentOf(row, commit));

/** The keys of the findings that a person has let through. */
export const admittedKeys = ({ consents }: Consenting): string[] =>
  consents.flatMap(({ question, content }) => (OF_FINDINGS.includes(question) ? content : []));
