import { WaveError } from '../../../domain/base/errors.js';
import type { Api } from '../http/api.js';
import { nullOn } from '../http/refusal.js';

/** How long a forge's answer about a person's right to push is trusted. */
export const ROLE_FRESH_MS = 10 * 60_000;

/** Turns a 404 for the repository itself into advice. A private repository is hidden, not forbidden. */
export async function requireRepository<T>({ service }: Api, repo: string, reading: Promise<T>): Promise<T> {
  const found = await reading.catch(nullOn(404));
  if (found) return found;
  throw new WaveError(
    `${service.title} at ${service.apiUrl} shows no repository ${repo}. Check the name, and that ${service.secrets[0]} has access to it.`,
  );
}

export function requireWritable({ service }: Api, repo: string, is: { archived: boolean; readOnly: boolean }): void {
  if (is.archived) throw new WaveError(`${repo} is archived, so nothing can be written to it.`);
  if (is.readOnly)
    throw new WaveError(`${service.secrets[0]} may only read ${repo}. Use one of an account with write access.`);
}

const HELPER = `!f() { [ "$1" != get ] || printf 'username=%s\\npassword=%s\\n' "$WAVE_GIT_USER" "$WAVE_GIT_TOKEN"; }; f`;

/** Gives git the token for this forge's server alone. The token is on no command line, and in no file. */
export function gitLogin(webUrl: string, user: string, token: string): Record<string, string> {
  const key = `credential.${new URL(webUrl).origin}.helper`;
  const next = Number(process.env.GIT_CONFIG_COUNT) || 0;
  return {
    GIT_CONFIG_COUNT: String(next + 2),
    // The empty value switches off the user's own helpers, which would store the token.
    [`GIT_CONFIG_KEY_${next}`]: key,
    [`GIT_CONFIG_VALUE_${next}`]: '',
    [`GIT_CONFIG_KEY_${next + 1}`]: key,
    [`GIT_CONFIG_VALUE_${next + 1}`]: HELPER,
    WAVE_GIT_USER: user,
    WAVE_GIT_TOKEN: token,
  };
}
