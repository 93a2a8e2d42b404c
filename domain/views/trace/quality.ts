import { countBy } from 'es-toolkit';
import { isOptionalRun } from '../../agents/optional-steps/steps.js';
import { roleOf } from '../../agents/roles.js';
import { rounded, sum } from '../../base/numbers.js';
import { openDisclosures } from '../../row/disclosures.js';
import type { Run } from '../../row/ledger.js';
import { isDropped, type RowRecord, stopOf } from '../../row/record.js';
import { isDelivered } from '../../row/steps.js';
import { isOpen } from '../../wave/coordination/records.js';
import type { Spine } from '../../wave/spine.js';
import { type Spending, spendingOf } from '../status.js';

type Recommendation = 'not-started' | 'in-progress' | 'needs-a-person' | 'ready-to-land' | 'landed' | 'dropped';

/** A rate is null where there was nothing to count. */
export interface Quality extends Spending {
  rows: number;
  runs: number;
  /** Of the rows that were reviewed, those that the first verdict approved in their first iteration. */
  firstPassApprovalRate: number | null;
  /** Runs of a role that had already run in the same row. */
  relaunches: { total: number; byRole: Record<string, number>; byExecutor: Record<string, number> };
  fallbackRate: number | null;
  /** Stops, each of which asked a person to decide. */
  humanEscalations: { total: number; open: number };
  /** Verdicts that differ from the one before, on the very same commit. */
  reviewerReversals: number;
  /** Of the criteria in each row's last verdict, those that are met with evidence. */
  proofCompleteness: number | null;
  openRequests: number;
  openClarifications: number;
  /** Agents' questions that reached a person. */
  humanQuestions: number;
  /** Conflicts that the integration steward counted, and contradictions that CHAOS listed. */
  contradictions: number;
  /** Agents whose work affects the shared plan, while the documentation steward has not closed it. */
  documentationDrift: number;
  /** Means, over the requests and clarifications that got so far. */
  secondsToAcknowledge: number | null;
  secondsToResolve: number | null;
  /** How often the evaluator's verdict differed from its previous one. */
  evaluatorReversals: number;
  flakyChecks: number;
  openDisclosures: number;
  agentSeconds: number;
  finalRecommendation: Recommendation;
}

const rate = (part: number, whole: number): number | null => (whole ? rounded(part / whole, 4) : null);

const tally = (names: string[]): Record<string, number> => countBy(names.toSorted(), (name) => name);

const relaunchesOf = ({ runs }: RowRecord): Run[] =>
  runs.filter((run) => !isOptionalRun(run) && runs.find(({ role }) => role === run.role) !== run);

function reversalsOf({ reviews }: RowRecord): number {
  return reviews.filter(({ head, verdict }, index) => {
    const before = reviews[index - 1];
    return before?.head === head && before.verdict.verdict !== verdict.verdict;
  }).length;
}

function recommend({ view, rows }: Spine): Recommendation {
  const kept = rows.map((row) => row.record).filter((row) => !isDropped(row));
  if (!kept.length) return 'dropped';
  if (view.status === 'draft') return 'not-started';
  if (kept.every(({ state }) => state === 'landed')) return 'landed';
  if (kept.every(isDelivered)) return 'ready-to-land';
  return view.settled || kept.some(stopOf) ? 'needs-a-person' : 'in-progress';
}

function coordinationFigures({ view, rows }: Spine) {
  const asked = view.records.filter(({ kind }) => kind === 'request' || kind === 'clarification-request');
  const open = (kind: string): number => asked.filter((record) => record.kind === kind && isOpen(record)).length;
  const meanSeconds = (field: 'acknowledgedAt' | 'resolvedAt'): number | null => {
    const waits = asked.flatMap((record) => (record[field] === null ? [] : record[field] - record.createdAt));
    return rate(sum(waits) / 1000, waits.length);
  };
  const reports = rows.flatMap((row) => row.record.reports.at(-1)?.report ?? []);
  const docsClosed = reports.some(({ docClosure }) => docClosure?.state === 'closed');
  const verdicts = rows
    .flatMap((row) => (row.spec.part?.role === 'evaluator' ? row.record.reports : []))
    .map(({ report }) => report.verdict);
  return {
    openRequests: open('request'),
    openClarifications: open('clarification-request'),
    humanQuestions: view.records.filter(({ escalated }) => escalated).length,
    contradictions: sum(
      reports.map(({ integration, contradictions }) => integration?.conflicts ?? contradictions?.length ?? 0),
    ),
    documentationDrift: docsClosed ? 0 : reports.filter(({ docDelta }) => docDelta?.state === 'shared-plan').length,
    secondsToAcknowledge: meanSeconds('acknowledgedAt'),
    secondsToResolve: meanSeconds('resolvedAt'),
    evaluatorReversals: verdicts.filter((verdict, index) => index > 0 && verdict !== verdicts[index - 1]).length,
  } satisfies Partial<Quality>;
}

/** The figures depend on nothing but the spine, not even the clock, so that `wave replay` gets the same ones. */
export function qualityOf(spine: Spine): Quality {
  const rows = spine.rows.map(({ record }) => record);
  const runs = rows.flatMap((row) => row.runs);
  const relaunches = rows.flatMap(relaunchesOf);
  const firstReviews = rows.flatMap(({ reviews }) => reviews.slice(0, 1));
  const lastReviews = rows.flatMap(({ reviews }) => reviews.slice(-1));
  const firstPasses = firstReviews.filter(({ iteration, verdict }) => iteration === 1 && verdict.verdict === 'approve');
  const proven = lastReviews.flatMap(({ criteria, verdict }) =>
    criteria.filter((_, index) =>
      verdict.criteria.some(({ number, met, evidence }) => number === index + 1 && met === 'met' && evidence.trim()),
    ),
  );
  const checks = rows.flatMap(({ reviews }) => reviews.flatMap((review) => review.checks));
  return {
    rows: rows.length,
    runs: runs.length,
    firstPassApprovalRate: rate(firstPasses.length, firstReviews.length),
    relaunches: {
      total: relaunches.length,
      byRole: tally(
        spine.rows.flatMap(({ spec, record }) =>
          relaunchesOf(record).map(({ role }) => (role === 'worker' ? roleOf(spec) : role)),
        ),
      ),
      byExecutor: tally(relaunches.map(({ agent }) => agent.executor)),
    },
    fallbackRate: rate(runs.filter(({ fallback }) => fallback).length, runs.length),
    humanEscalations: { total: sum(rows.map((row) => row.stopCount)), open: rows.filter(stopOf).length },
    reviewerReversals: sum(rows.map(reversalsOf)),
    proofCompleteness: rate(proven.length, sum(lastReviews.map(({ criteria }) => criteria.length))),
    ...coordinationFigures(spine),
    flakyChecks: checks.filter(({ result }) => result === 'flaky').length,
    openDisclosures: rows.flatMap(openDisclosures).length,
    agentSeconds: sum(runs.map(({ startedAt, endedAt }) => (endedAt ?? startedAt) - startedAt)) / 1000,
    ...spendingOf(runs),
    finalRecommendation: recommend(spine),
  };
}
