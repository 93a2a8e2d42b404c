/**
 * The questions that a person can say yes to, and whether that yes is for a commit or for the key of a finding.
 * A yes to one question is no yes to another.
 */
const QUESTIONS = {
  land: 'commit',
  /** Whether to land despite what people have written on the PR so far. */
  comments: 'commit',
  'public-api': 'commit',
  'review-unreliable': 'commit',
  /** Whether to land despite failed checks that the forge does not require. */
  'ci-failed': 'commit',
  'protected-change': 'finding',
  'unusual-file': 'finding',
  'possible-secret': 'finding',
  'default-branch-moved': 'finding',
} satisfies Record<string, 'commit' | 'finding'>;

export type ConsentQuestion = keyof typeof QUESTIONS;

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

/** The reviewed commit whose change this commit holds. A restack or a remake gives the same change a new commit. */
export const contentOf = ({ sameAs }: Consenting, commit: string): string => sameAs[commit] ?? commit;

export const isApiApproved = (row: Consenting, commit: string): boolean =>
  row.consents.some(({ question, content }) => question === 'public-api' && content === contentOf(row, commit));

/** The keys of the findings that a person has let through. */
export const admittedKeys = ({ consents }: Consenting): string[] =>
  consents.flatMap(({ question, content }) => (QUESTIONS[question] === 'finding' ? content : []));
