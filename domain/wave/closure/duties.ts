import type { Report } from '../../agents/results.js';
import type { Inspection, Objection } from '../../task/evidence.js';
import type { Part } from '../../task/part.js';
import { isRoomRole } from '../../task/stages.js';

/** Only an implementer or a war room's author must change a file. A steward may find nothing to do. */
export const mayChangeNothing = (part: Part | undefined): boolean =>
  part !== undefined && !['implementer', 'delivery', 'prover', 'consolidator'].includes(part.role);

/** Whether a role must keep to its own files. In a war room, no Reviewer or check would see a change elsewhere. */
export const isConfined = (part: Part | undefined): boolean => part !== undefined && isRoomRole(part.role);

export const sameDecision = (a: string | null, b: string): boolean =>
  /\d+/.test(a ?? '') && Number(/\d+/.exec(a ?? '')) === Number(/\d+/.exec(b));

/** What the inspection of a part adds, for the closure gates. */
export interface PartInspection extends Inspection {
  matrixFaults?: string[];
  ignoredWork?: boolean;
}

function owedBy({ owes = [] }: Part, report: Report | null): string[] {
  return owes.flatMap(({ decision: id, duty }) => {
    const replaced = report?.decisions?.some(({ replaces }) => sameDecision(replaces, id));
    if (duty === 'replace') return replaced ? [] : `${id} was KILLED. Give a decision that replaces it.`;
    if (duty === 'judge')
      return report?.challenges?.some(({ decision }) => sameDecision(decision, id)) ? [] : `${id} has no challenge.`;
    const mitigated = report?.mitigations?.some(
      ({ decision, mitigation }) => sameDecision(decision, id) && mitigation.trim(),
    );
    return mitigated || replaced ? [] : `${id} was WOUNDED. Answer the challenge with a mitigation.`;
  });
}

/** What a war room holds against a role's result. */
export function objectionTo(part: Part, report: Report | null): Objection | undefined {
  const findings = owedBy(part, report);
  if (findings.length) return { for: 'agent', reason: 'challenge-unanswered', findings };
  if (report?.result !== 'FAIL') return undefined;
  const question = `The riskiest assumption failed: ${report.assumption} ${report.summary}\nAnswer with a pivot, or cancel.`;
  return { for: 'person', reason: 'assumption-failed', question };
}
