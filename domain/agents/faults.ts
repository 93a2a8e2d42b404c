import type { AgentEnd } from './outcome.js';

/** An error that an agent CLI reported in its own events, never text that the agent wrote. */
export interface Fault {
  message: string;
  /** The HTTP status, where the CLI gives one. */
  status?: number | null;
  /** In epoch milliseconds. */
  resetsAt?: number | null;
  /** The CLI was waiting to try again, so it took the fault for one that passes. */
  retrying?: boolean;
}

// Providers send these messages with a 400 or a 429, but no wait cures them.
// Gemini words a rate limit as OpenAI words an empty account, but then points to its page on rate limits.
const NO_CREDIT =
  /credit balance|spending cap|insufficient_quota|exceeded your current quota.*billing(?!.*rate-limit)|^quota exceeded/i;
const NO_LOGIN =
  /not logged in|\/login|(log|sign) in again|invalid api key|api key not valid|api key is missing|missing environment variable|model not found/i;
// Codex says that a workspace is out of credits when its weekly allowance is spent, which a wait does cure.
const LIMIT =
  /(rate|usage|session|weekly)[ _-]?limit|out of credits|hit your spend cap|hit your .*limit|limit reached|too many requests/i;
const OUTAGE =
  /overloaded|high demand|at capacity|connection (failed|error|refused|reset)|(cannot|unable to) connect|ECONN|ENOTFOUND|EAI_AGAIN|timed out|stream disconnected/i;
const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** Whether a fault is one to wait out, one for a person to fix, or the run's own. */
export function classifyFault(fault: Fault, now: number): Exclude<AgentEnd<never>, { kind: 'result' | 'stalled' }> {
  const cause = fault.message;
  const status = fault.status ?? 0;
  if (status === 401 || status === 402 || NO_CREDIT.test(cause)) return { kind: 'unavailable', cause };
  const passes = status ? status === 408 || status === 429 || status >= 500 : fault.retrying || OUTAGE.test(cause);
  if (passes || LIMIT.test(cause)) {
    const resetsAt = fault.resetsAt ?? resetTime(cause, now);
    return { kind: 'limited', cause, resetsAt: resetsAt && resetsAt > now ? resetsAt : null };
  }
  return { kind: status === 403 || status === 404 || NO_LOGIN.test(cause) ? 'unavailable' : 'failed', cause };
}

function resetTime(message: string, now: number): number | null {
  const epoch = /\|(\d{10})\b/.exec(message);
  if (epoch) return Number(epoch[1]) * 1000;

  const wait = /(?:try again|retry|resets?) (?:in|after) ((?:[\d.]+ ?[a-z]+,? ?(?:and )?)+)/i.exec(message)?.[1];
  const parts = [...(wait ?? '').toLowerCase().matchAll(/([\d.]+) ?(ms|[smhd])/g)];
  if (parts.length > 0) {
    return Math.ceil(parts.reduce((at, [, amount, unit = '']) => at + Number(amount) * (UNIT_MS[unit] ?? 0), now));
  }

  // The CLIs print a time of day in the machine's own zone.
  const clock =
    /(?:again at|resets?(?: at)?) (?:([a-z]{3,} \d+)(?:st|nd|rd|th)?,? (?:(\d{4}),? )?(?:at )?)?(\d+)(?::(\d\d))? ?([ap])m/i.exec(
      message,
    );
  if (!clock) return null;
  const [, day, year = new Date(now).getFullYear(), hour, minute = 0, half = ''] = clock;
  const at = new Date(day ? `${day} ${year}` : now);
  at.setHours((Number(hour) % 12) + (half.toLowerCase() === 'p' ? 12 : 0), Number(minute), 0, 0);
  // A time that has only just passed means "now", not tomorrow.
  if (!day && at.getTime() < now - 3_600_000) at.setDate(at.getDate() + 1);
  return at.getTime();
}
