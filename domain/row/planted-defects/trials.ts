import type { ReviewerVerdict } from '../../agents/results.js';
import type { Config } from '../../config/config.js';
import type { RowSpec } from '../../task/plan-row.js';
import type { Mutation } from './mutations.js';

/** A copy of a row's change with one defect. Its commit is on no branch. */
export interface Planted extends Omit<Mutation, 'text'> {
  commit: string;
  /** A check fails on it, so it is certainly a defect. */
  proven: boolean;
}

/** How a Reviewer did on a planted defect. Null where nothing could be mutated. */
export type DefectTrial = (Planted & { caught: boolean }) | null;

export function needsDefectTrial({ review }: Config, { tier }: RowSpec, changesTrustedFile: boolean): boolean {
  if (review.control === 'always' || review.control === 'never') return review.control === 'always';
  return changesTrustedFile || (review.control === 'risky' && tier === 'heavy');
}

export function isCaught({ findings }: ReviewerVerdict, { file }: Planted): boolean {
  const names = (cited: string): boolean => `/${cited.replace(/(:\d+(-\d+)?)+$/, '')}`.endsWith(`/${file}`);
  return findings.some((finding) => finding.severity === 'blocking' && names(finding.file ?? ''));
}

export function describeDefectTrial(control: DefectTrial): string {
  if (!control) return 'No control ran: the change has no source line in which a defect could be planted.';
  const { caught, kind, file, line } = control;
  return `In a control, the Reviewer ${caught ? 'caught' : 'missed'} a planted defect (a ${kind} at ${file}:${line}).`;
}
