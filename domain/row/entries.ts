import type { AgentChoice, AgentEnd, Conversation, Usage } from '../agents/outcome.js';
import type { Report, ReviewerVerdict, RoleName } from '../agents/results.js';
import type { DefectTrial } from '../planted-defects/trials.js';
import type { Base, Decision } from '../signals.js';
import type { Landed } from './delivery.js';
import type { CheckResult, Inspection, PullRequest } from './evidence.js';
import type { Route } from './routing.js';

export type Wait =
  | { on: 'host'; host: string; movable?: boolean }
  | { on: 'limit'; executor: string; until: number }
  | { on: 'outage'; cause: string; until: number }
  | { on: 'ci' };

/** A row's journal. Stored histories hold these: add to them, and never change what one means. */
export type RowEntry =
  | {
      type: 'dispatched';
      branch: string;
      anchor: string;
      builtOn: Base[];
      host: string;
      agent: AgentChoice;
      criteria: number;
    }
  | { type: 'placed'; host: string }
  /** The operator has given its host up, and with it whatever was not pushed. */
  | { type: 'moved' }
  | { type: 'run-started'; key: string; role: RoleName; agent: AgentChoice; fallback: boolean }
  | {
      type: 'run-ended';
      end: AgentEnd<unknown>['kind'];
      cause: string | null;
      usage: Usage;
      conversation: Conversation | null;
    }
  | { type: 'reported'; report: Report }
  | { type: 'inspected'; inspection: Inspection; anchor: string }
  | { type: 'checked'; checks: CheckResult[] }
  | { type: 'reviewed'; verdict: ReviewerVerdict; criteria: string[] }
  | { type: 'controlled'; control: DefectTrial }
  | { type: 'routed'; route: Route }
  | { type: 'amended' }
  | { type: 'published'; pr: PullRequest }
  | { type: 'turn-begun'; step: 'land' | 'restack' }
  /** It did not land, and nothing is wrong. `held` is what the host wants first. */
  | { type: 'turn-ended'; held: string | null }
  | { type: 'restacked'; anchor: string; head: string }
  | { type: 'rebased'; anchor: string; head: string; builtOn: Base[]; conflicts: string[] }
  /** A role before it has run again. */
  | { type: 'outdated' }
  /** The gate that stopped it passes now. */
  | { type: 'unblocked' }
  | { type: 'observed'; key: string }
  | { type: 'landed'; landed: Landed }
  | { type: 'finished'; saved: string | null }
  | { type: 'decided'; decision: Decision }
  | { type: 'refused'; requestId: string | undefined; refusal: string }
  | { type: 'withdrawn'; reason: string }
  | { type: 'retired'; saved: string | null }
  | { type: 'waiting'; wait: Wait | null }
  | { type: 'noticed'; text: string };
