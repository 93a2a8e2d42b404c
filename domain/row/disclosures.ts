import type { Report, ReviewerVerdict, WorkerReport } from '../agents/results.js';
import { oneLine } from '../base/text.js';
import { type CheckResult, type Inspection, someFiles } from '../task/evidence.js';
import { LEFT_OUT } from '../task/left-out.js';
import type { Disclosure, RowLedger } from './ledger.js';
import type { RowRecord } from './record.js';

export const openDisclosures = ({ disclosures }: Pick<RowLedger, 'disclosures'>): Disclosure[] =>
  disclosures.filter(({ disposition }) => disposition === 'open');

const refsOf = ({ ref, repeatedAs = [] }: Pick<Disclosure, 'ref' | 'repeatedAs'>): string[] => [ref, ...repeatedAs];

const gist = (text: string): string => oneLine(text).toLowerCase().replace(/\.$/, '');

/**
 * Adds disclosures. Agents repeat themselves in each round, so a repeated text joins the first, and is settled with it.
 */
export function disclose(row: RowRecord, source: Disclosure['source'], texts: string[]): RowRecord {
  let { disclosures } = row;
  for (const text of texts.filter((words) => words.trim())) {
    const ref = `${row.id}.${disclosures.flatMap(refsOf).length + 1}`;
    const same = source !== 'coordinator' && disclosures.find((known) => gist(known.text) === gist(text));
    disclosures = same
      ? disclosures.with(disclosures.indexOf(same), { ...same, repeatedAs: [...(same.repeatedAs ?? []), ref] })
      : [...disclosures, { ref, row: row.id, source, text, disposition: 'open' }];
  }
  return { ...row, disclosures };
}

export function settleDisclosures(row: RowRecord, refs: readonly string[], disposition: string): RowRecord {
  const settle = <Item extends { ref: string }>(item: Item): Item =>
    refsOf(item).some((ref) => refs.includes(ref)) ? { ...item, disposition } : item;
  return { ...row, disclosures: row.disclosures.map(settle), followUps: row.followUps.map(settle) };
}

/** Adds the follow-ups whose titles are new. A later round, or the Reviewer, often names the same ones again. */
function withFollowUps(row: RowRecord, { followUps = [] }: Pick<WorkerReport, 'followUps'>): RowRecord {
  const added = followUps
    .filter(
      ({ title }) => title.trim() && !row.followUps.some((known) => known.title.toLowerCase() === title.toLowerCase()),
    )
    .map((item, index) => ({ ...item, ref: `${row.id}.f${row.followUps.length + index + 1}`, disposition: 'open' }));
  return { ...row, followUps: [...row.followUps, ...added] };
}

/** Adds only new texts, since each inspection finds the same things again. */
export function discloseOnce(row: RowRecord, texts: string[]): RowRecord {
  const fresh = texts.filter((text) => !row.disclosures.some((known) => known.text === text));
  return disclose(row, 'coordinator', fresh);
}

export function discloseReport(row: RowRecord, report: Report): RowRecord {
  const gaps = report.gaps?.map(({ kind, detail }) => `A gap in ${kind}: ${detail}`) ?? [];
  return disclose(withFollowUps(row, report), 'worker', [
    ...report.judgmentCalls,
    ...report.reviewerFocusItems,
    ...gaps,
  ]);
}

/** Settles what an earlier round left out and this one has not. After a PR the worktree may be new, and shows nothing. */
function withLeftOutMended(row: RowRecord, leftOut: string[]): RowRecord {
  const mended = openDisclosures(row).filter(
    ({ source, text }) => source === 'coordinator' && text.startsWith(LEFT_OUT) && !leftOut.includes(text),
  );
  return row.delivery ? row : settleDisclosures(row, mended.flatMap(refsOf), 'resolved-in-slice');
}

export function discloseInspection(row: RowRecord, inspection: Inspection): RowRecord {
  const { outside, protectedChanges = [], guarded, leftOut = [] } = inspection;
  return discloseOnce(withLeftOutMended(row, leftOut), [
    ...leftOut,
    ...(outside.length ? [`It changed files outside its own: ${someFiles(outside)}.`] : []),
    ...(guarded ? [] : protectedChanges.map(({ text }) => text)),
  ]);
}

export function discloseChecks(row: RowRecord, checks: CheckResult[]): RowRecord {
  const flaky = checks.filter(({ result }) => result === 'flaky');
  return discloseOnce(
    row,
    flaky.map(({ command }) => `The check \`${command}\` is flaky: it failed, then passed.`),
  );
}

export function discloseVerdict(row: RowRecord, verdict: ReviewerVerdict): RowRecord {
  const gaps = verdict.criteria
    .filter(({ met }) => verdict.verdict === 'approve' && (met === 'partial' || met === 'deferred'))
    .map(({ number, met, evidence }) => `Criterion ${number} is ${met}: ${evidence}`);
  return disclose(withFollowUps(row, verdict), 'reviewer', [...verdict.reviewerFocusItems, ...gaps]);
}
