import { maskValues } from '../../../domain/base/redaction.js';
import { loadPatterns } from './patterns.js';
import { knownSecrets, loadSecrets } from './secrets.js';

/** Whether the receiver of a text has sent this part of it themselves, so that it needs no mask. */
type IsTheirs = (part: string) => boolean;

async function loadMask(isTheirs: IsTheirs): Promise<(text: string) => string> {
  const [findMatches] = await Promise.all([loadPatterns(), loadSecrets()]);
  const known = knownSecrets();
  return (text) => {
    const secrets = known.filter((secret) => !(text.includes(secret) && isTheirs(secret)));
    const rest = maskValues(text, secrets);
    const matches = findMatches(rest).map(({ value }) => value);
    const longestFirst = matches.filter((value) => !isTheirs(value)).sort((a, b) => b.length - a.length);
    return maskValues(rest, longestFirst);
  };
}

/** For text that leaves this machine: masks the secrets that Wave knows, and whatever has the shape of one. */
export async function withoutSecrets(text: string): Promise<string> {
  return (await loadMask(() => false))(text);
}

/** As `withoutSecrets`, for each string of a JSON text. */
export async function jsonWithoutSecrets(json: string, isTheirs: IsTheirs = () => false): Promise<string> {
  const mask = await loadMask(isTheirs);
  return JSON.stringify(JSON.parse(json), (_, value) => (typeof value === 'string' ? mask(value) : value));
}
