import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { lock } from 'proper-lockfile';
import type { Json } from '../../../domain/base/json.js';
import { withKeys } from '../../../domain/base/json.js';
import { hasBlankGrant, soonestExpiry, tokensIn, withRenewals } from '../../../domain/config/sandbox/grants.js';
import { shortDigest } from '../../system/digest.js';
import { waveHome } from '../../system/home.js';
import { lentTokens, parseLogin, rememberLent } from '../../system/secrets/login-secrets.js';
import { readPlainFile, replaceFile } from '../../system/untrusted-files.js';
import { readLogin, saveLogin } from './login-store.js';
import type { Login } from './policy.js';

// Each agent gets a copy of the user's login. A refresh token works once, so whoever renews it must hand the new one
// to the user and to every other agent.

const TICK_MS = 200;
/** Reading the keychain starts a program. */
const KEYCHAIN_TICK_MS = 1000;
/** The CLIs renew a token in about its last five minutes. */
const NEAR_MS = 5 * 60_000;
/** How long the other agents wait for one that may be about to renew. */
const TURN_MS = 20_000;
/** How long another agent's renewed token may take to arrive. */
const HANDOVER_MS = 3000;

function copyText({ copy }: Login): string | null {
  try {
    return readPlainFile(copy);
  } catch {
    return null;
  }
}

export class LoginCopy {
  /** Every token that the copy has held. */
  readonly tokens = new Set<string>();
  /** What the copy was last given. */
  private lent: Json = {};
  private wasReplaced = false;
  private unreadable: string | null = null;
  private ticking: NodeJS.Timeout | undefined;
  private turn: { since: number; release(): Promise<void> } | undefined;

  constructor(private readonly login: Login) {}

  private get isNearExpiry(): boolean {
    return soonestExpiry(this.lent) - Date.now() < NEAR_MS;
  }

  /** Makes the copy. Near expiry, agents start one at a time until one has renewed. */
  async begin(): Promise<void> {
    // A copy that a crash left behind may hold the only good token.
    this.sync();
    if (this.isNearExpiry) await this.awaitTurn();
    this.sync();
    replaceFile(this.login.copy, JSON.stringify(this.lent));
    this.wasReplaced = false;
    this.ticking = setInterval(() => this.sync(), this.login.keychain ? KEYCHAIN_TICK_MS : TICK_MS);
  }

  private async awaitTurn(): Promise<void> {
    const folder = join(waveHome(), 'sandbox');
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const release = await lock(join(folder, `renewal-${shortDigest(this.login.file)}`), {
      realpath: false,
      retries: { forever: true, minTimeout: 50, maxTimeout: TICK_MS },
      onCompromised: () => {},
    });
    this.turn = { since: Date.now(), release };
  }

  private endTurn(): void {
    this.turn?.release().catch(() => {});
    this.turn = undefined;
  }

  /** Carries a renewal to the user, or the user's tokens to the copy. */
  sync(): void {
    try {
      this.exchange();
    } catch {
      // The disk may be full. The copy is kept, and the next tick tries again.
    }
    if (this.turn && (!this.isNearExpiry || Date.now() - this.turn.since > TURN_MS)) this.endTurn();
  }

  private exchange(): void {
    const { login } = this;
    const text = copyText(login);
    const copy = parseLogin(text ?? '');
    // Codex writes in place, so what is not JSON may be half of a renewal.
    const isBeingWritten = !copy && text !== null && text !== this.unreadable;
    this.unreadable = copy ? null : text;
    const own = readLogin(login);
    if (!own) return;
    const renewed = copy && this.renewalsIn(own, copy);
    if (renewed) saveLogin(login, renewed);
    const before = tokensIn(this.lent).join();
    this.lent = withKeys(renewed ?? own, login.keys);
    const tokens = tokensIn(this.lent);
    if (tokens.join() !== before) {
      rememberLent(tokens);
      for (const token of tokens) this.tokens.add(token);
      this.wasReplaced ||= !renewed;
    }
    const isInSync = tokensIn(copy).sort().join() === tokens.sort().join();
    if (!renewed && !isInSync && !isBeingWritten) replaceFile(login.copy, JSON.stringify(this.lent));
  }

  /**
   * The login with the copy's renewals, if any. A token that Wave lent is none: the user has since changed accounts.
   */
  private renewalsIn(own: Json, copy: Json): Json | null {
    const renewed = withRenewals(own, withKeys(copy, this.login.keys), Date.now());
    if (hasBlankGrant(own)) return renewed;
    const known = renewed ? [...lentTokens(), ...tokensIn(own)] : [];
    return tokensIn(renewed).some((token) => !known.includes(token)) ? renewed : null;
  }

  /** For an agent whose login was refused: whether someone else renewed it first. */
  async wasOvertaken(patienceMs = HANDOVER_MS): Promise<boolean> {
    const deadline = Date.now() + patienceMs;
    for (this.sync(); !this.wasReplaced && Date.now() < deadline; this.sync()) await sleep(TICK_MS);
    return this.wasReplaced;
  }

  end(): void {
    clearInterval(this.ticking);
    this.sync();
    this.endTurn();
    const [own, copy] = [readLogin(this.login), parseLogin(copyText(this.login) ?? '')];
    if (own && !(copy && this.renewalsIn(own, copy))) rmSync(this.login.copy, { force: true, recursive: true });
  }
}
