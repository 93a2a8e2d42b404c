import { uniq } from 'es-toolkit';
import { clip, listed, oneLine } from '../text.js';

/** One secret in one file, or in a commit message. No field quotes the secret. */
export interface SecretMatch {
  /** Names this text in this file, for an approval. Null for a secret that Wave knows, which nobody can approve. */
  key: string | null;
  /** A known secret's name, or the rule that matched. */
  what: string;
  where: string;
  /** False if the secret is only in the history, and not in the newest commit's files. */
  isPresent: boolean;
}

/** The secrets of one file, in words. */
export interface SecretFinding {
  text: string;
  /** What an approval lets through. Null if the file holds a secret that Wave knows. */
  keys: string[] | null;
}

/** An approval covers only what its question shows, and that must fit a journal's entry. */
const [MOST_FILES, MOST_KEYS] = [15, 200];

const SHAPES: Record<string, string> = {
  aws: 'an AWS key',
  basicauth: 'an address with a password',
  'database-connection-string': "a database's address with its password",
  privatekey: 'a private key',
};

export const unapproved = (matches: SecretMatch[], admitted: readonly string[]): SecretMatch[] =>
  matches.filter(({ key }) => key === null || !admitted.includes(key));

function findingOf(where: string, matches: SecretMatch[]): SecretFinding {
  const here = matches.filter((match) => match.where === where);
  const known = here.filter(({ key }) => key === null);
  const names = known.length
    ? known.map(({ what }) => what)
    : here.map(({ what }) => SHAPES[what] ?? `a token (${what})`);
  const what = `${known.length ? 'a secret:' : 'what looks like'} ${listed(uniq(names))}`;
  return {
    text: `${clip(oneLine(where), 90)} holds ${clip(oneLine(what), 80)}.`,
    keys: known.length ? null : here.flatMap(({ key }) => key ?? []).slice(0, MOST_KEYS),
  };
}

/** One finding for each file. Files that hold a known secret come first. */
export function findingsOf(matches: SecretMatch[]): SecretFinding[] {
  const ordered = matches.toSorted((a, b) => Number(a.key !== null) - Number(b.key !== null));
  const places = uniq(ordered.map(({ where }) => where)).slice(0, MOST_FILES);
  return places.map((place) => findingOf(place, matches));
}
