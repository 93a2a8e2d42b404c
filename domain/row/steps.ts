import type { OptionalStepName } from '../agents/optional-steps/steps.js';
import type { CheckResult, Inspection } from '../task/evidence.js';
import { type Completion, completionOf } from './completion.js';
import { type Amendment, openRun } from './ledger.js';
import { type Checkout, type Due, type RowRecord, returnsTo } from './record.js';
import type { StepName } from './routes.js';
import { isAgentStep, isReviewStep } from './routes.js';

export type Committed = Checkout & { head: string };
export type Inspected = Committed & { inspection: Inspection };
export type Checked = Inspected & { checks: CheckResult[] };

/** What each step is given. */
export interface StepInputs extends Record<OptionalStepName, Checked> {
  amend: Amendment;
  rebuild: Committed;
  /** `to` is the commit that was reviewed before the adaptation. */
  return: Committed & { to: string };
  adapt: Committed;
  /** Null before the first round. */
  work: Checkout | null;
  inspect: Checkout;
  compare: Committed;
  check: Inspected;
  review: Checked;
  publish: Committed;
  restack: Committed;
  /** The row does nothing in this step. It only holds still while the merge queue merges it. */
  land: Committed;
  finish: Committed & { completion: Completion };
}

export type Step = { [Name in StepName]: { name: Name; input: StepInputs[Name] } }[StepName];

/** If a step's input is missing, the row takes the earlier step that makes that input. */
function stepFor(row: RowRecord, { step: name, anchor }: Due): Step {
  const { checkout } = row;
  const amendment = row.amendments.at(-1);
  if (name === 'amend' && amendment) return { name, input: amendment };
  if (name === 'amend' || name === 'work' || !checkout) return { name: 'work', input: checkout };
  const { head, inspection, checks } = checkout;
  const inspect: Step = { name: 'inspect', input: { ...checkout, anchor: anchor ?? checkout.anchor } };
  if (name === 'inspect' || name === 'finish' || !head) return inspect;
  if (name === 'return') return { name, input: { ...checkout, head, to: returnsTo(row)?.checkout.head ?? head } };
  if (name !== 'check' && !isReviewStep(name)) return { name, input: { ...checkout, head } };
  if (!inspection) return inspect;
  if (name === 'check' || !checks) return { name: 'check', input: { ...checkout, head, inspection } };
  return { name, input: { ...checkout, head, inspection, checks } };
}

/** The step that the row can take without a person, with all that the step needs. */
export function nextStep(row: RowRecord): Step | null {
  const { phase, checkout, delivery } = row;
  if (phase.is === 'due') return stepFor(row, phase);
  const completion = completionOf(row);
  if (phase.is !== 'landed' || phase.clearedAway || !checkout || !completion) return null;
  return {
    name: 'finish',
    input: { ...checkout, head: checkout.head ?? delivery?.head ?? checkout.anchor, completion },
  };
}

export const dueStep = (row: RowRecord): StepName | null => nextStep(row)?.name ?? null;

/** Whether the row has nothing left to do: its PR is open or has landed, its commit is handed in, or it needs no change. */
export const isDelivered = (row: RowRecord): boolean =>
  row.phase.is === 'delivered' || (row.phase.is === 'landed' && !nextStep(row));

/** Whether the row's next step would start a new agent, and so spend money. */
export function needsAgent(row: RowRecord): boolean {
  return row.phase.is === 'due' && !row.phase.result && !openRun(row) && isAgentStep(nextStep(row)?.name);
}
