import { describeFinding } from '../agents/results.js';
import { defused } from '../defuse.js';
import { blocks, inline, paragraph, section, table, textList } from '../markdown.js';
import type { RowSpec } from '../plan/row.js';
import { describeDefectTrial } from '../planted-defects/trials.js';
import { openDisclosures } from '../row/disclosures.js';
import type { Review, Ruling } from '../row/ledger.js';
import type { Channel } from '../signals.js';
import { clip, listed } from '../text.js';
import type { RowView } from '../wave/row-view.js';
import { NO_CHECK } from './sidecars.js';
import { commitSubject, givenTitle } from './subjects.js';

export interface PullRequestText {
  title: string;
  body: string;
}

const paragraphs = (text: string): string => blocks(...text.split('\n').map(paragraph));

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

function verdictSection({ verdict, criteria, checks, head, control, proof = [] }: Review, rulings: Ruling[]): string {
  const grades = verdict.criteria.map(({ number, met, evidence }) => [
    `${number}. ${criteria[number - 1] ?? ''}`,
    met,
    evidence,
  ]);
  const findings = verdict.findings.map(describeFinding);
  return blocks(
    '## Reviewer verdict',
    `**${verdict.verdict}** for commit ${head}`,
    paragraphs(verdict.summary),
    table(['Criterion', 'Grade', 'Evidence'], grades),
    checks.length
      ? table(
          ['Check', 'Result'],
          checks.map(({ command, result }) => [command, result]),
        )
      : NO_CHECK,
    proof.length > 0 && blocks('Wave tested its tests:', textList(proof.map((remark) => clip(remark, 500)))),
    control !== undefined && inline(describeDefectTrial(control)),
    findings.length > 0 && blocks('Advice:', textList(findings)),
    rulings.length > 0 && blocks('Rulings:', textList(rulings.map(describeRuling))),
  );
}

export function pullRequestText(spec: RowSpec, row: RowView): PullRequestText {
  // A row that has undone an adaptation is back at an earlier verdict.
  const review = row.reviews.findLast(({ head }) => head === row.head) ?? row.reviews.at(-1);
  const open = openDisclosures(row);
  const body = blocks(
    spec.part?.description,
    paragraphs(
      (row.reports.findLast(({ iteration }) => iteration === review?.iteration) ?? row.reports.at(-1))?.report
        .summary ?? '',
    ),
    review &&
      verdictSection(
        review,
        row.rulings.filter(({ text }) => text),
      ),
    section('Disclosures', textList(open.map(({ ref, text }) => `${ref}: ${clip(text, 500)}`))),
  );
  return { title: commitSubject(spec, givenTitle(row.reports)), body: defused(body) };
}

/** The end of a PR's body, which the engine writes itself. The close phrase comes last, where a forge's size limit keeps it. */
export function pullRequestEnding(landFirst: string[], ownChange: string, closePhrase: string | null): string {
  return blocks(
    landFirst.length > 0 &&
      blocks('## Land first', `It is built on ${listed(landFirst)}. Its own change: ${ownChange}`),
    closePhrase,
  );
}
