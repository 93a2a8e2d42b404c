import type { DecisionAction } from './signals.js';
import type { Stop } from './stops.js';
import { ruleOf } from './stops.js';

const takesText = (action: string): boolean => ['answer', 'revise', 'tell'].includes(action);
const takesReason = (action: string): boolean => action === 'rule' || action === 'abandon';

/** The decision that is most likely to cure a stop. */
export function advisedAction({ reason, options: [first = 'park'] }: Pick<Stop, 'reason' | 'options'>): DecisionAction {
  return ['answer', 'rule', 'retry'].includes(first) && !ruleOf(reason)?.retryCures ? 'tell' : first;
}

/** The command that makes a decision, ready to paste. */
export function decisionCommand(wave: string, row: string, action: string): string {
  const rest = takesText(action) ? ' "…"' : takesReason(action) ? ' --reason "…"' : action === 'take' ? ' --done' : '';
  return `wave ${action} ${wave} ${row}${rest}`;
}

/** The payload of the `decide` signal that makes the same decision. */
export function decisionSignal(action: string, stopId?: string): string {
  const words = takesText(action)
    ? { text: '…' }
    : takesReason(action)
      ? { reason: '…' }
      : action === 'take'
        ? { done: true }
        : {};
  return JSON.stringify({ action, stopId, ...words });
}
