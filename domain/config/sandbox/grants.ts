// A subscription's login holds a grant: an access token that expires, and a refresh token that works once.

import { isPlainObject } from 'es-toolkit';
import type { Json } from '../../base/json.js';

const RENEWED = /token|access|refresh|expir/i;
const SECRET = /token|access|^refresh|key|secret/i;
/** An address, a path, a command, a reference to a variable, or the frame of a private key. */
const NO_TOKEN = /^(https?:|[/~{])|\s/;
const LONGEST_LIFE_MS = 400 * 24 * 60 * 60_000;
const SHORTEST_TOKEN = 16;

const textUnder = (grant: Json, name: RegExp): string =>
  Object.entries(grant).flatMap(([key, value]) => (name.test(key) && typeof value === 'string' ? value : []))[0] ?? '';

function claimedExpiry(token: string): number {
  try {
    return JSON.parse(atob((token.split('.')[1] ?? '').replaceAll('-', '+').replaceAll('_', '/'))).exp * 1000;
  } catch {
    return 0;
  }
}

const accessOf = (grant: Json): string => textUnder(grant, /^access(_?token)?$/i).trim();
const refreshOf = (grant: Json): string => textUnder(grant, /^refresh(_?token)?$/i).trim();

/** When a grant expires, in epoch milliseconds. 0 for anything but a grant with both of its tokens. */
function expiryOf(grant: unknown): number {
  if (!isPlainObject(grant) || !accessOf(grant) || !refreshOf(grant)) return 0;
  const stated = Object.entries(grant).find(([key]) => /^expir(es(_?at)?|y(_?date)?)$/i.test(key))?.[1];
  const time = stated ? Number(stated) || Date.parse(stated) : claimedExpiry(accessOf(grant));
  // A time that would lie before 1973 is in seconds.
  return (time < 1e11 ? time * 1000 : time) || 0;
}

/** Claude Code blanks the refresh token when it loses the race to renew a grant. A logout removes the grant. */
export const hasBlankGrant = (login: Json): boolean =>
  Object.values(login).some((grant) => isPlainObject(grant) && 'refreshToken' in grant && !refreshOf(grant));

/** A project's test may overwrite the copy with a sample. Tokens that are short or last for ever are no renewal. */
function isRenewal(own: unknown, copy: unknown, now: number): boolean {
  if (!isPlainObject(own) || !isPlainObject(copy) || expiryOf(copy) <= expiryOf(own)) return false;
  const isAlike = [accessOf, refreshOf].every((tokenOf) => tokenOf(copy).length > tokenOf(own).length / 2);
  return isAlike && expiryOf(copy) < now + LONGEST_LIFE_MS;
}

/** When the login's first grant expires. Infinity for a key, which is never renewed. */
export const soonestExpiry = (login: Json): number =>
  Math.min(...[login, ...Object.values(login)].map(expiryOf).filter(Boolean));

function withTokens(own: Json, copy: Json): Json {
  const isTaken = (key: string): boolean =>
    RENEWED.test(key) && typeof copy[key] === typeof own[key] && typeof copy[key] !== 'object' && Boolean(copy[key]);
  return Object.fromEntries(Object.entries(own).map(([key, value]) => [key, isTaken(key) ? copy[key] : value]));
}

/**
 * The user's login with the grants that an agent has renewed in its copy, or null if there is none. Only tokens come
 * back, since these files can also name programs and servers. A user who has logged out stays logged out.
 */
export function withRenewals(own: Json, copy: Json, now: number): Json | null {
  // The login may be one grant and nothing else.
  if (isRenewal(own, copy, now)) return withTokens(own, copy);
  const renewed = Object.keys(own).filter((key) => isRenewal(own[key], copy[key], now));
  if (!renewed.length) return null;
  const grants = renewed.map((key) => [key, withTokens(own[key] as Json, copy[key] as Json)]);
  return { ...withTokens(own, copy), ...Object.fromEntries(grants) };
}

/** The keys and tokens anywhere in a login, a line at a time. */
export function tokensIn(value: unknown, key = ''): string[] {
  if (isPlainObject(value)) return Object.entries(value).flatMap(([name, inner]) => tokensIn(inner, name));
  if (typeof value !== 'string' || !SECRET.test(key)) return [];
  return value.split('\n').filter((line) => line.length >= SHORTEST_TOKEN && !NO_TOKEN.test(line));
}
