import type { ReviewerVerdict, WorkerReport } from '../../domain/agents/results.js';
import { JOURNAL_VERSION } from '../../domain/base/journal.js';
import { decided, judgeDecision } from '../../domain/row/decisions.js';
import type { RowEntry } from '../../domain/row/entries.js';
import { isGatedBeforeLanding, positionOf } from '../../domain/row/position.js';
import { plannedRow, stopOf } from '../../domain/row/record.js';
import type { StepResult } from '../../domain/row/routes.js';
import { route } from '../../domain/row/routing.js';
import type { Decision } from '../../domain/row/signals.js';
import { dueStep } from '../../domain/row/steps.js';
import { transition } from '../../domain/row/transition.js';
import { taskOf } from '../../domain/task/compile-recipe.js';
import type { CheckResult, Inspection } from '../../domain/task/evidence.js';
import type { RowSpec } from '../../domain/task/plan-row.js';

export const specOf = (fields: Partial<RowSpec> = {}): RowSpec => ({
  id: 'W1',
  title: 'A task',
  files: ['a.txt'],
  forbidden: [],
  waitsOn: [],
  overlaps: [],
  gate: null,
  risk: 'isolated-refactor',
  worker: 'background',
  tier: 'standard',
  checks: [],
  specs: [],
  reservedIds: null,
  ...fields,
});

export const reported = (fields: Partial<WorkerReport> = {}): StepResult => ({
  of: 'work',
  end: {
    kind: 'result',
    result: { outcome: 'done', summary: 'Done.', judgmentCalls: [], reviewerFocusItems: [], questions: [], ...fields },
  },
});

export const inspected = (fields: Partial<Inspection> = {}): StepResult => ({
  of: 'inspect',
  inspection: {
    head: 'h',
    changedCount: 1,
    changed: ['a.txt'],
    conflictMarkers: [],
    forbidden: [],
    contested: [],
    outside: [],
    placeholder: false,
    ...fields,
  },
});

export const checked = (result: CheckResult['result'] = 'passed'): StepResult => ({
  of: 'check',
  checks: [{ command: 'npm test', result, excerpt: 'output', log: '' }],
});

export const reviewed = (fields: Partial<ReviewerVerdict> = {}): StepResult => ({
  of: 'review',
  end: {
    kind: 'result',
    result: {
      verdict: 'approve',
      summary: 'Fine.',
      criteria: [],
      findings: [],
      reviewerFocusItems: [],
      questions: [],
      ...fields,
    },
  },
});

export const QUESTIONS = [{ question: 'Which?', options: ['this', 'that'] }];

/** A row that is moved by hand, through the journal, routing and judging that the workflow uses. */
export class PaperRow {
  record = plannedRow('W1');

  constructor(readonly spec = specOf()) {}

  get stop() {
    return stopOf(this.record);
  }

  get step() {
    return dueStep(this.record);
  }

  write(entry: RowEntry) {
    this.record = transition(this.record, { ...entry, v: JOURNAL_VERSION, at: 0 });
  }

  take(...results: StepResult[]) {
    for (const result of results) {
      if (result.of === 'work') {
        const agent = { executor: 'custom', model: null };
        this.write({ type: 'dispatched', branch: 'b', anchor: 'a', builtOn: [], host: 'h', agent, criteria: 2 });
        if (result.end.kind === 'result') this.write({ type: 'reported', report: result.end.result });
      }
      if (result.of === 'inspect') this.write({ type: 'inspected', inspection: result.inspection, anchor: 'a' });
      if (result.of === 'check') this.write({ type: 'checked', checks: result.checks });
      if (result.of === 'review' && result.end.kind === 'result') {
        this.write({ type: 'reviewed', verdict: result.end.result, criteria: ['one', 'two'] });
      }
      this.write({ type: 'routed', route: route(positionOf(this.record, taskOf(this.spec)), result) });
    }
    return this;
  }

  publish() {
    const pr = { url: 'pr', number: null, head: this.record.checkout?.head ?? '' };
    this.write({ type: 'published', pr, gated: isGatedBeforeLanding(taskOf(this.spec)) });
    return this;
  }

  /** Returns the refusal, or null. */
  decide(fields: Partial<Decision>) {
    const decision = { stopId: this.stop?.id, reason: 'for a good reason', text: 'this', ...fields } as Decision;
    const refusal = judgeDecision(this.record, taskOf(this.spec), decision);
    if (refusal === null) this.write(decided(this.record, decision));
    return refusal;
  }
}
