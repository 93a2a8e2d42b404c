import { commitSubject, givenTitle } from '../../agents/commit-subject.js';
import { blocks, clipOutsideCode, fence } from '../../base/markdown.js';
import { oneLine, splitLines } from '../../base/text.js';
import { openDisclosures } from '../../row/disclosures.js';
import type { Review, RowLedger, Ruling } from '../../row/ledger.js';
import type { ProofPicture } from '../../row/proof-pictures.js';
import { proofPicturesOf } from '../../row/proof-pictures.js';
import type { RowRecord } from '../../row/record.js';
import { currentReview } from '../../row/record.js';
import { pointsOf } from '../../row/remarks.js';
import type { Channel } from '../../row/signals.js';
import type { RowSpec } from '../../task/plan-row.js';

export interface PullRequestText {
  title: string;
  body: string;
}

/** What a PR says of a row. The strings are agents' and people's own, and not yet safe to post. */
export interface PullRequestFacts {
  title: string;
  description: string;
  review: Review | null;
  /** What needs a person's eye. */
  attention: string[];
  rulings: string[];
  pictures?: ProofPicture[];
  /** For the comment that ends a revision: each point, with what was done about it. */
  answers: { point: string; text: string }[];
  /** The `/wave` commands that the revision carries out, which that comment then answers too. */
  told?: { id: string; point: string }[];
  round: number;
}

const CHANNELS: Record<Channel, string> = {
  cli: 'the CLI',
  forge: 'the forge',
  page: 'the review page',
  signal: 'a raw signal',
};

export function describeRuling({ action, stop, by, via, text }: Ruling): string {
  const author = `${by ? `, by ${by}` : ''}${via ? `, through ${CHANNELS[via]}` : ''}`;
  return `${action}${stop ? ` on ${stop.reason}` : ''}${author}${text ? `: ${text}` : ''}`;
}

function rulingInWords({ action, stop, by, text }: Ruling): string {
  const did =
    action === 'approve'
      ? 'approved it'
      : stop?.options.includes('answer')
        ? 'answered'
        : action === 'rule'
          ? 'ruled'
          : 'said';
  const question = stop ? `To "${clipOutsideCode(oneLine(stop.question), 200)}", ` : '';
  return `${question}${by ?? 'the operator'} ${did}${text ? `: ${text}` : '.'}`;
}

/** The description of the whole change. A later round's summary would tell only of that round. */
export function descriptionOf(reports: RowLedger['reports']): string {
  const all = reports.map(({ report }) => report);
  return (
    all.findLast(({ description }) => description?.trim())?.description ??
    (all.find(({ outcome }) => outcome.includes('done')) ?? all.at(-1))?.summary ??
    ''
  );
}

/** What follows the first line of such a remark is a program's output. */
function withOutputFenced(remark: string): string {
  const [lead = '', ...output] = splitLines(remark);
  return output.length ? `${lead}\n${fence(output.join('\n'))}` : lead;
}

export function pullRequestFactsOf(spec: RowSpec, row: RowRecord): PullRequestFacts {
  const review = currentReview(row) ?? null;
  const given = row.reports.flatMap(({ iteration, report }) =>
    (report.answers ?? []).map((answer) => ({ ...answer, iteration })),
  );
  const answers = pointsOf(row).map(({ text, round }, index) => ({
    point: clipOutsideCode(text.split('\n')[0] ?? '', 200),
    text:
      given.findLast(({ point, iteration }) => point === index + 1 && iteration >= (round ?? 0))?.text ??
      review?.verdict.criteria.find(
        ({ number }) => number === review.criteria.length - pointsOf(row).length + index + 1,
      )?.evidence ??
      'No answer was given.',
  }));
  return {
    title: commitSubject(spec, givenTitle(row.reports)),
    description: blocks(spec.part?.description, descriptionOf(row.reports)),
    review,
    attention: [...(review?.proof ?? []).map(withOutputFenced), ...openDisclosures(row).map(({ text }) => text)]
      .slice(0, 50)
      .map((text) => clipOutsideCode(text, 2000)),
    rulings: row.rulings.filter(({ text, action }) => text || action === 'approve').map(rulingInWords),
    pictures: proofPicturesOf(row),
    answers,
    told: row.said
      .filter(({ via, heardOn, outcome }) => via === 'forge' && heardOn !== null && !outcome)
      .map(({ id, by, text }) => ({ id, point: clipOutsideCode(`${by}: ${oneLine(text)}`, 200) })),
    round: row.round.number,
  };
}
